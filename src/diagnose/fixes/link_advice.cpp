#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "knowledge/libraries.h"
#include "support/escape.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

/// Whether the library would be found by its name with no help from the environment.
bool is_found_unaided(const Context& context, const std::string& library) {
    Launch alone = context.launch;
    alone.environment = {};
    alone.opens = {{std::string(base_name(library))}};
    const Process process = context.loader.load(alone);
    const MaybeObject found = process.last_open().object;
    return found != no_object && context.files().is_same_file(process[found.value()].path, library);
}

std::string library_flags(const Context& context, const std::string& library) {
    if (context.platform().has_install_names) return shell_path(context.shown(library));
    const std::string directory = directory_of(library);
    const std::string name(base_name(library));
    const std::string stem = name.substr(0, name.find(".so"));
    // The compiler has development links of its own for the runtimes that come with it.
    const bool has_short_name =
        stem.starts_with("lib") && (context.files().is_file(join_path(directory, stem + ".so")) ||
                                    is_system_runtime(name) || stem == "libgfortran" || stem == "libgomp");
    std::string flag = shell_word(has_short_name ? "-l" + stem.substr(3) : "-l:" + name);
    for (const std::string& standard : context.runtime().default_directories)
        if (context.files().is_same_file(standard, directory)) return flag;
    return fmt::format("-L{} {}", shell_word(context.shown(directory)), flag);
}

}  // namespace

void propose_linking(Draft& draft, const Context& context, ObjectId user, const std::string& library) {
    const Platform& platform = context.platform();
    Fix relink{.summary = std::string(platform.relink_advice), .flags = library_flags(context, library)};
    Repair repair{.needed = std::string(platform.search_prefix).append(base_name(library))};
    if (!platform.search_prefix.empty() || !is_found_unaided(context, library)) {
        repair.directory = directory_of(library);
        const std::string entry = run_path_entry(context, user, repair.directory);
        relink.flags += " -Wl,-rpath," + shell_word(context.shown(entry));
    }
    if (const UsualProvider* usual = usual_provider(library)) {
        const std::string_view stem = library_stem(context.process[user].path);
        if (!usual->advice.empty()) relink.details.emplace_back(usual->advice);
        if (!usual->cmake_target.empty())
            relink.details.push_back(fmt::format("In CMake: target_link_libraries({} PRIVATE {})",
                                                 stem.substr(stem.starts_with("lib") ? 3 : 0), usual->cmake_target));
    }
    draft.proposals.push_back({.fix = std::move(relink), .brings = library});
    propose_preload(draft, library, "As a workaround, preload the library that defines the symbols");
    propose_editing(draft, context, std::move(repair));
}

}  // namespace libdoctor
