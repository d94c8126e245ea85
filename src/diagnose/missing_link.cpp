#include <set>

#include <fmt/format.h>

#include "diagnose/remedies.h"
#include "diagnose/symbol_rules.h"
#include "knowledge/libraries.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t most_libraries_read = 10'000;
constexpr size_t most_providers = 8;

struct Provider {
    std::string path;
    FilePointer file;
    size_t distance = 0;
    OpenSymbols has;

    std::string_view soname() const { return file->elf->soname().empty() ? base_name(path) : file->elf->soname(); }
};

/// A library that is loaded already under this name can never be loaded beside it.
bool is_name_taken(const Process& process, std::string_view soname) {
    return std::ranges::any_of(process.objects,
                               [&](const Object& object) { return object.binary->soname() == soname; });
}

std::vector<Provider> find_providers(SymbolCase& symbols) {
    const Inquiry& inquiry = symbols.inquiry;
    Survey survey = inquiry.surroundings.survey(inquiry, symbols.id, Reach::likely);
    symbols.searched = std::move(survey.places);
    std::set<FileId> seen;
    for (const Object& object : inquiry.process.objects) seen.insert(object.file->status.id);

    std::vector<Provider> providers;
    for (const Survey::File& candidate : survey.files) {
        if (candidate.path.ends_with(".a") || !seen.insert(inquiry.files().status(candidate.path)->id).second) continue;
        if (seen.size() > most_libraries_read) {
            symbols.searched.push_back(fmt::format("(the search stopped after {} libraries)", most_libraries_read));
            break;
        }
        Provider provider{candidate.path, inquiry.usable_library(candidate.path), candidate.distance};
        if (!provider.file || is_interposer(provider.path)) continue;
        for (const OpenSymbol& symbol : symbols.open)
            if (symbols.is_met_by(symbol, *provider.file->elf)) provider.has.push_back(symbol);
        if (provider.has.empty() || is_name_taken(inquiry.process, provider.soname())) continue;

        std::string by_soname = join_path(directory_of(provider.path), provider.soname());
        if (inquiry.files().is_same_file(by_soname, provider.path)) provider.path = std::move(by_soname);
        providers.push_back(std::move(provider));
    }
    return providers;
}

/// Larger is better. Many libraries re-export what they have absorbed, so a symbol's usual home goes before a near one.
auto merit_of(const Provider& provider) {
    const std::string stem = lowercase(library_stem(provider.soname()));
    const bool is_namesake =
        stem.size() > 5 && has_part(lowercase(provider.has[0].name()), std::string_view(stem).substr(3));
    return std::tuple(provider.has.size(), provider.distance == 0, usual_provider(provider.soname()) != nullptr,
                      provider.soname().starts_with("lib"), is_namesake, SIZE_MAX - provider.distance,
                      UINT64_MAX - provider.file->status.size);
}

bool loader_finds(const Inquiry& inquiry, const Provider& provider) {
    Launch alone = inquiry.launch;
    alone.opens = {{std::string(provider.soname())}};
    const Process process = inquiry.loader.load(alone);
    const ObjectId found = process.requests[process.stages.back().request].object;
    return found != no_object && process[found].file->status.id == provider.file->status.id;
}

std::string link_flags(const SymbolCase& symbols, const Provider& provider, bool is_found) {
    const FileTree& files = symbols.inquiry.files();
    const std::string directory = directory_of(provider.path);
    const std::string name(base_name(provider.path));
    const std::string stem = name.substr(0, name.find(".so"));
    // The compiler has development links of its own for the runtimes that come with it.
    const bool has_short_name = stem.starts_with("lib") &&
                                (files.is_file(join_path(directory, stem + ".so")) || usual_provider(name) != nullptr);

    std::string flags = shell_word(has_short_name ? "-l" + stem.substr(3) : "-l:" + name);
    const auto is_directory = [&](const std::string& other) { return files.is_same_file(other, directory); };
    if (std::ranges::none_of(symbols.inquiry.runtime().default_directories, is_directory))
        flags = fmt::format("-L{} {}", shell_word(directory), flags);
    if (!is_found)
        flags +=
            " -Wl,-rpath," + shell_word(run_path_entry(files, symbols.inquiry.process[symbols.id].origin, directory));
    return flags;
}

void report_provider(SymbolCase& symbols, const Provider& provider) {
    const Inquiry& inquiry = symbols.inquiry;
    const std::string name = symbols.name();
    Draft& draft = symbols.report(
        Cause::missing_link, provider.has,
        fmt::format("{} uses {} of {} but is not linked to it", name, mention(provider.has), provider.soname()));
    draft.relate(provider.path, Role::provider);
    draft.explain(fmt::format("{} has {}.", provider.path,
                              provider.has.size() == 1 ? "it" : fmt::format("all {}", provider.has.size())));
    if (!inquiry.launch.opens.empty())
        draft.explain(fmt::format("A program may report this as \"{} not found\"; the search path is fine.",
                                  base_name(inquiry.launch.opens.back().library)));

    Fix relink{.summary = "Link it again, with this after the object files (before them, --as-needed drops it)",
               .flags = link_flags(symbols, provider, loader_finds(inquiry, provider))};
    if (const UsualProvider* usual = usual_provider(provider.soname())) {
        const std::string_view stem = library_stem(name);
        if (!usual->advice.empty()) relink.details.emplace_back(usual->advice);
        if (!usual->cmake_target.empty())
            relink.details.push_back(fmt::format("In CMake: target_link_libraries({} PRIVATE {})",
                                                 stem.substr(stem.starts_with("lib") ? 3 : 0), usual->cmake_target));
    }
    draft.propose(std::move(relink));
    propose_preload(draft, provider.path, "Without rebuilding, load the provider first");
}

}  // namespace

void blame_missing_link(SymbolCase& symbols) {
    std::vector<Provider> providers = find_providers(symbols);
    for (size_t reported = 0; !providers.empty() && reported < most_providers; ++reported) {
        const Provider best = *std::ranges::max_element(providers, {}, merit_of);
        report_provider(symbols, best);

        const auto is_explained = [&](const OpenSymbol& symbol) { return symbols.is_met_by(symbol, *best.file->elf); };
        std::erase_if(symbols.open, is_explained);
        for (Provider& other : providers) std::erase_if(other.has, is_explained);
        std::erase_if(providers, [](const Provider& other) { return other.has.empty(); });
    }
}

}  // namespace libdoctor
