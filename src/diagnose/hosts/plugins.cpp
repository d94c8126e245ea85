#include "diagnose/hosts/plugins.h"

#include "diagnose/core/unresolved.h"
#include "support/demangle.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool mostly_match(const std::vector<std::string_view>& symbols, std::string_view patterns) {
    const std::vector<std::string_view> each = split_words(patterns);
    size_t misses = 0;
    for (const std::string_view name : symbols)
        if (!matches_any(name, each) && 2 * ++misses >= symbols.size()) return false;
    return !symbols.empty();
}

/// Whether the symbols show the host by themselves.
bool are_of_api(const std::vector<std::string_view>& symbols, const HostKind& kind) {
    const auto is_telling = [&](std::string_view name) {
        return matches_any(name, kind.api) && !matches_any(name, kind.common_api);
    };
    return !kind.has_irregular_api && mostly_match(symbols, kind.api) && std::ranges::any_of(symbols, is_telling);
}

/// The exports that are an entry point for any kind of host. Those are all names of C.
std::vector<Definition> entry_points_of(const Binary& library) {
    static const std::vector<std::string_view> patterns = [] {
        std::vector<std::string_view> all;
        for (const HostKind& kind : host_kinds()) append(all, split_words(kind.entry_points));
        return all;
    }();
    std::vector<Definition> exports = library.exports();
    std::erase_if(exports,
                  [](const Definition& each) { return is_mangled(each.name) || !matches_any(each.name, patterns); });
    return exports;
}

}  // namespace

const HostKind* recognise_plugin(const Process& process, ObjectId library) {
    std::vector<std::string_view> symbols;
    for (const ObjectId id : process.stages.back().members)
        for (const OpenSymbol& symbol : open_symbols(process, id)) symbols.push_back(symbol.name());
    std::vector<std::string_view> libraries;
    for (const Request& request : process.requests)
        if (is_unmet(request)) libraries.emplace_back(request.name);
    const std::vector<Definition> exports = entry_points_of(*process[library].binary);

    const HostKind* by_entry_point = nullptr;
    for (const HostKind& kind : host_kinds()) {
        const auto is_api = [&](std::string_view name) { return matches_any(name, kind.api); };
        const auto is_hosts = [&](std::string_view name) { return matches_any(name, kind.libraries); };
        if (std::ranges::any_of(exports,
                                [&](const Definition& each) { return matches_any(each.name, kind.entry_points); })) {
            // Some entry points have everyday names, so one that the lacking symbols bear out goes first.
            if (std::ranges::any_of(symbols, is_api) || std::ranges::any_of(libraries, is_hosts)) return &kind;
            if (by_entry_point == nullptr && !kind.has_common_entry_point) by_entry_point = &kind;
        } else if (libraries.empty() ? are_of_api(symbols, kind) : std::ranges::all_of(libraries, is_hosts)) {
            return &kind;
        }
    }
    if (by_entry_point == nullptr && process[library].path.ends_with(".node"))
        return &*std::ranges::find(host_kinds(), "Node.js", &HostKind::name);
    return by_entry_point;
}

const HostKind* split_family_of(const FileTree& files, const std::string& path) {
    for (const SplitFamily& family : split_families())
        if (matches_any(base_name(path), family.libraries) &&
            (family.sibling.empty() || files.is_file(join_path(directory_of(path), family.sibling))))
            return &family.kind;
    return nullptr;
}

}  // namespace libdoctor
