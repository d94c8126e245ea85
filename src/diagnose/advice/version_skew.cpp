// Packages that are whole, and were not built for each other.
#include <fmt/format.h>

#include "diagnose/advice/rules.h"
#include "diagnose/fixes/framework_builds.h"
#include "diagnose/hosts/roles.h"
#include "environment/packages/conda.h"
#include "environment/python/imports.h"
#include "knowledge/hosts.h"
#include "knowledge/libraries.h"
#include "knowledge/nvidia_packages.h"
#include "knowledge/releases.h"
#include "knowledge/symbols.h"

namespace libdoctor {
namespace {

bool lists(const InstalledPackage& package, const std::string& path) {
    return contains(package.contents().files, path);
}

/// The file that should have had what is missing, if one is loaded or lies around.
std::string provider_path(const AdviceCase& advice) {
    const std::vector<RelatedFile>& related = advice.finding().related;
    return related.empty() ? "" : advice.context.files().resolved(related[0].path);
}

/// Whether the package, or what it brings, has the file that lacks something or should have had what is missing.
bool is_behind_error(const AdviceCase& advice, const InstalledPackage& package) {
    const std::string provider = provider_path(advice);
    const std::string needy = advice.context.files().resolved(advice.finding().file);
    const std::string& library = advice.finding().library;
    const auto has_it = [&](const InstalledPackage* each) {
        return lists(*each, provider) || lists(*each, needy) ||
               (!library.empty() && each->ships_any_version_of(library));
    };
    return has_it(&package) || std::ranges::any_of(package.dependencies(1), has_it);
}

/// Whether a package that is not installed may be what would bring the library.
bool may_bring_library(const AdviceCase& advice, const Requirement& requirement) {
    const Finding& finding = advice.finding();
    const InstalledPackage* provider = advice.context.packages.owner_of(provider_path(advice));
    if (finding.code != Code::library_not_found)
        return provider == nullptr || &provider->database() != &advice.user->database();
    return may_bring(requirement, finding.library) ||
           (advice.user->id().manager != "pip" && !python_place_of(finding.file) &&
            advice.user->missing_requirements().size() == 1 && lies_in_library_directory(finding.file));
}

std::string spelled(const Requirement& requirement) {
    return requirement.names[0] + (requirement.versions.empty() ? "" : " ") + requirement.versions;
}

void offer_rebuild(AdviceCase& advice, const std::string& against) {
    Fix* fix = advice.offer(fmt::format("Rebuild {} for {}", advice.user->id().name, against),
                            advice.commands(*advice.user)->rebuild());
    if (fix != nullptr && advice.user->id().manager == "pip")
        fix->details.emplace_back("That needs a compiler and a source release of the package.");
}

void offer_upgrade(AdviceCase& advice, const InstalledPackage& user, const InstalledPackage* provider) {
    const bool is_pair = provider != nullptr && provider != &user && &provider->database() == &user.database();
    std::string summary = fmt::format("Upgrade {}", user.id().name);
    if (is_pair)
        summary = user.is_of_system() ? "Upgrade both"
                                      : fmt::format("Keep this {}, and install the {} that was built for it",
                                                    provider->id().name, user.id().name);
    if (user.id().manager != "r") advice.offer(std::move(summary), advice.commands(user)->upgrade(provider));
}

void offer_conda_runtime(AdviceCase& advice, const std::string& prefix) {
    const std::string_view package = conda_runtime_package(advice.finding().library);
    if (package.empty() || !is_conda_prefix(advice.context.files(), prefix)) return;
    unsigned long least = 0;
    for (const VersionMiss& miss : advice.context.process.version_misses)
        least = std::max(least, first_gcc_with(miss.version));
    std::string spec = std::string(package) + (least == 0 ? "" : fmt::format(">={}", least));
    // A later release of the same GCC can add a version, so a bound that is met already would change nothing.
    if (const InstalledPackage* owner = advice.context.packages.installed_owner_of(provider_path(advice));
        owner != nullptr && !owner->is_of_system() && leading_number(owner->id().version) >= least)
        spec = fmt::format("{}>{}", package, owner->id().version);
    advice.offer("Install a newer one into the environment, which needs no root",
                 {conda_forge_installation(advice.context.command_site(), prefix, spec)});
}

/// Blames the first requirement that is installed in another version, and that bears on the error.
void blame_wrong_version(AdviceCase& advice, const InstalledPackage& user, bool may_be_any) {
    const std::vector<const Requirement*> unmet = user.unmet_requirements();
    for (const Requirement* requirement : unmet) {
        const InstalledPackage* other = user.database().meeting(*requirement);
        if (other == nullptr || (!may_be_any && !is_behind_error(advice, *other))) continue;
        advice.lead(
            "it was built for another " + other->id().name,
            fmt::format("{} requires {}, and {} is installed", user.title(), spelled(*requirement), other->title()));
        advice.draft.finding.shared_cause = user.title();
        advice.offer(user.is_of_system() ? "Finish the upgrade" : "Install a matching pair",
                     advice.commands(user)->satisfy(unmet));
        return offer_upgrade(advice, user, other);
    }
}

}  // namespace

void blame_unmet_requirement(AdviceCase& advice) {
    const Context& context = advice.context;
    const InstalledPackage& user = *advice.user;
    const Finding& finding = advice.finding();
    if (!is_mismatch(finding) && !is_absence(finding) && finding.cause != Cause::unknown &&
        finding.cause != Cause::off_path)
        return;
    // What the target requires goes first, since meeting that also replaces the packages below it.
    if (const MaybeObject target = has_process(advice) ? context.target() : no_object; target != no_object)
        if (const InstalledPackage* top = context.packages.installed_owner_of(context.process[target.value()].path))
            blame_wrong_version(advice, *top, false);
    if (!advice.is_settled()) blame_wrong_version(advice, user, false);
    // The other release may have had a library or a symbol of which no trace is left.
    const bool is_traceless =
        finding.cause == Cause::unknown ||
        (finding.cause == Cause::absent && user.id().manager != "pip" && !is_left_to_system_by_conda(finding.library));
    if (!advice.is_settled() && is_traceless) blame_wrong_version(advice, user, true);
    if (advice.is_settled()) return;

    const std::vector<const Requirement*> unmet = user.unmet_requirements();
    for (const Requirement* requirement : unmet) {
        if (user.database().meeting(*requirement) != nullptr || !may_bring_library(advice, *requirement)) continue;
        advice.lead(requirement->names[0] + " is not installed",
                    fmt::format("{} requires {}, which is not installed", user.title(), spelled(*requirement)));
        advice.draft.finding.shared_cause = user.title();
        advice.offer("Install what it requires", advice.commands(user)->satisfy(unmet));
        return;
    }
}

void blame_known_symbol(AdviceCase& advice) {
    const Finding& finding = advice.finding();
    const KnownSymbol* known = finding.code != Code::undefined_symbol || finding.symbols.empty()
                                   ? nullptr
                                   : known_symbol(finding.symbols[0].name);
    if (known == nullptr || finding.cause == Cause::missing_link) return;
    advice.draft.explain(std::string(known->story));
    const Requirement requirement{.names = {std::string(known->package)}, .versions = std::string(known->versions)};
    const InstalledPackage* owner = advice.user == nullptr ? nullptr : advice.user->database().meeting(requirement);
    if (owner == nullptr || owner->manager().allows == nullptr || owner->manager().allows(requirement, *owner)) return;
    advice.lead("it was built for another " + owner->id().name,
                fmt::format("{} does not work with {}", advice.user->title(), owner->title()));
    advice.offer("Install " + spelled(requirement), advice.commands(*advice.user)->satisfy({&requirement}));
    offer_upgrade(advice, *advice.user, owner);
}

// Two major versions of CUDA in one process rarely work, so the odd package is the one to replace.
void blame_other_cuda(AdviceCase& advice) {
    const InstalledPackage& user = *advice.user;
    const Finding& finding = advice.finding();
    const unsigned long wanted =
        is_absence(finding) || finding.cause == Cause::off_path ? cuda_version_in(finding.library) : 0;
    if (wanted == 0) return;
    const InstalledPackage* setter = package_that_sets_cuda(user);
    const unsigned long of_toolkit = finding.related.empty() ? 0 : cuda_version_in(base_name(finding.related[0].path));
    const unsigned long present = setter != nullptr ? cuda_version_of(*setter) : of_toolkit;
    if (present == 0 || present == wanted) return;
    const CommandSite site = advice.context.command_site();
    const std::optional<Fix> fix = framework_fix(site, user, {.cuda = present});
    if (setter == nullptr && (!fix || user.id().manager == "conda")) return;
    advice.lead(fmt::format("it was built for CUDA {}, and CUDA {} is installed", wanted, present),
                fmt::format("{} was built for CUDA {}, but {} is for CUDA {}", user.title(), wanted,
                            setter != nullptr ? setter->title() : "the installed toolkit", present));
    advice.draft.finding.shared_cause = user.title();
    if (fix) {
        advice.offer(*fix);
        return;
    }
    if (user.contents().was_compiled_here) return offer_rebuild(advice, fmt::format("CUDA {}", present));
    advice.offer({.kind = FixKind::install,
                  .summary = fmt::format("Install the build of {} for CUDA {}", user.id().name, present),
                  .details = {"Its installation guide says where that build is published."}});
    if (std::optional<Fix> other_way = framework_fix(site, *setter, {.cuda = wanted}))
        advice.offer(std::move(*other_way));
    offer_rebuild(advice, fmt::format("CUDA {}", present));
}

void blame_old_system(AdviceCase& advice) {
    const InstalledPackage& user = *advice.user;
    const Finding& finding = advice.finding();
    // A newer copy that lies somewhere outside its environment is no more than a workaround.
    const std::string prefix = environment_of(advice.context.files(), finding.file);
    const bool has_own_copy = std::ranges::any_of(finding.related, [&](const RelatedFile& file) {
        return file.role == Role::shadowed && (prefix.empty() || is_within(file.path, prefix));
    });
    const bool is_runtime = is_system_runtime(finding.library) || !conda_runtime_package(finding.library).empty();
    if (finding.code != Code::version_not_found || has_own_copy || user.is_of_system() || !is_runtime) return;
    const InstalledPackage* provider = advice.context.packages.owner_of(provider_path(advice));
    advice.lead(
        fmt::format("it needs a newer {}", is_part_of_libc(finding.library) ? "glibc" : library_stem(finding.library)),
        fmt::format("{} was built for a newer {} than the one here{}", user.title(), finding.library,
                    provider == nullptr ? "" : fmt::format(", which is from {}", provider->title())));
    std::erase_if(advice.draft.proposals, [&](const Proposal& each) {
        return each.fix.kind == FixKind::rebuild && finding.cause == Cause::shadowed;
    });
    offer_conda_runtime(advice, prefix);
    offer_rebuild(advice, "this system");
    if (advice.is_settled()) advice.draft.advise(FixKind::install, "Or use a newer system, or a container of one");
}

// What was just built with the system's compiler needs a runtime as new as that.
void blame_old_conda_runtime(AdviceCase& advice) {
    if (advice.user != nullptr || advice.finding().code != Code::version_not_found) return;
    const InstalledPackage* provider = advice.context.packages.owner_of(provider_path(advice));
    if (provider != nullptr && provider->id().manager == "conda")
        offer_conda_runtime(advice, environment_of(advice.context.files(), provider_path(advice)));
}

void blame_other_release(AdviceCase& advice) {
    const InstalledPackage& user = *advice.user;
    const Finding& finding = advice.finding();
    const InstalledPackage* provider = advice.context.packages.installed_owner_of(provider_path(advice));
    const bool is_built_here = matches_any(user.id().manager, "r npm gem brew") || user.contents().was_compiled_here;
    // A wheel that asks for an older soname is best served by that release of the library.
    const bool is_of_soname = finding.cause == Cause::other_version &&
                              (is_built_here || (provider != nullptr && &provider->database() == &user.database() &&
                                                 toolkit_advice(finding.library).empty()));
    if ((!is_mismatch(finding) && !is_of_soname) || finding.cause == Cause::shadowed || finding.related.empty() ||
        (finding.code == Code::not_loadable && finding.related[0].role == Role::winner))
        return;

    if (provider == &user && user.integrity_of(finding.file) == Integrity::intact &&
        user.integrity_of(provider_path(advice)) == Integrity::intact)
        return offer_upgrade(advice, user, nullptr);
    if (provider == &user) {
        advice.lead(user.title() + " is damaged", fmt::format("The files of {} do not belong together", user.title()));
        advice.offer(fmt::format("Reinstall {}", user.title()), advice.commands(user)->reinstall());
        return;
    }
    const HostKind* host = finding.related[0].role == Role::host ? advice.context.plugin_of : nullptr;
    std::string other(provider != nullptr ? provider->id().name : library_stem(finding.related[0].path));
    if (host != nullptr) other = host->name;
    advice.lead(
        "it was built for another " + other,
        fmt::format("{} was built for another {} than {}", user.title(), other,
                    provider != nullptr && host == nullptr ? "the installed " + provider->id().version : "this one"));
    if (host != nullptr && user.id().manager == "pip" && !is_built_here)
        advice.offer(fmt::format("Reinstall {} for this Python", user.title()), advice.commands(user)->reinstall());
    // A published wheel is meant to fit every system and every NumPy, so its maker has probably mended that.
    const bool is_makers_fault =
        user.id().manager == "brew" ||
        (!is_built_here && provider != nullptr && (provider->is_of_system() || finding.code == Code::not_loadable));
    if (is_makers_fault) offer_upgrade(advice, user, provider);
    offer_rebuild(advice, "this " + other);
    if (!is_makers_fault) offer_upgrade(advice, user, provider);
}

void blame_packager(AdviceCase& advice) {
    constexpr std::array faults_of_build{Cause::missing_link,     Cause::static_archive, Cause::missing_definition,
                                         Cause::no_rtti,          Cause::c_linkage,      Cause::build_path,
                                         Cause::executable_stack, Cause::unknown};
    constexpr std::array for_other_system{Cause::other_libc, Cause::wrong_architecture, Cause::wrong_format,
                                          Cause::platform};
    const InstalledPackage& user = *advice.user;
    const Finding& finding = advice.finding();
    if (contains(for_other_system, finding.cause) && finding.code != Code::library_not_found) {
        advice.lead("it was installed for another system",
                    fmt::format("The files of {} are not for this system", user.title()));
        advice.offer(fmt::format("Reinstall {} here", user.title()), advice.commands(user)->reinstall());
    } else if (user.id().manager == "r") {
        offer_rebuild(advice, "the libraries that are here");
    } else if (contains(faults_of_build, finding.cause) || (is_absence(finding) && is_bundled_name(finding.library))) {
        advice.offer(fmt::format("{} was built incorrectly. Try a newer release", user.title()),
                     advice.commands(user)->upgrade(nullptr));
    }
}

}  // namespace libdoctor
