#include "diagnose/packages.h"

#include <array>

#include "format/package_lists.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct PackageSearch {
    std::string_view distributions;
    std::string_view command;
    std::string_view before_name;
};

constexpr auto package_searches = std::to_array<PackageSearch>({
    {"debian ubuntu", "apt-file search ", "/"},
    {"fedora rhel centos amzn", "dnf provides ", "*/"},
    {"suse opensuse*", "zypper search --provides ", ""},
    {"arch", "pacman -F ", ""},
    {"alpine", "apk search ", "so:"},
});

}  // namespace

void name_packages(PackageRecords& records, const FileTree& files, std::vector<Finding>& findings) {
    const auto owner_of = [&](const std::string& path) {
        return is_absolute(path) && files.is_file(path) ? records.owner_of(files, path) : std::nullopt;
    };
    for (Finding& finding : findings) {
        if (finding.severity == Severity::note) continue;
        finding.package = owner_of(finding.file);
        for (RelatedFile& related : finding.related) related.package = owner_of(related.path);
    }
}

std::string package_search_command(const FileTree& files, const std::string& library) {
    for (const std::string& distribution : distribution_names(files))
        for (const PackageSearch& search : package_searches)
            if (matches_any(distribution, search.distributions))
                return std::string(search.command) + shell_path(std::string(search.before_name) + library);
    return {};
}

}  // namespace libdoctor
