#include <fmt/format.h>

#include "diagnose/remedies.h"
#include "knowledge/libraries.h"
#include "support/escape.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

/// Whether the library would be found by its name with no help from the environment.
bool is_found_unaided(const Inquiry& inquiry, const std::string& library) {
    Launch alone = inquiry.launch;
    alone.environment.clear();
    alone.opens = {{std::string(base_name(library))}};
    const Process process = inquiry.loader.load(alone);
    const ObjectId found = process.last_open().object;
    return found != no_object && inquiry.files().is_same_file(process[found].path, library);
}

std::string library_flags(const Inquiry& inquiry, const std::string& library) {
    if (inquiry.launch.is_macos()) return shell_path(library);
    const std::string directory = directory_of(library);
    const std::string name(base_name(library));
    const std::string stem = name.substr(0, name.find(".so"));
    // The compiler has development links of its own for the runtimes that come with it.
    const bool has_short_name =
        stem.starts_with("lib") && (inquiry.files().is_file(join_path(directory, stem + ".so")) ||
                                    is_system_runtime(name) || stem == "libgfortran" || stem == "libgomp");
    std::string flag = shell_word(has_short_name ? "-l" + stem.substr(3) : "-l:" + name);
    for (const std::string& standard : inquiry.runtime().default_directories)
        if (inquiry.files().is_same_file(standard, directory)) return flag;
    return fmt::format("-L{} {}", shell_word(directory), flag);
}

}  // namespace

void propose_linking(Draft& draft, const Inquiry& inquiry, ObjectId user, const std::string& library) {
    Fix relink{.summary = "Link it again, with this after the object files (before them, --as-needed drops it)",
               .flags = library_flags(inquiry, library)};
    Repair repair{.needed = std::string(base_name(library))};
    if (inquiry.launch.is_macos()) {
        relink.summary = "Link it again, with the library";
        repair.needed = "@rpath/" + repair.needed;
    }
    if (inquiry.launch.is_macos() || !is_found_unaided(inquiry, library)) {
        repair.directory = directory_of(library);
        relink.flags +=
            " -Wl,-rpath," + shell_word(run_path_entry(inquiry.launch, inquiry.process[user].origin, repair.directory));
    }
    if (const UsualProvider* usual = usual_provider(library)) {
        const std::string_view stem = library_stem(inquiry.process[user].path);
        if (!usual->advice.empty()) relink.details.emplace_back(usual->advice);
        if (!usual->cmake_target.empty())
            relink.details.push_back(fmt::format("In CMake: target_link_libraries({} PRIVATE {})",
                                                 stem.substr(stem.starts_with("lib") ? 3 : 0), usual->cmake_target));
    }
    draft.propose(std::move(relink));
    propose_preload(draft, library, "Without rebuilding, load the provider first");
    propose_mending(draft, inquiry, std::move(repair));
}

}  // namespace libdoctor
