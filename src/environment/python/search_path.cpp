#include "environment/python/search_path.h"

#include "format/binary_format.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

std::string setting_in(std::string_view configuration, std::string_view key) {
    for (const std::string_view line : split_words(configuration, "\n"))
        if (has_part(line, "=") && lowercase(trim(line.substr(0, line.find('=')))) == key)
            return std::string(trim(line.substr(line.find('=') + 1)));
    return {};
}

/// "python3.12", from the interpreter's name, or else from the one such folder in its lib.
std::string library_name_of(const FileTree& files, const std::string& python, const std::string& prefix) {
    // A free-threaded build may have the usual name, and adds a "t" to that of its folder.
    if (const std::string name(base_name(files.resolved(python))); name.starts_with("python3."))
        return files.is_directory(prefix + "/lib/" + name + "t/site-packages") &&
                       !files.is_file(prefix + "/lib/" + name + "/os.py")
                   ? name + "t"
                   : name;
    std::vector<std::string> folders = files.glob(prefix + "/lib/python3.*");
    std::ranges::sort(folders, version_less);
    return folders.empty() ? "" : std::string(base_name(folders.back()));
}

}  // namespace

PythonPath::PythonPath(const FileTree& files, const Environment& environment, const std::string& python,
                       const std::string& first_folder)
    : files_(files) {
    const auto variable = [&](const char* name) { return std::string(value_of(environment, name)); };
    if (lowercase(python).ends_with(".exe")) {
        directories_.push_back(first_folder.empty() ? files.working_directory() : first_folder);
        add_windows_folders(files.tidy(python));
        return;
    }
    const std::string own = directory_of(directory_of(files.tidy(python)));
    const std::string configuration = files.read_text(own + "/pyvenv.cfg");
    const bool is_virtual = files.is_file(own + "/pyvenv.cfg");
    std::string base = directory_of(directory_of(files.resolved(python)));
    if (base == own && is_absolute(setting_in(configuration, "home")))
        base = directory_of(setting_in(configuration, "home"));
    if (is_absolute(variable("PYTHONHOME"))) base = variable("PYTHONHOME");
    const std::string name = library_name_of(files, python, is_virtual ? own : base);
    if (!name.empty()) version_ = name.substr(6, name.find_first_not_of("0123456789.", 6) - 6);

    directories_.push_back(first_folder.empty() ? files.working_directory() : first_folder);
    const std::string extra = variable("PYTHONPATH");
    for (const std::string_view entry : split_words(extra, ":")) directories_.push_back(files.tidy(entry));
    if (format_of(files.read_start(python, 8).or_empty()) == BinaryFormat::mach_o) platform_ = "darwin";
    for (const std::string& library : {join_path(base + "/lib", name), join_path(base + "/lib64", name)})
        append(directories_, {library, standard_extensions_.emplace_back(library + "/lib-dynload")});

    const auto add_sites_of = [&](const std::string& prefix) {
        // Debian keeps its own in dist-packages.
        for (const std::string& site :
             {"/lib64/" + name + "/site-packages", "/lib/" + name + "/site-packages",
              "/local/lib/" + name + "/dist-packages", "/local/lib64/" + name + "/site-packages",
              "/local/lib/" + name + "/site-packages", std::string("/lib/python3/dist-packages")})
            if (!site.starts_with("/local/") || site.ends_with("dist-packages") ||
                !files.is_directory(prefix + "/lib/python3/dist-packages"))
                add_site(files.resolved(prefix + site));
    };
    if (is_virtual) add_sites_of(own);
    if (const std::string shares = lowercase(setting_in(configuration, "include-system-site-packages"));
        !shares.empty() && shares != "true")
        return;
    const std::string user_base =
        variable("PYTHONUSERBASE").empty() ? variable("HOME") + "/.local" : variable("PYTHONUSERBASE");
    if (variable("PYTHONNOUSERSITE").empty()) add_site(user_base + "/lib/" + name + "/site-packages");
    add_sites_of(base);
}

void PythonPath::add_windows_folders(const std::string& python) {
    const std::string home = windows_python_home(files_, python);
    platform_ = "win32";
    version_ = windows_python_version(files_, home);
    append(directories_, {standard_extensions_.emplace_back(home + "/DLLs"), home + "/Lib"});
    add_site(normalize(python + "/../../Lib/site-packages"));
    if (home == directory_of(python)) add_site(home + "/Lib/site-packages");
}

void PythonPath::add_site(const std::string& site) {
    if (!files_.is_directory(site) || contains(sites_, site)) return;
    sites_.push_back(site);
    directories_.push_back(site);
    for (const DirectoryEntry& entry : files_.list(site).or_empty()) {
        const std::string text = entry.name.ends_with(".pth") ? files_.read_text(join_path(site, entry.name)) : "";
        for (const std::string_view line : split_words(text, "\r\n")) {
            if (const auto words = split_words(line, " ;"); words.size() > 1 && words[0] == "import")
                finders_.push_back(join_path(site, std::string(words[1]) + ".py"));
            else if (!line.starts_with('#'))
                directories_.push_back(normalize(join_path(site, trim(line))));
        }
    }
}

// setuptools, meson-python, scikit-build-core and hatch each write a script in which the name is followed by its place.
std::vector<std::string> PythonPath::find_editable(const std::string& name) const {
    for (const std::string& finder : finders_) {
        const std::string script = replace_all(files_.read_text(finder), "\"", "'");
        const size_t named = script.find("'" + name + "'");
        const size_t start = named == std::string::npos ? named : script.find("'/", named);
        if (start == std::string::npos) continue;
        const std::string place = normalize(script.substr(start + 1, script.find('\'', start + 1) - start - 1));
        if (place.ends_with("/__init__.py")) return {directory_of(place)};
        if (files_.is_directory(place)) return {place};
        return module_files(files_, directory_of(place), name);
    }
    return {};
}

bool PythonPath::is_standard(const std::string& path) const {
    return !has_part(path, "-packages/") && std::ranges::any_of(standard_extensions_, [&](const std::string& folder) {
        return is_within(path, directory_of(folder));
    });
}

std::vector<std::string> PythonPath::find(const std::string& name) const {
    std::vector<std::string> ordinary = find_module(files_, directories_, name);
    if (!ordinary.empty() &&
        (!files_.is_directory(ordinary[0]) || !module_files(files_, ordinary[0], "__init__").empty()))
        return ordinary;
    // Some editable installs keep what was built in the site, and the scripts in the project.
    std::vector<std::string> found = find_editable(name);
    for (const std::string& portion : ordinary) add_once(found, portion);
    return found;
}

std::vector<std::string> find_module(const FileTree& files, const std::vector<std::string>& directories,
                                     const std::string& name) {
    std::vector<std::string> portions;  // Of a package without an __init__, which counts only if there is no other.
    for (const std::string& directory : directories) {
        const std::string folder = join_path(directory, name);
        const bool is_folder = files.is_directory(folder);
        if (is_folder && !module_files(files, folder, "__init__").empty()) return {folder};
        if (std::vector<std::string> module = module_files(files, directory, name); !module.empty()) return module;
        if (is_folder) add_once(portions, folder);
    }
    return portions;
}

std::vector<std::string> module_files(const FileTree& files, const std::string& directory, const std::string& name) {
    const std::string start = name + ".";
    std::vector<std::string> found;
    for (const DirectoryEntry& entry : files.list(directory).or_empty())
        if (entry.name.starts_with(start) &&
            (entry.name == start + "py" || entry.name == start + "pyc" || is_extension_name(entry.name)))
            found.push_back(join_path(directory, entry.name));
    return found;
}

bool has_abi_tag(std::string_view path) { return !version_in_abi_tag(path).empty(); }

std::string version_in_abi_tag(std::string_view path) {
    const std::string_view name = base_name(path);
    const std::string_view start = name.ends_with(".pyd") ? ".cp3" : ".cpython-3";
    const size_t tag = name.find(start);
    return tag == std::string_view::npos || !is_extension_name(std::string(name))
               ? ""
               : "3." + std::to_string(leading_number(name.substr(tag + start.size())));
}

std::string windows_python_home(const FileTree& files, const std::string& python) {
    const std::string named = setting_in(files.read_text(normalize(python + "/../../pyvenv.cfg")), "home");
    const std::string home = named.empty() ? "" : find_windows_path(files, named);
    return home.empty() ? directory_of(python) : home;
}

std::string version_of_python_dll(std::string_view name) {
    const std::string lower = lowercase(name);
    if (!matches(lower, "python??*.dll") || !is_digit(lower[6]) || !is_digit(lower[7])) return {};
    return lower.substr(6, 1) + "." + std::to_string(leading_number(lower.substr(7)));
}

std::string windows_python_version(const FileTree& files, const std::string& home) {
    for (const DirectoryEntry& entry : files.list(home).or_empty())
        if (std::string version = version_of_python_dll(entry.name); !version.empty()) return version;
    return {};
}

}  // namespace libdoctor
