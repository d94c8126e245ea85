#include "environment/packages/distribution.h"

#include <array>

#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr auto system_managers = std::to_array<SystemManager>({
    {"debian ubuntu", "dpkg", "apt-get install", "apt-get install --reinstall", "apt-get install --only-upgrade",
     "apt-file search", "/"},
    {"fedora rhel centos amzn", "rpm", "dnf install", "dnf reinstall", "dnf upgrade", "dnf provides", "*/", "",
     "()(64bit)"},
    {"fedora rhel centos amzn", "rpm", "yum install", "yum reinstall", "yum update", "yum provides", "*/", "",
     "()(64bit)"},
    {"fedora rhel centos amzn", "rpm", "microdnf install", "microdnf reinstall", "microdnf update", "", "", "",
     "()(64bit)"},
    {"suse opensuse*", "rpm", "zypper install", "zypper install --force", "zypper update", "zypper search --provides",
     "", "", "()(64bit)"},
    {"alpine", "apk", "apk add", "apk fix", "apk upgrade", "apk search", "so:", "so:"},
    {.distributions = "arch", .search = "pacman -F"},
});

std::string os_release_field(const FileTree& files, std::string_view name) {
    const std::string text =
        files.read_text(files.is_file("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release");
    for (const std::string_view line : split_words(text, "\r\n"))
        if (line.starts_with(name) && line.substr(name.size()).starts_with('='))
            return replace_all(replace_all(line.substr(name.size() + 1), "\"", ""), "'", "");
    return {};
}

/// ID and ID_LIKE from os-release, such as "ubuntu" and "debian".
std::vector<std::string> distribution_names(const FileTree& files) {
    const std::string names = os_release_field(files, "ID") + " " + os_release_field(files, "ID_LIKE");
    const std::vector<std::string_view> words = split_words(names);
    return {words.begin(), words.end()};
}

}  // namespace

const SystemManager* system_manager(const FileTree& files) {
    const SystemManager* usual = nullptr;
    for (const std::string& distribution : distribution_names(files)) {
        for (const SystemManager& manager : system_managers) {
            if (!matches_any(distribution, manager.distributions)) continue;
            if (files.is_file(join_path("/usr/bin", manager.install.substr(0, manager.install.find(' ')))))
                return &manager;
            if (usual == nullptr) usual = &manager;
        }
    }
    return usual;
}

const SystemManager* system_manager(const FileTree& files, std::string_view records) {
    if (const SystemManager* own = system_manager(files); own != nullptr && own->records == records) return own;
    const auto* usual = std::ranges::find(system_managers, records, &SystemManager::records);
    return usual == system_managers.end() ? nullptr : usual;
}

std::string package_search_command(const FileTree& files, const std::string& library) {
    const SystemManager* manager = system_manager(files);
    if (manager == nullptr || manager->search.empty()) return {};
    return std::string(manager->search) + " " + shell_path(std::string(manager->before_searched) + library);
}

std::string distribution_title(const FileTree& files) {
    const std::string title = os_release_field(files, "PRETTY_NAME");
    return title.empty() ? "unknown" : title;
}

InstalledDistribution installed_distribution(const FileTree& files) {
    const std::string id = os_release_field(files, "ID");
    return {matches_any(id, "centos rocky almalinux ol") ? "rhel" : id, os_release_field(files, "VERSION_ID")};
}

}  // namespace libdoctor
