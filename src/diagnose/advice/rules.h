#pragma once

#include "diagnose/advice/advice.h"
#include "diagnose/core/rule.h"
#include "environment/packages/commands.h"
#include "support/lazy.h"

namespace libdoctor {

/// An entry of the environment without which the process loads.
struct StrayEntries {
    std::string variable;
    std::vector<std::string> entries;
    Process without;
};

/// What is worked out once for all the errors of a process.
struct SharedAdvice {
    std::vector<std::string> absent;  ///< The names of the libraries that are nowhere.
    Lazy<std::optional<StrayEntries>> stray_entries;
    Lazy<SystemInstall> system_install;
    Drafts notes;
};

/// One error, and the packages behind it.
struct AdviceCase {
    const Context& context;
    SharedAdvice& shared;
    Draft& draft;
    const InstalledPackage* user = nullptr;  ///< What installed the file at fault. Null if its reader built it.
    size_t offered = 0;

    bool is_settled() const { return offered > 0; }
    const Finding& finding() const { return draft.finding; }
    std::unique_ptr<PackageCommands> commands(const InstalledPackage& package) const {
        return commands_for(package, context.command_site());
    }

    /// Puts a cause before what the loader's rules have said, unless one is there already.
    void lead(std::string headline, std::string message);
    /// Puts a fix before theirs, and in place of their advice to install something. Nothing for an empty command.
    Fix* offer(std::string summary, const ManagerCommand& command);
    Fix& offer(Fix fix);
};

/// Whether a library that is loaded lacks what another was built to find in it.
bool is_mismatch(const Finding& finding);
/// Whether no library of the name is anywhere.
bool is_absence(const Finding& finding);
/// The same, or it is there only for another processor.
bool may_lack_package(const Finding& finding);

inline bool has_process(const AdviceCase& advice) { return !advice.context.process.stages.empty(); }
inline bool was_installed(const AdviceCase& advice) { return advice.user != nullptr; }

// stray_settings.cpp
void blame_two_glibcs(AdviceCase& advice);
void blame_stray_entry(AdviceCase& advice);
void blame_python_path(AdviceCase& advice);
// bundled_copies.cpp
void blame_bundled_copy(AdviceCase& advice);
// damaged_packages.cpp
void blame_moved_environment(AdviceCase& advice);
void blame_lost_file(AdviceCase& advice);
void blame_spoiled_file(AdviceCase& advice);
void blame_overwriting(AdviceCase& advice);
// version_skew.cpp
void blame_unmet_requirement(AdviceCase& advice);
void blame_known_symbol(AdviceCase& advice);
void blame_other_cuda(AdviceCase& advice);
void blame_old_system(AdviceCase& advice);
void blame_old_conda_runtime(AdviceCase& advice);
void blame_other_release(AdviceCase& advice);
void blame_packager(AdviceCase& advice);
// absent_libraries.cpp
void name_formula(AdviceCase& advice);
void name_nvidia_package(AdviceCase& advice);
void blame_dropped_library(AdviceCase& advice);
void name_full_java(AdviceCase& advice);
void name_development_package(AdviceCase& advice);
void name_system_package(AdviceCase& advice);

/// The first that has a fix settles it. What records prove goes before what is only likely.
constexpr auto advice_rules = std::to_array<Rule<AdviceCase>>({
    {"python-path", on_unix, blame_python_path, has_process},
    {"moved-environment", on_unix, blame_moved_environment},
    {"two-glibcs", on_linux, blame_two_glibcs, has_process},
    {"bundled-copy", on_linux, blame_bundled_copy, has_process},
    {"stray-entry", on_unix, blame_stray_entry, has_process},
    {"lost-file", on_unix | on_windows, blame_lost_file, has_process},
    {"spoiled-file", on_unix | on_windows, blame_spoiled_file},
    {"unmet-requirement", on_unix | on_windows, blame_unmet_requirement, was_installed},
    {"overwriting", on_unix | on_windows, blame_overwriting},
    {"known-symbol", on_unix, blame_known_symbol},
    {"other-cuda", on_linux, blame_other_cuda, was_installed},
    {"old-system", on_linux, blame_old_system, was_installed},
    {"old-conda-runtime", on_linux, blame_old_conda_runtime},
    {"other-release", on_unix, blame_other_release, was_installed},
    {"formula", on_macos, name_formula},
    {"nvidia-package", on_linux, name_nvidia_package, was_installed},
    {"dropped-library", on_linux, blame_dropped_library, has_process},
    {"full-java", on_linux, name_full_java},
    {"development-package", on_linux, name_development_package},
    {"system-package", on_linux, name_system_package, has_process},
    {"packager", on_unix, blame_packager, was_installed},
});

constexpr auto archive_rules = std::to_array<Rule<AdviceCase>>({
    {"bundled-copy", on_linux, blame_bundled_copy, has_process},
});

}  // namespace libdoctor
