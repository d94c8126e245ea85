#include "environment/python/discovery.h"

#include "environment/packages/records.h"
#include "environment/version_managers.h"
#include "format/digest_module.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/host.h"

namespace libdoctor {
namespace {

std::string interpreter_in_prefix(const FileTree& files, std::string_view prefix) {
    for (const char* name : {"bin/python", "bin/python3", "python.exe", "Scripts/python.exe"})
        if (const std::string path = join_path(prefix, name); !prefix.empty() && files.link_status(path))
            return files.absolute(path);
    return {};
}

/// Poetry names an environment NAME-HASH-pyX.Y, with eight letters of the hash of the project's folder.
std::string poetry_environment(const FileTree& files, const Environment& environment, const std::string& project) {
    constexpr size_t letters = 8;
    constexpr size_t bytes = 6;
    std::string folder(value_of(environment, "POETRY_VIRTUALENVS_PATH"));
    if (const std::string cache(value_of(environment, "XDG_CACHE_HOME")); folder.empty())
        folder =
            (cache.empty() ? std::string(value_of(environment, "HOME")) + "/.cache" : cache) + "/pypoetry/virtualenvs";
    if (!files.is_file(project + "/pyproject.toml") || !files.is_directory(folder)) return {};
    const std::string real = files.resolved(project);
    std::string hash;
    try {
        hash = hexadecimal(digest_module().hash_pages("SHA256", real, real.size(), bytes));
    } catch (const Error&) {
        return {};  // The static build computes no checksums.
    }
    std::string found;
    for (const std::string& path : files.glob(files.absolute(folder) + "/*-py3*"))
        if (const size_t end = path.rfind("-py3");
            end > letters && base64_as_hexadecimal(path.substr(end - letters, letters)) == hash)
            found = version_less(found, path) ? path : found;
    return found;
}

std::string python_of_project(const FileTree& files, const Environment& environment, const std::string& project) {
    for (const std::string& prefix : {join_path(project, ".venv"), join_path(project, ".pixi/envs/default"),
                                      poetry_environment(files, environment, project)})
        if (std::string python = interpreter_in_prefix(files, prefix); !python.empty()) return python;
    return {};
}

std::string python_of_enclosing_project(const FileTree& files, const Environment& environment) {
    for (std::string folder = files.working_directory(); directory_of(folder) != folder;
         folder = directory_of(folder)) {
        const bool is_project = files.is_file(folder + "/pyproject.toml") || files.is_file(folder + "/pixi.toml");
        if (is_project || folder == files.working_directory())
            if (std::string python = python_of_project(files, environment, folder); is_project || !python.empty())
                return python;
    }
    return {};
}

}  // namespace

std::string python_in(const FileTree& files, const Environment& environment, const std::string& folder) {
    const std::string own = interpreter_in_prefix(files, folder);
    return own.empty() ? python_of_project(files, environment, files.tidy(folder)) : own;
}

std::string find_python(const FileTree& files, const Environment& environment) {
    const auto in_prefix = [&](std::string_view variable) {
        return interpreter_in_prefix(files, value_of(environment, variable));
    };
    // conda's base environment is active in every shell, so a project goes before it. One that was chosen does not.
    const bool is_chosen =
        !matches_any(value_of(environment, "CONDA_DEFAULT_ENV"), "base") && environment.contains("CONDA_DEFAULT_ENV");
    for (const std::string& python :
         {in_prefix("VIRTUAL_ENV"), is_chosen ? in_prefix("CONDA_PREFIX") : "", in_prefix("UV_PROJECT_ENVIRONMENT"),
          python_of_enclosing_project(files, environment), in_prefix("CONDA_PREFIX"),
          find_real_program(files, environment, "python"), find_real_program(files, environment, "python3"),
          registered_python()})
        if (files.is_file(python) && files.read_start(python, 2).or_empty() != "#!") return files.absolute(python);
    return {};
}

}  // namespace libdoctor
