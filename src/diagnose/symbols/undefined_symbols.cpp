#include <utility>

#include <fmt/format.h>

#include "diagnose/symbols/rules.h"
#include "diagnose/symbols/symbols.h"
#include "findings/kinds.h"
#include "knowledge/hosts.h"

namespace libdoctor {
namespace {

/// A library may lie among a host's plugins, and be opened by one of those.
bool is_opened_by_host(const Context& context) {
    const HostKind* host = context.plugin_of;
    return host != nullptr && !host->programs.empty() && context.target() != no_object &&
           std::ranges::any_of(context.process[context.target().value()].binary->exports(),
                               [&](const Definition& each) { return matches_any(each.name, host->entry_points); });
}

void explain_timing(Draft& draft, const Context& context) {
    if (!is_unbound_call(draft.finding)) return;
    const std::string_view variable = context.platform().bind_now_variable;
    if (const HostKind* host = context.plugin_of; is_opened_by_host(context))
        draft.explain(
            host->opens_lazily
                ? fmt::format("{} opens it with RTLD_LAZY, and exits at the first call of a missing function.",
                              host->name)
                : fmt::format("{} opens it with RTLD_NOW, so dlopen refuses it.", host->name));
    else if (!context.launch.opens.empty())
        draft.explain(
            "A program fails when it loads the library, or with RTLD_LAZY when it first calls a missing function.");
    else
        draft.explain("The program starts, and exits at the first call of a missing function." +
                      (variable.empty() ? "" : fmt::format(" With {} set, it does not start.", variable)));
}

}  // namespace

Drafts undefined_symbols(const Context& context, ObjectId id, OpenSymbols symbols) {
    SymbolCase pending{context, id, std::move(symbols), context.nearby.survey(context, id, Reach::likely)};
    apply_rules(symbol_rules, pending);
    for (Draft& draft : pending.drafts) explain_timing(draft, context);
    return std::move(pending.drafts);
}

}  // namespace libdoctor
