#include "judge/severity.h"

#include <algorithm>

#include "diagnose/hosts/roles.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// A distribution splits one build into packages that require each other, and whose versions agree.
bool are_of_one_system_build(const InstalledPackage* one, const InstalledPackage* other) {
    if (one == nullptr || other == nullptr || !one->is_of_system() || !other->is_of_system()) return false;
    return one == other || (one->id().version == other->id().version &&
                            (contains(one->dependencies(1), other) || contains(other->dependencies(1), one)));
}

bool is_conflict_of_names(const Finding& finding) {
    return finding.code == Code::symbol_conflict || finding.code == Code::duplicate_library ||
           finding.cause == Cause::twins;
}

/// Rival runtimes go wrong whoever chose them. But a distribution's BLAS may come in several forms, as ATLAS does.
bool was_chosen_by_packagers(const Finding& finding, const Context& context) {
    const InstalledPackages& packages = context.packages;
    const std::vector<RelatedFile>& sides = finding.related;
    if (sides.size() != 2 || finding.cause == Cause::size_mismatch) return false;
    if (!is_conflict_of_names(finding) &&
        (finding.cause != Cause::blas ||
         !are_of_one_system_build(packages.owner_of(sides[0].path), packages.owner_of(sides[1].path))))
        return false;
    return std::ranges::all_of(sides, [&](const RelatedFile& side) {
        const auto object = std::ranges::find(context.process.objects, side.path, &Object::path);
        if (object == context.process.objects.end() || packages.installed_owner_of(side.path) == nullptr) return false;
        return object->parent == no_object ||
               packages.installed_owner_of(context.process[object->parent.value()].path) != nullptr;
    });
}

bool is_packagers_untidiness(const Finding& finding, const Context& context, const std::string& target) {
    const auto was_installed = [&](const std::string& path) {
        return context.packages.installed_owner_of(path) != nullptr;
    };
    return (finding.code == Code::underlinked || finding.code == Code::unsafe_search_path) && was_installed(target) &&
           was_installed(finding.file) && std::ranges::all_of(finding.related, was_installed, &RelatedFile::path);
}

/// A program beside the target opens one side by name, and so decides which comes first.
bool is_order_guessed(const Finding& finding, const Context& context, const std::string& target) {
    if (!is_conflict_of_names(finding) || !context.launch.program.empty() || lies_in_library_directory(target))
        return false;
    const std::string folder = directory_of(target);
    return std::ranges::any_of(context.files().list(folder).or_empty(), [&](const DirectoryEntry& entry) {
        const FilePointer file =
            is_library_name(entry.name)
                ? nullptr
                : context.loader.store().peek(context.files(), join_path(folder, entry.name)).or_empty();
        const Binary* program = file ? file->any_binary() : nullptr;
        return program != nullptr && program->is_program() && opens_libraries(*program) &&
               std::ranges::any_of(finding.related, [&](const RelatedFile& side) {
                   return directory_of(side.path) == folder &&
                          !contains(program->needed_names(), base_name(side.path)) &&
                          mentions(*program, base_name(side.path));
               });
    });
}

}  // namespace

std::string_view reason_for_note(const Finding& finding, const Context& context, bool is_in_tree) {
    if (finding.severity != Severity::warning || context.target() == no_object) return {};
    const std::string& target = context.process[context.target().value()].path;
    if (was_chosen_by_packagers(finding, context)) return "The installed packages were built to be used this way.";
    if (!is_in_tree) return {};
    if (is_packagers_untidiness(finding, context, target))
        return "It was installed like this, and only its maintainer can change that.";
    if (finding.code == Code::stub_library && finding.file == target && base_name(directory_of(target)) == "stubs")
        return "It is in a folder of stubs, which is meant for the linker.";
    if (is_order_guessed(finding, context, target))
        return "A program beside it opens these libraries itself, so their real order may differ.";
    return {};
}

}  // namespace libdoctor
