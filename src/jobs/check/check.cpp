#include "jobs/check/check.h"

#include <set>

#include "findings/kinds.h"
#include "jobs/check/imports.h"
#include "jobs/check/package_health.h"
#include "jobs/check/scripts.h"
#include "jobs/check/unknown_words.h"
#include "jobs/install/archives.h"
#include "judge/exclusions.h"
#include "libdoctor/error.h"
#include "sweep/sweep.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

std::vector<std::string> destdirs_of(const Settings& settings) {
    for (const std::string& directory : settings.destdirs)
        if (!open_disk()->is_directory(directory)) throw Error("the DESTDIR " + directory + " is not a directory");
    return settings.destdirs;
}

bool must_be_installed(const Session& session, const std::string& word) {
    return !is_excluded_target(session.settings, *open_disk(), word) && is_not_installed(word, session.sysroot);
}

bool may_name_package(const Session& session, const std::string& word) {
    return !word.empty() && (!has_slash(word) || word.starts_with('@')) && !is_library_name(word) &&
           !session.sysroot.files()->link_status(word);
}

bool names_library_or_program(Session& session, const std::string& word) {
    if (has_slash(word)) return false;
    const Target target = session.resolve(word);
    if (!target.path.empty()) return target.kind != TargetKind::script;
    const Process process = session.loader.load(target.launch, {.only_finds_files = true});
    return !process.stages.empty() && !target.failure && process.last_open().object != no_object;
}

/// A package's own command may import more than the package does. Only what fails there is reported.
void check_own_command(Session& session, const std::string& word, const std::vector<ImportPlan>& plans,
                       const Listener& listener) {
    const std::string path = session.resolve(word).path;
    std::optional<ImportPlan> plan = path.empty() ? std::nullopt : plan_script(session, path);
    if (!plan) return;
    for (const ImportPlan& done : plans) {
        for (const auto& [part, need] : done.parts)
            if (need >= Need::conditional) plan->parts.erase(part);
    }
    plan->packages.clear();
    check_import(session, path, *plan, {[&](TargetReport report) {
                     if (is_loud(report) && plan->parts.contains(report.target)) listener.on_target(std::move(report));
                 }});
}

/// For a package's name or a script. Returns whether that settles the word.
bool check_as_import(Session& session, const std::string& word, const Listener& listener) {
    const std::vector<ImportPlan> plans =
        may_name_package(session, word) ? plan_imports(session, word) : std::vector<ImportPlan>();
    for (const ImportPlan& plan : plans) check_import(session, word, plan, listener);
    if (!plans.empty() && !names_library_or_program(session, word)) {
        if (!has_slash(word)) check_own_command(session, word, plans, listener);
        return true;
    }
    if (plans.empty() && names_nothing(session, word)) {
        listener.on_target(unknown_word(session, word));
        return true;
    }
    const std::optional<ImportPlan> plan =
        is_excluded_target(session.settings, *open_disk(), word) ? std::nullopt : plan_script(session, word);
    if (plan) check_import(session, word, *plan, listener);
    return plan.has_value();
}

/// A package may ship an empty file under a library's name.
bool is_hollow_on_purpose(Session& session, const Item& item) {
    constexpr uint64_t largest_pointer = 1024;
    if (!item.from_directory || item.size > largest_pointer) return false;
    const std::string path = session.sysroot.files()->absolute(item.word);
    const InstalledPackage* owner = session.packages.owner_of(path);
    return owner != nullptr && !format_of(session.sysroot.files()->read_start(path, 8).or_empty()) &&
           owner->integrity_of(path) == Integrity::intact;
}

ShippedFiles shipped_files_of(const std::vector<std::string>& words, const Sysroot& sysroot) {
    ShippedFiles shipped;
    for (const std::string& word : words)
        if (const auto path = sysroot.inside(word)) shipped.paths.push_back(sysroot.files()->resolved(*path));
    std::ranges::sort(shipped.paths);
    return shipped;
}

}  // namespace

bool names_nothing(Session& session, const std::string& word) {
    return may_name_package(session, word) && !has_slash(word) && !open_disk()->link_status(word) &&
           session.resolve(word).path.empty() && !names_library_or_program(session, word) &&
           plan_imports(session, word).empty();
}

void check(const std::vector<std::string>& targets, Session& session, const Listener& listener, Emptiness emptiness) {
    bool has_judged = false;
    std::vector<NotChecked> not_checked;
    std::set<std::string> damaged;
    std::set<std::string> appimages;
    const Listener counting{
        [&](TargetReport report) {
            has_judged = true;
            // A file that was replaced may load, but it is not "ok".
            if (!report.findings.empty() && report.findings[0].code == Code::package_damaged &&
                report.verdict == Verdict::fails)
                damaged.insert(report.path);
            else if (!damaged.empty() && report.verdict != Verdict::fails &&
                     damaged.contains(session.sysroot.files()->resolved(report.path)))
                return;
            if (report.verdict == Verdict::loads && appimages.contains(report.target))
                report.remarks.emplace_back("That is only the AppImage's launcher, and not its contents.");
            listener.on_target(std::move(report));
        },
        listener.on_progress, [&](NotChecked file) { not_checked.push_back(std::move(file)); }};

    // Imports come first, and then what has to be installed. All other targets are one tree.
    std::vector<std::string> others;
    std::vector<std::string> packages = destdirs_of(session.settings);
    std::set<FileId> archives;
    for (const std::string& name : session.settings.imports) check_import(session, name, counting);
    for (const std::string& word : targets) {
        if (check_as_import(session, word, counting)) continue;
        if (must_be_installed(session, word)) {
            packages.push_back(word);
            archives.insert(open_disk()->status(word).or_empty().id);
            if (names_an_appimage(word)) others.push_back(*appimages.insert(word).first);
        } else {
            others.push_back(word);
        }
    }
    sweep_packages(packages, session, counting);

    Inventory inventory = take_inventory(others, session.sysroot, session.loader.store(), session.settings);
    inventory.shipped = shipped_files_of(others, session.sysroot);
    std::erase_if(inventory.not_checked, [&](const NotChecked& file) {
        return file.kind == NotCheckedKind::archive &&
               archives.contains(session.sysroot.files()->status(file.path).or_empty().id);
    });
    std::erase_if(inventory.items, [&](const Item& item) { return is_hollow_on_purpose(session, item); });
    // A damaged package is the cause of whatever follows, so it comes first.
    for (const std::string& word : others)
        if (const auto directory = session.sysroot.inside(word);
            directory && session.sysroot.files()->is_directory(*directory))
            std::ranges::for_each(directory_faults(session, *directory, inventory), counting.on_target);
    inventory.has_damaged_package = [&] { return !damaged.empty(); };
    sweep(session, std::move(inventory), counting);

    std::vector<std::string> named = session.settings.destdirs;
    append(named, targets);
    if (!has_judged && !named.empty() && emptiness == Emptiness::is_error)
        throw Error(nothing_to_check(named.size() == 1 ? named[0] : "each target", not_checked));
    if (listener.on_not_checked) std::ranges::for_each(not_checked, listener.on_not_checked);
}

}  // namespace libdoctor
