#include "sweep/optional_parts.h"

#include <array>

#include <fmt/format.h>

#include "diagnose/hosts/roles.h"

namespace libdoctor {
namespace {

/// The other causes show that the library was there, or was meant to be.
bool is_plainly_missing(const Finding& finding) {
    return finding.code == Code::library_not_found &&
           contains(std::array{Cause::absent, Cause::driver, Cause::other_version, Cause::off_path}, finding.cause);
}

/// The library that a finding lacks, or lacks symbols of.
std::string library_of(const Finding& finding) {
    const bool is_of_symbols = finding.code == Code::undefined_symbol && !finding.related.empty();
    return is_of_symbols ? std::string(base_name(finding.related[0].path)) : finding.library;
}

/// A back end for other software, which the package does not require, works only where that is in use and of the right
/// release. A library that is meant for linking is no back end.
bool is_back_end_for_stranger(const InstalledPackages& packages, const InstalledPackage& package,
                              const Finding& finding) {
    if (finding.code != Code::undefined_symbol || finding.related.empty() || package.is_of_system() ||
        base_name(finding.file).starts_with("lib") ||
        !contains(std::array{Cause::missing_link, Cause::removed}, finding.cause))
        return false;
    const InstalledPackage* other = packages.installed_owner_of(finding.related[0].path);
    return other != nullptr && other != &package && !contains(package.dependencies(2), other) &&
           (finding.cause == Cause::removed || !other->is_of_system());
}

}  // namespace

bool OptionalParts::may_be_inactive(const TargetReport& report) {
    return report.verdict == Verdict::fails && report.kind == TargetKind::library &&
           std::ranges::all_of(report.findings, [](const Finding& each) {
               return each.severity != Severity::error || is_plainly_missing(each);
           });
}

void OptionalParts::add(size_t position, const TargetReport& report, const InstalledPackage* package, Need need) {
    const FileTree& files = packages_.files();
    const std::string path = files.resolved(report.path);
    Part& part = parts_[position] = {.path = path,
                                     .package = package,
                                     .is_library = report.kind == TargetKind::library,
                                     .is_python_module = !is_named_for_linking(path) && python_place_of(path),
                                     .fails = report.verdict == Verdict::fails,
                                     .need = need};
    for (const Finding& finding : report.findings)
        if (finding.code == Code::library_not_found || finding.code == Code::undefined_symbol)
            part.missing.insert(library_of(finding));
    for (const LoadedObject& object : report.objects)
        if (part.fails ? object.path != report.path : object.needed_by == report.path)
            part.loaded.push_back(files.resolved(object.path));
}

const OptionalParts::Index& OptionalParts::index() const {
    return index_.get([&] {
        Index made;
        for (const Part& part : parts_) {
            if (part.path.empty()) continue;
            made.by_path[part.path] = &part;
            made.by_package[part.package].push_back(&part);
            for (const std::string& library : part.loaded) {
                made.linked.insert(library);
                if (part.fails) made.failing_users[library].push_back(part.path);
            }
        }
        return made;
    });
}

bool OptionalParts::was_promised(const Finding& finding, const std::string& path) const {
    if (packages_.lost_file(path, base_name(finding.library))) return true;
    // The file that asks may be of another package than the part.
    return std::ranges::any_of(std::array{path, finding.file}, [&](const std::string& user) {
        const InstalledPackage* package = packages_.owner_of(user);
        if (package == nullptr || package->lacks_package_for(finding.library)) return true;
        if (finding.cause == Cause::driver) return false;
        const auto ships_it = [&](const InstalledPackage* each) { return each->ships_any_version_of(finding.library); };
        return ships_it(package) || std::ranges::any_of(package->dependencies(1), ships_it);
    });
}

/// Of the parts of its sort in its package, one must load, and no more than half may lack the library.
bool OptionalParts::is_one_of_several(const std::string& path, const std::string& library) const {
    const Part& part = *index().by_path.at(path);
    return is_one_of_several_.get({part.package, part.is_python_module, library}, [&] {
        size_t peers = 0;
        size_t lacking = 0;
        bool does_any_load = false;
        for (const Part* peer : index().by_package.at(part.package)) {
            if (peer->is_python_module != part.is_python_module || index().linked.contains(peer->path)) continue;
            ++peers;
            lacking += peer->missing.count(library);
            does_any_load = does_any_load || !peer->fails;
        }
        return does_any_load && 2 * lacking <= peers;
    });
}

bool OptionalParts::is_optional(const std::string& path, const Finding& finding) const {
    const Part& part = *index().by_path.at(path);
    if (part.need == Need::optional) return true;
    if (part.package == nullptr || !part.is_library || part.need == Need::always) return false;
    if (const auto place = python_place_of(packages_.files(), path);
        place && imports_.of(place->site, place->package).certain.contains(place->module))
        return false;
    // No package can bring a driver, and most machines are not meant to have it.
    return finding.cause == Cause::driver ||
           (part.need == Need::unknown && is_one_of_several(path, library_of(finding)));
}

void OptionalParts::mark_if_inactive(size_t position, TargetReport& report) const {
    const bool is_unneeded = parts_[position].need == Need::optional;
    const InstalledPackage* package = parts_[position].package;
    if (!is_unneeded && (package == nullptr || report.kind != TargetKind::library)) return;
    const std::string path = packages_.files().resolved(report.path);
    std::vector<std::string> affected{path};
    if (const auto users = index().failing_users.find(path); users != index().failing_users.end())
        append(affected, users->second);
    const auto can_be_spared = [&](const Finding& finding) {
        // The import goes on without it, but damage is a fault wherever it is.
        if (is_unneeded)
            return finding.code != Code::bad_file && finding.code != Code::package_damaged &&
                   !packages_.lost_file(path, base_name(finding.library));
        if (finding.severity != Severity::error) return true;
        return (is_plainly_missing(finding) ? !was_promised(finding, path)
                                            : is_back_end_for_stranger(packages_, *package, finding)) &&
               std::ranges::all_of(affected, [&](const std::string& each) { return is_optional(each, finding); });
    };
    if (!std::ranges::all_of(report.findings, can_be_spared)) return;
    for (Finding& finding : report.findings) {
        finding.inactive = finding.severity == Severity::error;
        finding.severity = Severity::note;
    }
}

}  // namespace libdoctor
