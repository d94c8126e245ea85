#include "judge/installed_software.h"

#include "findings/kinds.h"

namespace libdoctor {
namespace {

/// A distribution splits one build into packages that require each other, and whose versions agree down to its
/// revision.
bool are_of_one_build(const InstalledPackage* one, const InstalledPackage* other) {
    if (one == nullptr || other == nullptr) return false;
    if (one->id() == other->id()) return true;
    return one->is_of_system() && other->is_of_system() && one->id().version == other->id().version &&
           (contains(one->dependencies(1), other) || contains(other->dependencies(1), one));
}

}  // namespace

bool is_conflict_within_package(const Finding& finding, const Context& context, const InstalledPackages& packages) {
    const std::vector<RelatedFile>& sides = finding.related;
    const bool is_of_names = finding.code == Code::symbol_conflict || finding.code == Code::duplicate_library ||
                             finding.cause == Cause::twins;
    if ((!is_of_names && finding.cause != Cause::blas) || sides.size() != 2) return false;
    const InstalledPackage* package = packages.owner_of(sides[0].path);
    // A distribution's BLAS may come in several forms, as ATLAS does. A wheel may bundle two of other makers.
    if (!are_of_one_build(package, packages.owner_of(sides[1].path)) || (!is_of_names && !package->is_of_system()))
        return false;
    const auto was_chosen_by_packager = [&](const RelatedFile& side) {
        const auto object = std::ranges::find(context.process.objects, side.path, &Object::path);
        if (object == context.process.objects.end()) return false;
        const std::string& user =
            object->parent == no_object ? side.path : context.process[object->parent.value()].path;
        return packages.installed_owner_of(user) != nullptr;
    };
    return std::ranges::all_of(sides, was_chosen_by_packager);
}

void excuse_conflict_within_package(Finding& finding, const Context& context, const InstalledPackages& packages) {
    if (!is_conflict_within_package(finding, context, packages)) return;
    finding.severity = Severity::note;
    finding.explanation.emplace_back("One build made both, so they were made to be used together.");
}

bool is_packagers_warning(const Finding& finding, const InstalledPackages& packages) {
    const auto was_installed = [&](const std::string& path) { return packages.installed_owner_of(path) != nullptr; };
    const bool is_untidy = finding.code == Code::underlinked || finding.code == Code::unsafe_search_path ||
                           finding.cause == Cause::hijacked || finding.cause == Cause::twins ||
                           finding.cause == Cause::two_copies ||
                           (finding.code == Code::duplicate_library && finding.symbols.empty());
    return finding.severity == Severity::warning && is_untidy && was_installed(finding.file) &&
           std::ranges::all_of(finding.related, was_installed, &RelatedFile::path);
}

void excuse_packagers_warnings(TargetReport& report, const InstalledPackages& packages) {
    for (Finding& finding : report.findings) {
        if (!is_packagers_warning(finding, packages)) continue;
        finding.severity = Severity::note;
        finding.explanation.emplace_back("It was installed like this, and only its packager could change that.");
    }
    sort_by_severity(report.findings);
}

}  // namespace libdoctor
