#include "judge/windows_targets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "environment/prefixes.h"
#include "environment/python/search_path.h"
#include "format/pe/pe_file.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The Python of the installation that a file is in. Empty if there is none.
std::string python_around(const FileTree& files, const std::string& path) {
    if (!lowercase(path).ends_with(".pyd") && !has_part(path, "/site-packages/")) return {};
    for (std::string folder = directory_of(path); folder != "/"; folder = directory_of(folder))
        for (const char* name : {"/python.exe", "/Scripts/python.exe"})
            if (files.is_file(folder + name)) return folder + name;
    return {};
}

std::vector<std::string> folders_of_conda(const FileTree& files, const std::string& prefix) {
    std::vector<std::string> folders;
    for (const char* below : {"", "/Library/mingw-w64/bin", "/Library/usr/bin", "/Library/bin", "/Scripts", "/bin"})
        if (is_conda_prefix(files, prefix) && files.is_directory(prefix + below)) folders.push_back(prefix + below);
    return folders;
}

/// A package adds its own folders as it is imported, as delvewheel's patch and PyTorch do. The script is not run, so
/// each folder that it names counts.
std::vector<std::string> folders_of_package(const FileTree& files, const std::string& module) {
    constexpr std::string_view marker = "/site-packages/";
    const size_t at = module.rfind(marker);
    if (at == std::string::npos) return {};
    const std::string package = module.substr(0, module.find('/', at + marker.size()));
    std::vector<std::string> folders;
    for (const char* name : {"/__init__.py", "/_distributor_init.py"}) {
        const std::string script = files.read_text(package + name);
        if (!has_part(script, "add_dll_directory") && !has_part(script, "AddDllDirectory") &&
            !has_part(script, "WinDLL"))
            continue;
        for (const std::string_view word : split_words(script, "\"'\r\n"))
            for (const std::string& base : {package, directory_of(package)})
                if (word.size() < 100 && !has_part(word, " ") && !word.ends_with('.') && !has_slash(word) &&
                    files.is_directory(join_path(base, word)))
                    add_once(folders, join_path(base, word));
    }
    return folders;
}

void open_as_python(Launch& launch) {
    const FileTree& files = *launch.files;
    const std::string home = windows_python_home(files, files.tidy(launch.program));
    if (files.is_file(home + "/python.exe")) launch.program = home + "/python.exe";
    DllSearch& search = launch.dll_search;
    const bool ignores_path = !version_less(windows_python_version(files, home), "3.8");
    search.order = ignores_path ? DllSearch::Order::safe : DllSearch::Order::altered;
    for (const Open& open : launch.opens) append(search.added, folders_of_package(files, files.tidy(open.library)));
    if (ignores_path) append(search.added, folders_of_conda(files, home));
    if (files.is_file(home + "/python3.dll")) search.preloaded = {home + "/python3.dll"};
}

/// Only an activated environment has these on PATH, and its programs are meant to be started from one.
void activate_conda(Target& target) {
    const FileTree& files = *target.launch.files;
    const std::vector<std::string> folders = folders_of_conda(files, environment_of(files, target.path));
    if (folders.empty()) return;
    std::string& path = target.launch.environment.edit()["PATH"];
    path = fmt::format("{};{}", fmt::join(folders, ";"), path);
    target.remarks.emplace_back("It was checked as if its conda environment were activated.");
}

}  // namespace

bool is_for_windows(const OpenedFile& file, const std::string& path) {
    const bool is_named_for_unix = is_library_name(path) && !is_dll_name(path) && !path.ends_with(".node");
    return is_dll_name(path) ? !file.format || file.format == BinaryFormat::pe
                             : file.format == BinaryFormat::pe && !is_named_for_unix;
}

void prepare_for_windows(Target& target, FileStore& store) {
    Launch& launch = target.launch;
    const FileTree& files = *launch.files;
    const bool is_host_named = !launch.opens.empty() && !launch.program.empty();
    if (!is_host_named && !launch.opens.empty() && !target.path.empty())
        launch.program = python_around(files, files.tidy(target.path));
    if (!is_host_named) activate_conda(target);

    const FilePointer top = store.open(files, launch.program.empty() ? target.path : launch.program).or_empty();
    const PeFile* file = top ? pe_of(*top) : nullptr;
    launch.platform_id = PlatformId::windows;
    launch.architecture =
        file != nullptr ? file->architecture() : Architecture{.cpu = Cpu::x86_64, .format = BinaryFormat::pe};
    if (launch.opens.empty() || launch.program.empty()) return;

    const std::string host = lowercase(base_name(launch.program));
    if (matches(host, "python*.exe"))
        open_as_python(launch);
    else if (matches_any(host, "java.exe javaw.exe"))
        launch.dll_search.order = DllSearch::Order::standard;
    else if (matches_any(host, "node.exe dotnet.exe") || (file != nullptr && file->find_export("napi_create_object")))
        launch.dll_search.order = DllSearch::Order::altered;
    else
        target.remarks.push_back(
            fmt::format("How {} opens its DLLs is unknown, so both its folder and the DLL's were searched.",
                        base_name(launch.program)));
}

}  // namespace libdoctor
