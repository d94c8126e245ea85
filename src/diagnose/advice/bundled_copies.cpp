// A program was shipped with a copy of a library, which does not fit the system's other libraries.
#include <fmt/format.h>

#include "diagnose/advice/rules.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/fixes/build_tools.h"
#include "environment/prefixes.h"
#include "knowledge/libraries.h"
#include "support/escape.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

bool is_of_system(const Context& context, const std::string& path) {
    const InstalledPackage* owner = context.packages.owner_of(path);
    return owner != nullptr && owner->is_of_system();
}

/// The folder of a program that was unpacked as a whole. Empty if it was installed or built here.
std::string bundle_of_program(const Context& context) {
    const FileTree& files = context.files();
    const std::string program = files.resolved(context.process[main_program].path);
    if (context.process[main_program].path.empty() || context.packages.owner_of(program) != nullptr ||
        !environment_of(files, program).empty() || is_in_build_tree(context, program))
        return {};
    const std::string folder = directory_of(program);
    const std::string top = base_name(folder) == "bin" ? directory_of(folder) : folder;
    return matches_any(top, "/ /usr /usr/local /opt") || top == context.variable("HOME") ? "" : top;
}

Change hiding(const std::string& path) {
    return [path](Launch& launch) {
        const auto changed = std::make_shared<LayeredTree>(launch.files);
        changed->remove(path);
        launch.files = changed;
    };
}

/// The system's library that takes the place of a bundled one, if all then loads.
std::string substitute_for(const Context& context, const Object& copy, const std::string& path) {
    Launch launch = context.launch;
    hiding(path)(launch);
    const std::string name(copy.true_name());
    // In a package, the copy is also a target of its own.
    for (Open& open : launch.opens)
        if (context.files().tidy(open.library) == path) open.library = name;
    const Process without = context.loader.load(launch);
    const auto other = std::ranges::find(without.objects, name, &Object::name);
    return loads(without) && other != without.objects.end() && is_of_system(context, other->path) ? other->path : "";
}

}  // namespace

void blame_bundled_copy(AdviceCase& advice) {
    const Context& context = advice.context;
    const Finding& finding = advice.finding();
    if (!is_mismatch(finding) || finding.related.empty()) return;
    // A clash between two of the bundle's own files is its author's to fix.
    const bool is_needed_by_system = is_of_system(context, finding.file);
    if (is_needed_by_system == is_of_system(context, finding.related[0].path)) return;
    const std::string path = context.files().tidy(is_needed_by_system ? finding.related[0].path : finding.file);
    const bool is_packed = context.archive.holds(path);
    const std::string bundle = context.archive.is_archive() ? "" : bundle_of_program(context);
    if (!is_packed && (bundle.empty() || !is_within(context.files().resolved(path), bundle))) return;
    const auto copy = std::ranges::find_if(context.process.objects, [&](const Object& object) {
        return !object.path.empty() && context.files().tidy(object.path) == path;
    });
    const std::string substitute = copy == context.process.objects.end() ? "" : substitute_for(context, *copy, path);
    if (substitute.empty() || is_system_runtime(base_name(path))) return;

    advice.lead(fmt::format("its own copy of {} does not fit this system", base_name(path)),
                fmt::format("It was shipped with {}, which does not work with this system's other libraries",
                            context.shown(path)));
    if (is_packed) {
        Fix& fix = advice.offer({FixKind::command, fmt::format("Leave {} out of the package, so that {} is used",
                                                               context.shown(path), substitute)});
        if (has_part(lowercase(path), ".appimage!"))
            fix.details = {
                "To do that yourself, start the AppImage with --appimage-extract, delete that file in "
                "squashfs-root, and run squashfs-root/AppRun."};
        return;
    }
    advice.offer({FixKind::command, fmt::format("Rename that copy, so that {} is used", substitute),
                  fmt::format("mv -n {} {}", shell_path(path), shell_path(path + ".disabled"))});
    Proposal& proposal = advice.draft.proposals.front();
    proposal.change = hiding(path);
    proposal.path = proposal.replaces = path;
}

}  // namespace libdoctor
