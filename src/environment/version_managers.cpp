#include "environment/version_managers.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

struct ManagedTool {
    std::string_view programs;
    std::string_view name;  ///< As mise has it, and as in .python-version.
    std::string_view asdf_name;
    std::string_view variables;  ///< Each manager has its own.
};

constexpr auto managed_tools = std::to_array<ManagedTool>({
    {"python* pip*", "python", "python", "PYENV_VERSION ASDF_PYTHON_VERSION MISE_PYTHON_VERSION"},
    {"node npm npx", "node", "nodejs", "NODENV_VERSION ASDF_NODEJS_VERSION MISE_NODE_VERSION"},
    {"ruby gem bundle", "ruby", "ruby", "RBENV_VERSION ASDF_RUBY_VERSION MISE_RUBY_VERSION"},
});

/// The releases in a file that has only those, or in a tool's line of .tool-versions or mise.toml.
std::vector<std::string> releases_in(const FileTree& files, const std::string& path, const ManagedTool& tool) {
    const std::string text = files.read_text(path);
    const bool names_tools = !path.ends_with("version");
    std::vector<std::string> releases;
    for (const std::string_view line : split_words(text, "\r\n")) {
        const std::vector<std::string_view> words = split_words(line.substr(0, line.find('#')), " \t=\"'[]{},");
        if (words.empty() || (names_tools && words[0] != tool.name && words[0] != tool.asdf_name)) continue;
        releases.insert(releases.end(), words.begin() + (names_tools ? 1 : 0), words.end());
    }
    return releases;
}

std::vector<std::string> chosen_releases(const FileTree& files, const Environment& environment, const std::string& root,
                                         const ManagedTool& tool) {
    const bool has_many_tools = files.is_directory(root + "/installs");
    const std::vector<std::string_view> variables = split_words(tool.variables);
    for (const std::string_view variable :
         has_many_tools ? std::span(variables).subspan(1) : std::span(variables).first(1))
        if (const auto words = split_words(value_of(environment, variable), ": "); !words.empty())
            return {words.begin(), words.end()};
    const std::vector<std::string> names =
        has_many_tools ? std::vector<std::string>{"mise.local.toml", "mise.toml", ".mise.toml", ".tool-versions"}
                       : std::vector{"." + std::string(tool.name) + "-version"};
    std::vector<std::string> settings;
    for (std::string folder = files.working_directory();; folder = directory_of(folder)) {
        for (const std::string& name : names) settings.push_back(join_path(folder, name));
        if (directory_of(folder) == folder) break;
    }
    const std::string home(value_of(environment, "HOME"));
    append(settings, has_many_tools ? std::vector{home + "/.config/mise/config.toml", home + "/.tool-versions"}
                                    : std::vector{root + "/version"});
    for (const std::string& path : settings)
        if (std::vector<std::string> releases = releases_in(files, path, tool); !releases.empty()) return releases;
    return {};
}

}  // namespace

std::vector<std::string> programs_on_path(const FileTree& files, const Environment& environment, std::string_view name,
                                          size_t most) {
    const std::string_view list =
        environment.contains("PATH") ? value_of(environment, "PATH") : "/usr/local/bin:/usr/bin:/bin";
    std::vector<std::string> found;
    const bool is_of_windows = is_on_drive(list.substr(0, list.find(';')));
    const std::string file = std::string(name) + (is_of_windows && !has_part(name, ".exe") ? ".exe" : "");
    for (const std::string_view directory : split(list, is_of_windows ? ";" : ":")) {
        std::string path = join_path(directory.empty() ? "." : directory, file);
        const auto status = files.status(path);
        if (status && status->type == FileType::regular && status->is_executable()) found.push_back(std::move(path));
        if (found.size() == most) break;
    }
    return found;
}

std::string behind_shim(const FileTree& files, const Environment& environment, const std::string& path) {
    const std::string root = directory_of(directory_of(path));
    const std::string name(base_name(path));
    const auto* tool =
        std::ranges::find_if(managed_tools, [&](const ManagedTool& each) { return matches_any(name, each.programs); });
    if (base_name(directory_of(path)) != "shims" || tool == managed_tools.end() ||
        !(files.is_directory(root + "/versions") || files.is_directory(root + "/installs")))
        return path;
    for (const std::string& release : chosen_releases(files, environment, root, *tool)) {
        if (release == "system") break;
        for (const std::string& folder : {root + "/versions/", root + "/installs/" + std::string(tool->name) + "/",
                                          root + "/installs/" + std::string(tool->asdf_name) + "/"}) {
            std::string exact = fmt::format("{}{}/bin/{}", folder, release, name);
            if (files.is_file(exact)) return exact;
            // 3.12 means the newest 3.12.x.
            const std::vector<std::string> longer =
                files.glob(files.absolute(fmt::format("{}{}.*/bin/{}", folder, release, name)));
            if (!longer.empty()) return std::ranges::max(longer, version_less);
        }
    }
    return {};
}

std::string find_real_program(const FileTree& files, const Environment& environment, std::string_view name) {
    for (const std::string& path : programs_on_path(files, environment, name))
        if (std::string real = behind_shim(files, environment, path); !real.empty()) return real;
    return {};
}

}  // namespace libdoctor
