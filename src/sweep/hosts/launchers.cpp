#include "sweep/hosts/launchers.h"

#include <ranges>

#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/hosts/roles.h"
#include "environment/prefixes.h"
#include "format/text/shell_script.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view library_path = "LD_LIBRARY_PATH";

bool is_named_as_command(const std::string& path) {
    return path.ends_with(".sh") || matches_any(base_name(directory_of(path)), "bin sbin games");
}

/// The last component of each path.
std::set<std::string, std::less<>> files_named_in(std::string_view script) {
    std::set<std::string, std::less<>> names;
    for (const std::string_view word : split_words(script, " \t\r\n\"'`;&|(){}"))
        if (has_slash(word)) names.emplace(base_name(word));
    return names;
}

/// Users start such a program themselves, whatever script may do so too.
bool is_on_usual_path(const FileTree& files, const std::string& path) {
    const std::string prefix = directory_of(directory_of(path));
    return is_named_as_command(path) && (matches_any(prefix, "/ /usr /usr/local") || is_environment(files, prefix));
}

}  // namespace

std::vector<Launchers::Launcher> Launchers::find_in(const InstalledPackage& package) const {
    const auto resolve = [&](const std::string& path) { return files_.resolved(path); };
    std::vector<Launcher> launchers;
    for (const std::string& path : package.contents().files) {
        if (!is_named_as_command(path) || !files_.is_file(path) || files_.status(path)->size > longest_script ||
            files_.read_start(path, 2).or_empty() != "#!")
            continue;
        const std::string text = files_.read_text(path);
        Launcher launcher{path, files_named_in(text)};
        for (const Assignment& assignment : assignments_to(files_, path, library_path, {}))
            for (const std::string_view entry : split_words(assignment.value, ":"))
                if (is_absolute(entry)) {
                    add_once(launcher.directories, resolve(std::string(entry)));
                    launcher.line = assignment.line;
                }
        if (!launcher.directories.empty()) launchers.push_back(std::move(launcher));
    }
    return launchers;
}

bool Launchers::Launcher::serves(const std::string& file, TargetKind kind) const {
    if (kind == TargetKind::program && named_files.contains(base_name(file))) return true;
    return std::ranges::any_of(directories, [&](const std::string& directory) {
        return is_within(file, directory) && !lies_in_library_directory(directory + "/.");
    });
}

bool Launchers::apply_to(Target& target) const {
    const InstalledPackage* package = packages_.installed_owner_of(target.path);
    if (package == nullptr || !target.launch.has_system_files()) return false;
    const std::string file = files_.resolved(target.path);
    if (is_on_usual_path(files_, file)) return false;
    for (const Launcher& launcher : by_package_.get(package, [&] { return find_in(*package); })) {
        if (!launcher.serves(file, target.kind)) continue;
        for (const std::string& directory : std::views::reverse(launcher.directories))
            prepend_to(std::string(library_path), directory)(target.launch);
        target.launch.set_by[std::string(library_path)] = fmt::format("line {} of {}", launcher.line, launcher.path);
        target.remarks.push_back(fmt::format("It was checked with the {} that {} sets.", library_path, launcher.path));
        return true;
    }
    return false;
}

}  // namespace libdoctor
