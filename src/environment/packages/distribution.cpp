#include "environment/packages/distribution.h"

#include <array>

#include "support/escape.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr auto system_managers = std::to_array<SystemManager>({
    {"debian ubuntu", "dpkg", "apt-get install", "apt-get install --reinstall", "apt-get install --only-upgrade",
     "apt-file search", "/"},
    {"fedora rhel centos amzn", "rpm", "dnf install", "dnf reinstall", "dnf upgrade", "dnf provides", "*/", "",
     "()(64bit)"},
    {"suse opensuse*", "rpm", "zypper install", "zypper install --force", "zypper update", "zypper search --provides",
     "", "", "()(64bit)"},
    {"alpine", "apk", "apk add", "apk fix", "apk upgrade", "apk search", "so:", "so:"},
    {.distributions = "arch", .search = "pacman -F"},
});

std::string os_release(const FileTree& files) {
    return files.read_text(files.is_file("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release");
}

/// ID and ID_LIKE from os-release, such as "ubuntu" and "debian".
std::vector<std::string> distribution_names(const FileTree& files) {
    const std::string text = os_release(files);
    std::vector<std::string> names;
    for (const std::string_view line : split_words(text, "\r\n"))
        if (line.starts_with("ID=") || line.starts_with("ID_LIKE="))
            for (const std::string_view name : split_words(line.substr(line.find('=') + 1), " \"'"))
                names.emplace_back(name);
    return names;
}

}  // namespace

const SystemManager* system_manager(const FileTree& files) {
    for (const std::string& distribution : distribution_names(files))
        for (const SystemManager& manager : system_managers)
            if (matches_any(distribution, manager.distributions)) return &manager;
    return nullptr;
}

const SystemManager* system_manager(const FileTree& files, std::string_view records) {
    if (const SystemManager* own = system_manager(files); own != nullptr && own->records == records) return own;
    const auto* usual = std::ranges::find(system_managers, records, &SystemManager::records);
    return usual == system_managers.end() ? nullptr : usual;
}

std::string package_search_command(const FileTree& files, const std::string& library) {
    const SystemManager* manager = system_manager(files);
    if (manager == nullptr) return {};
    return std::string(manager->search) + " " + shell_path(std::string(manager->before_searched) + library);
}

std::string distribution_title(const FileTree& files) {
    const std::string text = os_release(files);
    for (const std::string_view line : split_words(text, "\r\n"))
        if (line.starts_with("PRETTY_NAME=")) return replace_all(line.substr(line.find('=') + 1), "\"", "");
    return "unknown";
}

}  // namespace libdoctor
