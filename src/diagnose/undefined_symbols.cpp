#include <array>
#include <utility>

#include <fmt/format.h>

#include "diagnose/dyld_advice.h"
#include "diagnose/rules.h"
#include "diagnose/symbol_rules.h"
#include "format/demangle.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void admit_ignorance(SymbolCase& symbols) {
    const OpenSymbols rest = std::exchange(symbols.open, {});
    Draft& draft =
        symbols.report(Cause::unknown, rest,
                       fmt::format("{} uses {}, which nothing that is loaded defines", symbols.name(), mention(rest)));
    draft.explain(
        "The cause is unknown: no library or archive in the places searched has what is missing, and nothing that is "
        "loaded has anything like it.");
    draft.finding.searched = symbols.survey.places;
    draft.advise(FixKind::command,
                 "If you know where the library that has it may be, name that directory with --search");
    if (symbols.inquiry.launch.program.empty())
        draft.advise(FixKind::command, "If this is a plugin, name the program that opens it with --host");
}

void explain_timing(Draft& draft, const Inquiry& inquiry) {
    const auto waits = [](const SymbolNeed& symbol) { return symbol.when == When::first_call; };
    if (!std::ranges::all_of(draft.finding.symbols, waits) || draft.finding.code != Code::undefined_symbol) return;
    draft.explain(inquiry.launch.opens.empty()
                      ? "The program starts, and dies at the first such call." +
                            std::string(inquiry.launch.is_macos() ? "" : " With LD_BIND_NOW set, it does not start.")
                      : "dlopen refuses it with RTLD_NOW. With RTLD_LAZY the program dies at the first "
                        "such call.");
}

}  // namespace

Draft& SymbolCase::report(Cause cause, const OpenSymbols& symbols, std::string message) {
    return drafts.emplace_back(Finding{.code = Code::undefined_symbol,
                                       .cause = cause,
                                       .file = inquiry.process[id].path,
                                       .message = std::move(message),
                                       .symbols = describe_symbols(binary(), symbols)});
}

bool SymbolCase::is_met_by(const OpenSymbol& symbol, const Binary& library) const {
    if (!library.may_export(symbol.reference->name)) return false;
    const std::string_view wanted = inquiry.runtime().libc == Libc::musl ? "" : binary().version_of(*symbol.reference);
    return std::ranges::any_of(library.exports_named(symbol.reference->name), [&](const Definition& definition) {
        return wanted.empty() ? definition.is_default_version
                              : definition.version.empty() || definition.version == wanted;
    });
}

std::vector<ObjectId> SymbolCase::suspects() const {
    const Process& process = inquiry.process;
    std::vector<ObjectId> order = closure_of(process, id);
    for (const ObjectId other : process.stages[process[id].stage].scope) add_once(order, other);
    std::ranges::rotate(order, order.begin() + 1);
    return order;
}

std::string_view pronoun(const OpenSymbols& symbols) { return symbols.size() == 1 ? "it" : "them"; }

Drafts undefined_symbols(const Inquiry& inquiry, ObjectId id, OpenSymbols symbols) {
    // The firmest evidence goes first. Another build of a library that it links to explains more than a stranger that
    // happens to have the name, but a stranger with the very name explains more than a mere resemblance.
    constexpr std::array rules{blame_host_version,       blame_sanitizer,      blame_moved_symbols, blame_local_scope,
                               blame_losing_copy,        blame_version_tag,    blame_other_build,   blame_missing_link,
                               blame_visibility,         blame_static_archive, blame_missing_rtti,  blame_declaration,
                               blame_missing_definition, blame_removal,        admit_ignorance};
    // So many symbols can only mean that a whole library is missing, and the finer rules would take seconds.
    constexpr size_t most_examined = 50'000;
    constexpr std::array coarse_rules{blame_local_scope, blame_missing_link, admit_ignorance};
    SymbolCase pending{inquiry, id, std::move(symbols), inquiry.surroundings.survey(inquiry, id, Reach::likely)};
    for (const auto rule : rules)
        if (!pending.open.empty() && (pending.open.size() <= most_examined || contains(coarse_rules, rule)))
            rule(pending);
    for (Draft& draft : pending.drafts) explain_timing(draft, inquiry);
    return std::move(pending.drafts);
}

}  // namespace libdoctor
