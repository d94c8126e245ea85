#include "sweep/variants.h"

#include <algorithm>

#include "diagnose/hosts/roles.h"
#include "knowledge/system_names.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view node_modules = "/node_modules/";

/// npm spreads the builds over packages, and each package lays them out in its own way.
std::string group_of(const std::string& path) {
    const size_t last = path.rfind(node_modules);
    if (last == std::string::npos) return without_system_names(path);
    const std::vector<std::string_view> parts = split(std::string_view(path).substr(last + node_modules.size()), "/");
    const std::string package =
        std::string(parts[0]) + (parts[0].starts_with('@') && parts.size() > 2 ? "/" + std::string(parts[1]) : "");
    return path.substr(0, path.find(node_modules)) + without_system_names(package + "/" + std::string(parts.back()));
}

}  // namespace

void Variants::add(size_t position, const TargetReport& report) {
    builds_[position] = {report.path, report.verdict == Verdict::fails,
                         std::ranges::count(report.findings, Cause::host_version, &Finding::cause) > 0};
}

std::string Variants::better_build(size_t position) const {
    const Build& build = builds_[position];
    const bool is_of_npm = has_part(build.path, node_modules);
    const bool is_native = systems_.is_native(files_, build.path);
    // A system's own libraries for a second architecture are there to be used.
    if (!is_of_npm && ((is_native && !build.is_for_other_release) ||
                       (lies_in_library_directory(build.path) && matches_any(build.path, "/lib* /usr/lib*"))))
        return {};
    const auto& groups = groups_.get([&] {
        std::map<std::string, std::vector<const Build*>> made;
        for (const Build& each : builds_)
            if (!each.path.empty()) made[group_of(each.path)].push_back(&each);
        return made;
    });
    // Two releases of one npm package are no choice, as each has its own users.
    const auto package_of = [](const Build& each) {
        const size_t start = each.path.rfind(node_modules) + node_modules.size();
        return each.path.substr(0,
                                each.path.find('/', each.path[start] == '@' ? each.path.find('/', start) + 1 : start));
    };
    const bool is_musl = !systems_.installed(files_).empty() && systems_.installed(files_)[0].libc == Libc::musl;
    const auto flaws = [&](const Build* each) {
        const bool is_rival = is_native && is_of_npm && package_of(*each) != package_of(build);
        // A system may have both C libraries, but its Node.js uses the first.
        const bool is_for_other_libc = is_of_npm && has_part(each->path, "musl") != is_musl;
        return std::tuple(is_rival || !systems_.is_native(files_, each->path), is_for_other_libc, each->fails,
                          each->is_for_other_release, has_part(each->path, ".bare"));
    };
    const Build* best = std::ranges::min(groups.at(group_of(build.path)), {}, flaws);
    return best == &build || std::get<0>(flaws(best)) || (!is_of_npm && is_native && best->fails) ? "" : best->path;
}

}  // namespace libdoctor
