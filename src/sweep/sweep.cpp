#include "sweep/sweep.h"

#include <map>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "diagnose/core/rule.h"
#include "diagnose/core/unresolved.h"
#include "judge/shared_faults.h"
#include "judge/wrapper.h"
#include "libdoctor/check.h"
#include "support/parallel.h"
#include "sweep/hosts/launchers.h"
#include "sweep/hosts/placing.h"
#include "sweep/inventory.h"
#include "sweep/named_loaders.h"
#include "sweep/optional_parts.h"
#include "sweep/other_systems.h"
#include "sweep/report_queue.h"
#include "sweep/variants.h"

namespace libdoctor {
namespace {

/// Judges each target, and then the failures that depend on how the others did: variants and optional parts. Reports go
/// out in order, as soon as they can.
class Sweep {
public:
    Sweep(Session& session, std::vector<Item> items, ShippedFiles shipped, const Listener& listener,
          const std::string& question)
        : session_(session),
          items_(std::move(items)),
          shipped_(std::move(shipped)),
          listener_(listener),
          question_(question),
          plugins_{session, {*session.sysroot.files(), session.loader.store(), words()}},
          shared_faults_([this](const FileId& file) { return plugins_.suppliers.is_target(file); }),
          other_systems_(session.loader),
          launchers_(*session.sysroot.files(), session.packages),
          named_loaders_(*session.sysroot.files(), session.loader.store(), items_),
          variants_(other_systems_, *session.sysroot.files(), items_.size()),
          optional_parts_(session.packages, plugins_.imports, items_.size()),
          slots_(items_.size()),
          reports_(listener, items_.size()) {}

    void run() {
        constexpr size_t many = 32;
        constexpr uint64_t large = 8U << 20U;
        if (items_.size() >= many) session_.loader.expect_many_processes();
        // Otherwise the first target to ask would read them alone, while the other threads wait.
        for (size_t i = many; i < items_.size(); i *= 2)
            if (const InstalledPackage* owner =
                    session_.packages.owner_of(session_.sysroot.files()->absolute(items_[i].word)))
                owner->database().read_all();

        // A large file that came last would leave all other threads waiting.
        std::vector<size_t> order(items_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_partition(order, [&](size_t i) { return items_[i].size >= large; });
        for_each_in_parallel(order.size(), 1, [&](size_t turn) { take(order[turn]); });
        std::erase_if(order, [&](size_t i) { return !slots_[i].failure; });
        for_each_in_parallel(order.size(), 1, [&](size_t turn) { settle_failure(order[turn]); });
    }

    /// Throws Error if that is all of them.
    void report_foreign_files(const std::function<bool()>& has_damaged_package) const {
        const auto is_foreign = [](const Slot& slot) { return slot.foreign && !slot.foreign->is_in_app; };
        if (!items_.empty() && std::ranges::all_of(slots_, is_foreign) &&
            !(has_damaged_package && has_damaged_package()))
            throw Error("all of these files are for another system. Name that system's files with --root");
        for (size_t i = 0; i < items_.size() && listener_.on_not_checked; ++i)
            if (const auto& foreign = slots_[i].foreign) listener_.on_not_checked({items_[i].word, foreign->kind});
    }

private:
    struct Slot {
        std::unique_ptr<TargetReport> failure;  ///< It waits for the other targets.
        std::optional<OtherSystems::Foreign> foreign;
    };

    void take(size_t i) {
        TargetReport report = session_.boundary.judge(items_[i].word, [&] { return judge(i); });
        if (!items_[i].from_directory || slots_[i].foreign) return reports_.add(i, std::move(report));
        variants_.add(i, report);
        if (is_in_tree(i)) {
            const InstalledPackage* package = session_.packages.owner_of(report.path);
            if (package != nullptr) report.package = package->id();
            optional_parts_.add(i, report, package != nullptr && package->was_installed() ? package : nullptr,
                                items_[i].need);
        }
        if (report.verdict == Verdict::fails)
            slots_[i].failure = std::make_unique<TargetReport>(std::move(report));
        else
            reports_.add(i, std::move(report));
    }

    void settle_failure(size_t i) {
        TargetReport& report = *slots_[i].failure;
        const FileTree& files = *session_.sysroot.files();
        std::optional<OtherSystems::Foreign>& foreign = slots_[i].foreign;
        const bool is_damaged = std::ranges::any_of(report.findings, [](const Finding& each) {
            return each.code == Code::bad_file && each.cause != Cause::wrong_architecture;
        });
        if (const std::string better = items_[i].may_be_foreign() && !is_damaged ? variants_.better_build(i) : "";
            !better.empty())
            foreign = {.remark =
                           fmt::format("It is a build for another system or host, and {} is the one for this one.",
                                       relative_path(directory_of(report.path), better))};
        else if (items_[i].may_be_foreign() && is_in_tree(i) &&
                 session_.packages.installed_owner_of(report.path) != nullptr)
            foreign = other_systems_.among_linux_files(report, files, items_);
        if (!foreign && is_in_tree(i)) optional_parts_.mark_if_inactive(i, report);
        reports_.add(i, foreign ? passed_over({report.target, report.kind, report.path}, *foreign) : std::move(report));
    }

    std::vector<std::string> words() const {
        std::vector<std::string> all(items_.size());
        std::ranges::transform(items_, all.begin(), &Item::word);
        return all;
    }

    /// A package that is still in its archive is being checked by whoever built it.
    bool is_in_tree(size_t i) const { return items_[i].from_directory && !session_.sysroot.archive().is_archive(); }

    TargetReport judge(size_t i) {
        const Item& item = items_[i];
        if (item.error != Errno::none) return unreadable_item(item, *session_.sysroot.files());
        Target target = session_.resolve(item.word, item.host);
        target.is_in_tree = is_in_tree(i);

        target.shipped = &shipped_;
        const bool is_of_unix = on_unix.has(target.launch.platform());
        if (items_.size() > 1 && is_of_unix) target.shared_faults = &shared_faults_;

        if (target.kind == TargetKind::script) follow_wrapper(session_.loader, target);
        if (item.may_be_foreign()) slots_[i].foreign = other_systems_.without_loader(target);
        if (const auto& foreign = slots_[i].foreign) return passed_over(target, *foreign);

        if (!target.failure && items_.size() == 1) session_.loader.read_ahead(target.launch);
        Loaded loaded = session_.examiner.load(target);
        if (!is_of_unix) return session_.examiner.judge(loaded, question_).report;
        if (target.is_in_tree && std::ranges::any_of(loaded.process.requests, is_unmet) && launchers_.apply_to(target))
            loaded = session_.examiner.load(target);
        const Process& process = loaded.process;
        const bool is_started = !process.stages.empty() && target_of(loaded.target.launch, process) != no_object;
        // One file in a host that the user has named is judged exactly as asked.
        const bool is_exact = !session_.settings.host.empty() && !item.from_directory;
        if (target.kind != TargetKind::library || is_exact || (is_started && loads(process)))
            return session_.examiner.judge(loaded, question_).report;
        if (std::optional<Target> loader = named_loaders_.as_program(target))
            return session_.examiner.judge(session_.examiner.load(std::move(*loader)), question_).report;
        return session_.examiner
            .judge(place_library(plugins_, target, std::move(loaded), item.from_directory), question_)
            .report;
    }

    static TargetReport passed_over(const Target& target, const OtherSystems::Foreign& foreign) {
        return {.target = target.word,
                .path = target.path,
                .kind = target.kind,
                .verdict = Verdict::unknown,
                .remarks = {foreign.remark}};
    }

    Session& session_;
    std::vector<Item> items_;
    const ShippedFiles shipped_;
    const Listener& listener_;
    const std::string& question_;
    const PluginSurroundings plugins_;
    const SharedFaults shared_faults_;
    const OtherSystems other_systems_;
    const Launchers launchers_;
    const NamedLoaders named_loaders_;
    Variants variants_;
    OptionalParts optional_parts_;
    std::vector<Slot> slots_;  ///< By item, so that the result does not depend on which thread comes first.
    ReportQueue reports_;
};

}  // namespace

void sweep(Session& session, Inventory inventory, const Listener& listener, const std::string& question) {
    Sweep all(session, std::move(inventory.items), std::move(inventory.shipped), listener, question);
    all.run();
    all.report_foreign_files(inventory.has_damaged_package);
    session.examiner.require_limits_without_typos();
    if (listener.on_not_checked) std::ranges::for_each(inventory.not_checked, listener.on_not_checked);
}

bool is_inactive_part(Session& session, const std::string& path) {
    const FileTree& files = *session.sysroot.files();
    const InstalledPackage* package = session.packages.installed_owner_of(path);
    if (package == nullptr) return false;
    std::vector<Item> items;
    for (const std::string& file : package->contents().files)
        if (is_library_name(file) && look_at(files, session.loader.store(), file).is_to_be_judged)
            items.push_back({file, true});
    if (std::ranges::none_of(items, [&](const Item& item) { return files.is_same_file(item.word, path); }))
        return false;
    bool is_inactive = false;
    const auto take = [&](const TargetReport& report) {
        if (files.is_same_file(report.path, path))
            is_inactive = std::ranges::any_of(report.findings, &Finding::inactive);
    };
    Sweep(session, std::move(items), {}, {take}, {}).run();
    return is_inactive;
}

}  // namespace libdoctor
