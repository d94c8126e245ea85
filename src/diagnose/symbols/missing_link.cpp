#include <set>

#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/fixes/unsafe_fixes.h"
#include "diagnose/symbols/rules.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t most_providers = 8;

struct Provider {
    std::string path;
    BinaryPointer binary;
    uint64_t size = 0;
    size_t distance = 0;
    OpenSymbols has;

    std::string_view soname() const { return binary->true_name(path); }
};

/// Another copy or version of a loaded library is no fix: it cannot, or should not, be loaded beside it.
bool is_name_taken(const Process& process, std::string_view soname) {
    return std::ranges::any_of(process.objects,
                               [&](const Object& object) { return library_stem(object.name) == library_stem(soname); });
}

std::vector<Provider> find_providers(SymbolCase& symbols) {
    const Context& context = symbols.context;

    std::set<FileId> seen;
    for (const Object& object : context.process.objects) seen.insert(object.file->status.id);

    std::vector<Provider> providers;
    for (const NearbyResults::File& candidate : symbols.survey.libraries_with(context, sample_of(symbols.open))) {
        const FileStatus status = context.files().status(candidate.path).or_empty();
        if (!seen.insert(status.id).second) continue;
        Provider provider{candidate.path, context.usable_library(candidate.path), status.size, candidate.distance};
        if (!provider.binary || is_interposer(provider.path)) continue;
        for (const OpenSymbol& symbol : symbols.open)
            if (symbols.is_met_by(symbol, *provider.binary)) provider.has.push_back(symbol);
        if (provider.has.empty() || is_name_taken(context.process, provider.soname()) ||
            is_off_limits(context, provider.path))
            continue;

        std::string by_soname = join_path(directory_of(provider.path), provider.soname());
        if (context.files().is_same_file(by_soname, provider.path)) provider.path = std::move(by_soname);
        providers.push_back(std::move(provider));
    }
    return providers;
}

/// Larger is better. Many libraries re-export what they have absorbed, so a symbol's usual home goes before a near one.
auto merit_of(const Provider& provider) {
    const std::string stem = lowercase(library_stem(provider.soname()));
    const bool is_named_alike =
        stem.size() > 5 && has_part(lowercase(provider.has[0].name()), std::string_view(stem).substr(3));
    return std::tuple(provider.has.size(), provider.distance == 0, usual_provider(provider.soname()) != nullptr,
                      provider.soname().starts_with("lib"), is_named_alike, SIZE_MAX - provider.distance,
                      UINT64_MAX - provider.size);
}

void report_provider(SymbolCase& symbols, const Provider& provider) {
    const Context& context = symbols.context;
    const std::string name = symbols.name();
    Draft& draft = symbols.report(
        Cause::missing_link, provider.has,
        fmt::format("{} uses {} of {} but is not linked to it", name, mention(provider.has), provider.soname()));
    draft.relate(provider.path, Role::provider);
    draft.explain(fmt::format("{} has {}.", context.shown(provider.path),
                              provider.has.size() == 1 ? "it" : fmt::format("all {}", provider.has.size())));
    if (!context.launch.opens.empty())
        draft.explain(fmt::format("A program may report this as \"{} not found\", although the search path is fine.",
                                  base_name(context.launch.opens.back().library)));

    propose_linking(draft, context, symbols.id, provider.path);
}

}  // namespace

void blame_missing_link(SymbolCase& symbols) {
    std::vector<Provider> providers = find_providers(symbols);
    for (size_t reported = 0; !providers.empty() && reported < most_providers; ++reported) {
        const Provider best = *std::ranges::max_element(providers, {}, merit_of);
        report_provider(symbols, best);

        const auto is_explained = [&](const OpenSymbol& symbol) { return symbols.is_met_by(symbol, *best.binary); };
        std::erase_if(symbols.open, is_explained);
        if (symbols.open.empty()) return;
        for (Provider& other : providers) std::erase_if(other.has, is_explained);
        std::erase_if(providers, [](const Provider& other) { return other.has.empty(); });
    }
}

}  // namespace libdoctor
