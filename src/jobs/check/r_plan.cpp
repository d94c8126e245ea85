#include <fmt/format.h>

#include "diagnose/advice/advice.h"
#include "environment/packages/r.h"
#include "jobs/check/import_plan.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// R's launcher is a script that names its home. Empty if there is no R.
std::string r_home(const FileTree& files, const Environment& environment) {
    if (is_absolute(value_of(environment, "R_HOME"))) return std::string(value_of(environment, "R_HOME"));
    const std::string launcher = files.read_text(find_on_path(files, environment, "R"));
    for (const std::string_view line : split_words(launcher, "\n"))
        if (const auto words = split_words(line, "=\""); words.size() == 2 && words[0] == "R_HOME_DIR")
            return std::string(words[1]);
    return {};
}

std::vector<std::string> r_library_folders(const FileTree& files, const Environment& environment,
                                           const std::string& home) {
    std::vector<std::string> folders = files.glob(files.working_directory() + "/renv/library/*/R-*/*");
    for (const std::string_view variable : {"R_LIBS", "R_LIBS_USER", "R_LIBS_SITE"})
        for (const std::string_view entry : split_words(value_of(environment, variable), ":"))
            folders.emplace_back(entry);
    append(folders, files.glob(std::string(value_of(environment, "HOME")) + "/R/*-library/*"));
    if (home == "/usr/lib/R") folders.emplace_back("/usr/local/lib/R/site-library");
    append(folders, {home + "/site-library", home + "/library"});
    return folders;
}

}  // namespace

std::optional<ImportPlan> plan_r_import(Session& session, const std::string& name) {
    const FileTree& files = *session.sysroot.files();
    const std::string home = r_home(files, session.settings.environment);
    if (home.empty() || has_slash(name)) return std::nullopt;
    const std::vector<std::string> libraries = r_library_folders(files, session.settings.environment, home);
    const auto find = [&](const std::string& package) {
        for (const std::string& library : libraries)
            if (files.is_file(join_path(library, package) + "/DESCRIPTION"))
                return files.resolved(join_path(library, package));
        return std::string();
    };
    if (find(name).empty()) return std::nullopt;

    ImportPlan plan{.language = "R"};
    std::vector<std::string> names{name};
    // R attaches these whenever it starts.
    for (const std::string_view standard : split_words("methods utils grDevices graphics stats"))
        if (!find(std::string(standard)).empty()) add_once(names, standard);
    for (size_t next = 0; next < names.size();) {
        const std::string folder = find(names[next++]);
        const InstalledPackage* owner = session.packages.installed_owner_of(folder + "/DESCRIPTION");
        if (owner != nullptr) add_once(plan.packages, owner);
        for (const std::string& library : r_libraries(files, folder)) {
            const std::string path = fmt::format("{}/libs/{}.so", folder, library);
            if (files.link_status(path) || owner == nullptr)
                plan.parts[path] = Need::always;
            else if (owner->id().manager == "r")
                plan.faults.push_back(lost_files(session.command_site(), *owner, {path}));
        }
        for (const std::string& other : r_imports(files, folder)) {
            if (!find(other).empty())
                add_once(names, other);
            else if (owner != nullptr && owner->id().manager == "r")
                plan.faults.push_back(missing_package(session.command_site(), *owner, {{other}}));
        }
    }
    return plan;
}

}  // namespace libdoctor
