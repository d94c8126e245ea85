#pragma once

#include <set>

#include "diagnose/core/draft.h"
#include "diagnose/core/gpu_machine.h"
#include "diagnose/core/shipped_files.h"
#include "diagnose/hazards/hazard_memo.h"
#include "diagnose/nearby/nearby_files.h"
#include "diagnose/policy/version_limits.h"
#include "environment/packages/installed_packages.h"
#include "findings/identity.h"
#include "judge/target.h"

namespace libdoctor {

struct Examination {
    TargetReport report;
    std::vector<Repair> repairs;  ///< For its errors.
};

/// A target as the model has loaded it, before any judgement.
struct Loaded {
    Target target;
    Process process;
    const HostKind* plugin_of = nullptr;
};

struct ExaminerOptions {
    /// Leaves out what short text would not show: the needs and build id of each object, and the fixes of notes.
    bool is_brief = false;
    /// Is shown each target that could be read, as it is judged. It is called from several threads.
    std::function<void(const Context&)> observer;
};

/// Loads and judges targets. What it reads for one serves the next. Safe from several threads.
class Examiner {
public:
    /// Throws Error if the settings make no sense.
    Examiner(const Settings& settings, const Sysroot& sysroot, Loader& loader, const InstalledPackages& packages,
             ExaminerOptions its_options);

    /// A plugin that cannot be opened by itself is loaded in its host, if that is of a known kind and can be found.
    Loaded load(Target target);

    /// With a `question`, the report also says what there is to know about that symbol or library.
    Examination judge(const Loaded& loaded, const std::string& question = {});

    /// For a dlopen that is known to have succeeded: what it loaded, and the later faults that are not yet `known`.
    TargetReport judge_conflicts(const Launch& launch, const Process& process, std::set<FindingId>& known);

    /// Why the last dlopen found no file. No fix is tried.
    Finding explain_absence(const Launch& launch, const Process& process);

    /// The libraries around a process, nearest first. Some of them may lack the symbol.
    std::vector<std::string> libraries_that_may_have(const Launch& launch, std::string_view symbol);

    /// Once all targets are judged. Throws Error.
    void require_limits_without_typos() const { families_.require_no_typo(settings_.max_versions); }

    const ExaminerOptions options;

private:
    Context context_of(const Launch& launch, const Process& process, const HostKind* plugin_of = nullptr);
    Examination judge_slice(const Loaded& loaded, const std::string& question);
    /// The errors of the library that is opened, without those of its dependencies.
    std::vector<Finding> own_errors(const Launch& launch, const Process& process);
    /// Speaks to the reader, tries the drafts' fixes, and names the packages.
    std::vector<Finding> finish(const Context& context, Drafts drafts, bool is_in_tree = false);

    const Settings& settings_;
    const ArchivePaths& archive_;
    Loader& loader_;
    const InstalledPackages& packages_;
    NearbyFiles nearby_;
    GpuMachine gpu_;
    FamiliesInUse families_;

    HazardMemo hazards_;
};

}  // namespace libdoctor
