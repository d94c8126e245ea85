#include "diagnose/core/search_paths.h"

#include <fmt/format.h>

#include "support/text.h"

namespace libdoctor {

std::vector<SearchEntry> search_entries(const Context& context) {
    std::vector<SearchEntry> entries;
    const Platform& platform = context.platform();
    const auto add = [&](MaybeObject owner, std::string_view text) {
        const bool is_programs = !platform.program_token.empty() && text.starts_with(platform.program_token) &&
                                 !context.launch.program.empty();
        const std::string& origin = context.process[is_programs ? main_program : owner.value_or(main_program)].origin;
        entries.push_back({owner, text, text.empty() ? "." : platform.with_origin(text, origin)});
    };
    if (const std::string_view list = context.variable(platform.library_path_variable); !list.empty())
        for (const std::string_view text : split(list, ":;")) add(no_object, text);
    for (ObjectId id = 0; id < context.process.objects.size(); ++id)
        for (const std::string_view text : context.process[id].binary->search_entries()) add(id, text);
    return entries;
}

std::string_view name_of(Via via) {
    switch (via) {
        case Via::path: return "path";
        case Via::interpreter: return "interpreter";
        case Via::rpath: return "RPATH";
        case Via::library_path: return "LD_LIBRARY_PATH";
        case Via::runpath: return "RUNPATH";
        case Via::cache: return "cache";
        case Via::default_directory: return "default";
        case Via::path_file: return "path-file";
        case Via::lc_rpath: return "LC_RPATH";
        case Via::dyld_path: return "DYLD_LIBRARY_PATH";
        case Via::dyld_fallback: return "DYLD_FALLBACK_LIBRARY_PATH";
        case Via::shared_cache: return "system";
        case Via::program_folder: return "program-folder";
        case Via::own_folder: return "own-folder";
        case Via::added_folder: return "AddDllDirectory";
        case Via::system_folder: return "system-folder";
        case Via::working_directory: return "working-directory";
        case Via::path_variable: return "PATH";
        case Via::manifest: return "manifest";
    }
    return {};
}

std::string_view rule_of(const Context& context, ObjectId id) {
    const Object& object = context.process[id];
    if (!context.is_preloaded(id)) return name_of(object.via);
    const std::string_view variable = context.platform().preload_variable;
    return has_part(context.variable(variable), object.name) ? variable : "ld.so.preload";
}

std::string describe_rule(const Context& context, const Attempt& attempt) {
    switch (attempt.via) {
        case Via::path:
        case Via::shared_cache:
        case Via::interpreter: return "its path";
        case Via::dyld_path:
        case Via::dyld_fallback:
        case Via::library_path: return std::string(name_of(attempt.via));
        case Via::lc_rpath:
        case Via::rpath:
        case Via::runpath:
            return fmt::format("the {} of {}", name_of(attempt.via), context.name(attempt.owner.value()));
        case Via::cache: return context.runtime().cache_path;
        case Via::default_directory: return "the loader's default directories";
        case Via::path_file: return context.runtime().path_file;
        case Via::program_folder: return "the program's folder";
        case Via::own_folder: return "the opened library's folder";
        case Via::added_folder: return "a folder that the host adds";
        case Via::system_folder: return "the folders of Windows";
        case Via::working_directory: return "the working directory";
        case Via::path_variable: return "PATH";
        case Via::manifest: return "a manifest";
    }
    return {};
}

}  // namespace libdoctor
