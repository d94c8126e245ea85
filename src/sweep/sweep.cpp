#include "sweep/sweep.h"

#include <map>
#include <utility>

#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "judge/installed_software.h"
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
#include "system/module.h"

namespace libdoctor {
namespace {

/// Judges targets in three rounds: each by itself, then the libraries that need the others as hosts, and then the
/// optional parts, which need the verdicts on their packages. Reports go out in order, as soon as they can.
class Sweep {
public:
    Sweep(Session& session, std::vector<Item> items, ShippedFiles shipped, const Listener& listener,
          const std::string& question)
        : session_(session),
          items_(std::move(items)),
          shipped_(std::move(shipped)),
          shared_faults_(*session.sysroot.files(), [this] { return words(); }),
          listener_(listener),
          question_(question),
          relatives_(session.loader, *session.sysroot.files(), session.packages),
          other_systems_(session.loader),
          launchers_(*session.sysroot.files(), session.packages),
          named_loaders_(*session.sysroot.files(), session.loader.store(), items_),
          optional_parts_(relatives_, items_.size()),
          entries_(items_.size()),
          slots_(items_.size()),
          reports_(listener, items_.size()) {}

    void run() {
        constexpr size_t many = 32;
        if (items_.size() >= many) session_.loader.expect_many_processes();

        // Otherwise the first target to ask would read them alone, while the other threads wait.
        for (size_t i = many; i < items_.size(); i *= 2)
            if (const InstalledPackage* owner =
                    session_.packages.owner_of(session_.sysroot.files()->absolute(items_[i].word)))
                owner->database().read_all();
        for_each_item([](const Slot&) { return true; }, [&](size_t i) { take(i, [&] { return first_look(i); }); });
        const CheckedTree& tree = tree_.emplace(std::move(entries_));
        for_each_item([](const Slot& slot) { return slot.without_host != nullptr; },
                      [&](size_t i) {
                          const std::unique_ptr<Target> target = std::move(slots_[i].without_host);
                          take(i, [&] { return second_look(i, *target, session_.examiner.load(*target), tree); });
                      });
        for_each_item([](const Slot& slot) { return slot.maybe_inactive != nullptr; },
                      [&](size_t i) {
                          optional_parts_.mark_if_inactive(*slots_[i].maybe_inactive);
                          reports_.add(i, std::move(*slots_[i].maybe_inactive));
                      });
    }

    /// Throws Error if that is all of them.
    void report_foreign_files() const {
        const auto is_foreign = [](const Slot& slot) { return slot.foreign && !slot.foreign->is_in_app; };
        if (!items_.empty() && std::ranges::all_of(slots_, is_foreign))
            throw Error("all that is there is for another system. Name that system's files with --root");
        for (size_t i = 0; i < items_.size() && listener_.on_not_checked; ++i)
            if (const auto& foreign = slots_[i].foreign) listener_.on_not_checked({items_[i].word, foreign->kind});
    }

private:
    /// What is kept of an item between the rounds. Most have none of it.
    struct Slot {
        std::unique_ptr<Target> without_host;
        size_t objects = 0;  ///< How many came with that library.
        std::unique_ptr<TargetReport> maybe_inactive;
        std::optional<OtherSystems::Foreign> foreign;
    };

    /// Large processes and files go first, since one that came last would leave all other threads waiting.
    void for_each_item(bool (*is_due)(const Slot&), const std::function<void(size_t)>& work) const {
        constexpr uint64_t large = 8U << 20U;
        std::vector<size_t> due;
        for (size_t i = 0; i < slots_.size(); ++i)
            if (is_due(slots_[i])) due.push_back(i);
        std::ranges::stable_sort(due, std::greater(),
                                 [&](size_t i) { return std::pair(slots_[i].objects, items_[i].size >= large); });
        for_each_in_parallel(due.size(), 1, [&](size_t turn) { work(due[turn]); });
    }

    void take(size_t i, const std::function<std::optional<TargetReport>()>& look) {
        const std::string& word = items_[i].word;
        try {
            bool must_wait = false;
            TargetReport report = session_.boundary.judge(word, [&] {
                std::optional<TargetReport> found = look();
                must_wait = !found;
                return std::move(found).value_or(TargetReport());
            });
            if (!must_wait) judge_for_its_user(i, std::move(report));
        } catch (const MissingModule& error) {
            if (!items_[i].from_directory) throw;
            reports_.add(i, {.target = word,
                             .path = session_.sysroot.files()->absolute(word),
                             .verdict = Verdict::unknown,
                             .remarks = {fmt::format("It was not checked: {}.", error.what())}});
        }
    }

    std::vector<std::string> words() const {
        std::vector<std::string> all(items_.size());
        std::ranges::transform(items_, all.begin(), &Item::word);
        return all;
    }

    /// A package that is still in its archive is being checked by whoever built it.
    bool is_in_tree(size_t i) const { return items_[i].from_directory && !session_.sysroot.archive().is_archive(); }

    void judge_for_its_user(size_t i, TargetReport report) {
        if (!is_in_tree(i) || slots_[i].foreign) return reports_.add(i, std::move(report));
        const InstalledPackage* package = session_.packages.owner_of(report.path);
        if (package != nullptr) report.package = package->id();
        if (package != nullptr && !package->was_installed()) package = nullptr;
        if (package != nullptr && items_[i].may_be_foreign())
            slots_[i].foreign = other_systems_.among_linux_files(report, relatives_.files, items_);
        if (const auto& foreign = slots_[i].foreign)
            return reports_.add(i, passed_over({report.target, report.kind, report.path}, *foreign));
        optional_parts_.add(i, report, package);
        if (package != nullptr) excuse_packagers_warnings(report, session_.packages);
        if (package != nullptr && OptionalParts::may_be_inactive(report))
            slots_[i].maybe_inactive = std::make_unique<TargetReport>(std::move(report));
        else
            reports_.add(i, std::move(report));
    }

    /// Nothing for a library that must wait for the other targets to be known.
    std::optional<TargetReport> first_look(size_t i) {
        const Item& item = items_[i];
        if (item.error != Errno::none) return unreadable_item(item, *session_.sysroot.files());
        Target target = session_.resolve(item.word, item.host);
        target.is_in_tree = is_in_tree(i);

        target.shipped = &shipped_;
        if (items_.size() > 1) target.shared_faults = &shared_faults_;

        if (target.kind == TargetKind::script) follow_wrapper(session_.loader, target);
        if (item.may_be_foreign()) slots_[i].foreign = other_systems_.without_loader(target);
        if (const auto& foreign = slots_[i].foreign) return passed_over(target, *foreign);

        if (!target.failure && items_.size() == 1) session_.loader.read_ahead(target.launch);
        Loaded loaded = session_.examiner.load(target);
        if (target.is_in_tree && std::ranges::any_of(loaded.process.requests, is_unmet) && launchers_.apply_to(target))
            loaded = session_.examiner.load(target);
        const Process& process = loaded.process;
        const bool is_started = !process.stages.empty() && target_of(loaded.target.launch, process) != no_object;
        if (items_.size() > 1 && is_started)
            entries_[i] = std::make_unique<CheckedTree::Entry>(loaded.target.launch, process);
        // One file in a host that the user has named is judged exactly as asked.
        const bool is_exact = !session_.settings.host.empty() && !item.from_directory;
        if (target.kind != TargetKind::library || is_exact || (is_started && loads(process)))
            return session_.examiner.judge(loaded, question_).report;
        if (items_.size() == 1) return second_look(i, target, std::move(loaded), {});
        slots_[i].without_host = std::make_unique<Target>(std::move(target));
        slots_[i].objects = process.objects.size();
        return std::nullopt;
    }

    TargetReport second_look(size_t i, const Target& target, Loaded loaded, const CheckedTree& tree) {
        const bool is_from_directory = items_[i].from_directory;
        if (items_[i].may_be_foreign())
            slots_[i].foreign = other_systems_.beside_native_build(target, [&]() -> auto& { return builds_like(i); });
        if (const auto& foreign = slots_[i].foreign) return passed_over(target, *foreign);
        if (std::optional<Target> loader = named_loaders_.as_program(target))
            return session_.examiner.judge(session_.examiner.load(std::move(*loader)), question_).report;
        const Loaded placed = place_library(session_, relatives_, tree, target, std::move(loaded), is_from_directory);
        return session_.examiner.judge(placed, question_).report;
    }

    const std::vector<std::string>& builds_like(size_t i) const {
        const auto& by_choice = by_choice_.get([&] {
            std::map<std::string, std::vector<std::string>> words;
            for (const Item& item : items_) words[OtherSystems::choice_of(item.word)].push_back(item.word);
            return words;
        });
        return by_choice.at(OtherSystems::choice_of(items_[i].word));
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
    const SharedFaults shared_faults_;
    const Listener& listener_;
    const std::string& question_;
    const PackageFiles relatives_;
    const OtherSystems other_systems_;
    const Launchers launchers_;
    const NamedLoaders named_loaders_;
    OptionalParts optional_parts_;
    Lazy<std::map<std::string, std::vector<std::string>>> by_choice_;

    // By item, so that the result does not depend on which thread comes first.
    std::vector<std::unique_ptr<CheckedTree::Entry>> entries_;
    std::vector<Slot> slots_;
    ReportQueue reports_;
    std::optional<CheckedTree> tree_;
};

}  // namespace

void sweep(Session& session, Inventory inventory, const Listener& listener, const std::string& question) {
    Sweep all(session, std::move(inventory.items), std::move(inventory.shipped), listener, question);
    all.run();
    all.report_foreign_files();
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
