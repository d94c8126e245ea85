// What is on the disk is not what the package manager put there.
#include <fmt/format.h>

#include "diagnose/advice/rules.h"
#include "environment/packages/recreation.h"
#include "knowledge/libraries.h"
#include "support/escape.h"

namespace libdoctor {
namespace {

std::string reinstall_summary(const InstalledPackage& package) { return fmt::format("Reinstall {}", package.title()); }

ManagerCommand removal_of_pips(const CommandSite& site, const InstalledPackage& condas, const InstalledPackage& pips) {
    const ManagerCommand reinstall = commands_for(condas, site)->reinstall();
    return {commands_for(pips, site)->uninstall().line.then(reinstall.line), reinstall.note};
}

/// Returns whether it is so.
bool blame_double_install(AdviceCase& advice, const InstalledPackage& condas) {
    const auto [pips, path] = pip_package_over(advice.context.packages, condas);
    if (pips == nullptr) return false;
    const Finding twice = installed_twice(advice.context.command_site(), condas, *pips, path);
    advice.lead(twice.headline, twice.message);
    advice.offer(twice.fixes[0]);
    return true;
}

/// Returns whether a package has lost this file to another, or to a stranger.
bool blame_overwritten(AdviceCase& advice, const std::string& path, bool is_provider) {
    const Context& context = advice.context;
    const std::string real = context.files().resolved(path);
    const InstalledPackage* victim = nullptr;
    const InstalledPackage* writer = nullptr;
    for (const InstalledPackage* owner : context.packages.owners_of(real))
        (owner->integrity_of(real, true) == Integrity::changed ? victim : writer) = owner;
    if (const InstalledPackage* owner = context.packages.installed_owner_of(real);
        owner != nullptr && owner->is_of_system() && is_provider)
        victim = owner->integrity_of(real) == Integrity::changed ? owner : nullptr;
    // A file that lacks something and has changed its size may merely have been stripped.
    if (victim == nullptr || (writer == nullptr && !is_provider)) return false;
    if (blame_double_install(advice, *victim)) return true;

    advice.lead(writer == nullptr ? fmt::format("a file of {} was replaced", victim->id().name)
                                  : fmt::format("{} has overwritten {}", writer->id().name, victim->id().name),
                writer == nullptr ? fmt::format("{} is not the file that {} installed", real, victim->title())
                                  : fmt::format("{} and {} both install {}, and the one there is {}'s", victim->title(),
                                                writer->title(), real, writer->id().name));
    Fix* fix = advice.offer(reinstall_summary(*victim), advice.commands(*victim)->restore(real));
    if (fix != nullptr && writer != nullptr)
        fix->details.push_back(
            fmt::format("That overwrites {} in turn, so keep only one of the two.", writer->id().name));
    return true;
}

}  // namespace

std::pair<const InstalledPackage*, std::string> pip_package_over(const InstalledPackages& packages,
                                                                 const InstalledPackage& condas) {
    if (condas.id().manager != "conda") return {};
    for (const std::string& path : condas.contents().files) {
        if (!path.ends_with("/__init__.py") || base_name(directory_of(directory_of(path))) != "site-packages") continue;
        // conda's own copy of pip's record may name pip as the installer.
        for (const InstalledPackage* owner : packages.owners_of(path))
            if (owner->id().manager == "pip" &&
                std::ranges::none_of(condas.contents().files, [&](const std::string& own) {
                    return has_part(own, fmt::format("/{}-{}.dist-info/", owner->id().name, owner->id().version));
                }))
                return {owner, path};
    }
    return {};
}

Finding installed_twice(const CommandSite& site, const InstalledPackage& condas, const InstalledPackage& pips,
                        const std::string& path) {
    return {.code = Code::package_damaged,
            .cause = Cause::overwritten,
            .severity = Severity::note,
            .file = path,
            .message = fmt::format("pip has installed {} over conda's {}, so their files may be mixed", pips.title(),
                                   condas.title()),
            .fixes = {install_fix("Remove pip's copy, and reinstall conda's", removal_of_pips(site, condas, pips))},
            .headline = fmt::format("pip and conda both installed {}", pips.id().name)};
}

Finding lost_files(const CommandSite& site, const InstalledPackage& package, const std::vector<std::string>& paths) {
    return {.code = Code::package_damaged,
            .cause = Cause::missing_file,
            .file = paths[0],
            .message = fmt::format("The {} package {} installed {}, which {} gone", package.id().manager_name(),
                                   package.title(), listed(paths), paths.size() == 1 ? "is" : "are"),
            .fixes = {install_fix(reinstall_summary(package), commands_for(package, site)->reinstall())},
            .package = package.id(),
            .headline = fmt::format("{} is missing a file", package.title())};
}

Finding changed_file(const CommandSite& site, const InstalledPackage& package, const std::string& path,
                     std::string_view fault) {
    return {.code = Code::package_damaged,
            .cause = Cause::overwritten,
            .file = path,
            .message = fmt::format("{}, a file of the {} package {}, {}", base_name(path), package.id().manager_name(),
                                   package.title(), fault),
            .fixes = {install_fix(reinstall_summary(package), commands_for(package, site)->restore(path))},
            .package = package.id(),
            .headline = package.title() + " is damaged"};
}

Finding missing_package(const CommandSite& site, const InstalledPackage& user, const Requirement& requirement) {
    return {.code = Code::package_damaged,
            .cause = Cause::missing_package,
            .file = user.record_path().empty() ? user.id().name : user.record_path(),
            .library = requirement.names[0],
            .message = fmt::format("{} requires {}, which is not installed", user.title(), requirement.names[0]),
            .fixes = {install_fix("Install what it requires",
                                  commands_for(user, site)->satisfy(user.unmet_requirements()))},
            .package = user.id(),
            .headline = requirement.names[0] + " is not installed"};
}

Finding moved_environment(const CommandSite& site, const InstalledPackages& packages, const Move& move) {
    Finding finding{.code = Code::package_damaged,
                    .cause = Cause::moved,
                    .file = move.script,
                    .message = fmt::format("{} was made at {}, and its scripts and settings still point there",
                                           move.prefix, move.former_prefix),
                    .headline = "the environment was moved"};
    if (is_environment(packages.files(), move.prefix))
        finding.fixes = {install_fix("Recreate it with the same packages. The old one is kept beside it",
                                     recreate_environment(site, packages, move.prefix))};
    finding.fixes.push_back({FixKind::command, "For now, start a script with the interpreter beside it",
                             shell_path(move.interpreter) + " " + shell_path(move.script)});
    return finding;
}

void blame_moved_environment(AdviceCase& advice) {
    const FileTree& files = advice.context.files();
    const Finding& finding = advice.finding();
    std::optional<Move> move = finding.cause == Cause::script ? move_shown_by(files, finding.file) : std::nullopt;
    if (const std::string prefix = environment_of(files, finding.file);
        finding.code == Code::library_not_found && !prefix.empty()) {
        move = advice.context.packages.move_of_environment(prefix);
        const auto leads_there = [&](const Request& request) {
            return request.name == finding.library &&
                   std::ranges::any_of(request.attempts, [&](const Attempt& attempt) {
                       return is_within(normalize(attempt.path), move->former_prefix);
                   });
        };
        if (move && std::ranges::none_of(advice.context.process.requests, leads_there)) return;
    }
    if (!move) return;
    Finding moved = moved_environment(advice.context.command_site(), advice.context.packages, *move);
    advice.lead(moved.headline, moved.message);
    if (finding.cause == Cause::script) {
        advice.draft.proposals.clear();
        advice.draft.finding.related = {{move->interpreter, Role::candidate}};
    } else {
        moved.fixes.pop_back();
    }
    for (const Fix& fix : moved.fixes) advice.offer(fix);
    moved.severity = Severity::note;
    moved.fixes.clear();
    if (advice.shared.notes.empty()) advice.shared.notes.push_back({std::move(moved)});
}

// The loader may also have taken the system's copy in place of the lost one, and found that too old.
void blame_lost_file(AdviceCase& advice) {
    const Context& context = advice.context;
    const Finding& finding = advice.finding();
    if (finding.code != Code::library_not_found && !is_mismatch(finding)) return;
    const bool has_library = !finding.library.empty() || finding.related.empty();
    const std::string name(base_name(has_library ? finding.library : finding.related[0].path));
    const bool is_64_bit = context.runtime().architecture.wide;
    std::optional<ListedFile> lost = context.packages.lost_file(finding.file, name, is_64_bit);
    // A program that the user built may take its libraries from an environment.
    for (const Request& request : context.process.requests)
        for (const Attempt& attempt : request.attempts)
            if (!lost && request.name == name && !environment_of(context.files(), attempt.path).empty())
                lost = context.packages.lost_file(attempt.path, name, is_64_bit);
    if (!lost || (finding.code != Code::library_not_found && lost->package->is_of_system()) ||
        blame_double_install(advice, *lost->package))
        return;

    Finding damage = lost_files(context.command_site(), *lost->package, {*lost->path});
    const bool is_of_other = advice.user != nullptr && advice.user != lost->package;
    advice.lead(damage.headline,
                damage.message + (is_of_other ? fmt::format(", and {} needs it", advice.user->title()) : ""));
    advice.draft.proposals.clear();
    advice.draft.finding.searched.clear();
    advice.draft.finding.shared_cause = lost->package->title();
    advice.offer(damage.fixes[0]);
    damage.fixes.clear();
    damage.severity = Severity::note;
    advice.shared.notes.push_back({std::move(damage)});
}

// Whatever the file has turned into, its package has the right one.
void blame_spoiled_file(AdviceCase& advice) {
    const Finding& finding = advice.finding();
    const bool is_passed_over = finding.code == Code::library_not_found && finding.cause == Cause::wrong_architecture &&
                                !finding.related.empty();
    if ((finding.code != Code::bad_file && !is_passed_over) || finding.cause == Cause::permission ||
        finding.cause == Cause::unreadable)
        return;
    const std::string path = is_passed_over ? finding.related[0].path : finding.file;
    const InstalledPackage* owner = advice.context.packages.installed_owner_of(path);
    const Integrity integrity = owner == nullptr ? Integrity::intact : owner->integrity_of(path);
    // Without a checksum, a sound file for another system may be just what the package has.
    const bool is_sound = finding.cause == Cause::wrong_architecture || finding.cause == Cause::linker_script;
    if (integrity == Integrity::intact || (integrity == Integrity::unknown && is_sound && owner->id().manager != "npm"))
        return;
    const Finding damage =
        changed_file(advice.context.command_site(), *owner, advice.context.files().resolved(path), "is damaged");
    advice.lead(damage.headline, damage.message);
    advice.draft.proposals.clear();
    advice.offer(damage.fixes[0]);
}

void blame_overwriting(AdviceCase& advice) {
    const Context& context = advice.context;
    Finding& finding = advice.draft.finding;
    if (finding.code != Code::version_not_found && finding.code != Code::undefined_symbol) return;
    // Any library that the file links to may be the one that had the symbols.
    std::vector<std::string> libraries;
    if (!finding.related.empty() && finding.cause != Cause::missing_link && finding.related[0].role != Role::host)
        libraries = {finding.related[0].path};
    for (ObjectId id = 0; id < context.process.objects.size(); ++id)
        for (const ObjectId library : context.process[id].path == finding.file
                                          ? direct_dependencies(context.process, id)
                                          : std::vector<ObjectId>())
            if (!is_part_of_libc(context.process[library].name)) libraries.push_back(context.process[library].path);
    const auto was_overwritten = [&](const std::string& path) { return blame_overwritten(advice, path, true); };
    if (std::ranges::none_of(libraries, was_overwritten) && !blame_overwritten(advice, finding.file, false)) return;
    finding.symptom = std::exchange(finding.code, Code::package_damaged);
    finding.cause = Cause::overwritten;
}

}  // namespace libdoctor
