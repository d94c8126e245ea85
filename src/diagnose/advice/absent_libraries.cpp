// A library is nowhere, and no installed package promised it. These name the package that has it.
#include <fmt/format.h>

#include "diagnose/advice/rules.h"
#include "findings/kinds.h"
#include "knowledge/debian_packages.h"
#include "knowledge/dropped_libraries.h"
#include "knowledge/libraries.h"
#include "knowledge/nvidia_packages.h"
#include "support/escape.h"

namespace libdoctor {
namespace {

/// Empty unless apt's lists or the table show it, or `may_guess`.
std::string debian_package_of(const InstalledPackages& packages, const std::string& library, bool may_guess) {
    if (!packages.offered_by_apt().empty()) return packages.offered_for(library, debian_package_among);
    const std::string listed = listed_debian_package(library);
    return listed.empty() && may_guess ? usual_debian_package(library) : listed;
}

/// Debian 13 and Ubuntu 24.04 added t64 to many names. apt finds a package by its old name, unless two packages provide
/// that.
std::string spelled_for(const InstalledDistribution& system, const std::string& name) {
    const bool is_renamed = matches_any(system.id, "debian ubuntu") &&
                            !version_less(system.release, system.id == "debian" ? "13" : "24.04");
    return is_renamed && needs_t64_suffix(name) ? name + "t64" : name;
}

/// The others come with a driver, a toolkit or the software itself.
bool may_be_systems(const std::string& library) {
    return library.starts_with("lib") && is_library_name(library) && !is_bundled_name(library) &&
           driver_of(library) == nullptr && toolkit_advice(library).empty() && !is_part_of_libc(library);
}

}  // namespace

SystemInstall install_libraries(const FileTree& files, const InstalledPackages& packages,
                                const std::vector<std::string>& libraries, bool is_64_bit, std::string_view as_root) {
    const SystemManager* manager = system_manager(files);
    if (manager == nullptr || manager->install.empty()) return {};
    const bool is_foreign =
        !manager->installs_by_soname() && !is_64_bit && files.is_directory("/usr/lib/x86_64-linux-gnu");
    SystemInstall install;
    std::vector<std::string> names;
    // A name that apt does not know would stop the others too, so a guess is made only where nothing is known.
    for (const bool may_guess : {false, true}) {
        for (const std::string& library : libraries) {
            if (!may_be_systems(library)) continue;
            std::string name = manager->installs_by_soname() ? fmt::format("{}{}{}", manager->before_soname, library,
                                                                           is_64_bit ? manager->after_soname : "")
                                                             : debian_package_of(packages, library, may_guess);
            if (name.empty()) continue;
            if (!manager->installs_by_soname())
                name = spelled_for(installed_distribution(files), name) + (is_foreign ? ":i386" : "");
            install.libraries.push_back(library);
            add_once(names, name);
        }
        install.is_guess = may_guess;
        if (!names.empty()) break;
    }
    if (names.empty()) return {};
    const bool lacks_architecture = is_foreign && !has_part(files.read_text("/var/lib/dpkg/arch"), "i386");
    if (lacks_architecture) install.command = fmt::format("{}dpkg --add-architecture i386 && ", as_root);
    if (lacks_architecture || (!manager->installs_by_soname() && packages.offered_by_apt().empty()))
        install.command += fmt::format("{}apt-get update && ", as_root);
    install.command += fmt::format("{}{}", as_root, manager->install);
    for (const std::string& name : names) install.command += " " + shell_word(name);
    return install;
}

void name_formula(AdviceCase& advice) {
    const Finding& finding = advice.finding();
    const std::vector<std::string_view> parts = split_words(finding.library, "/");
    if (finding.code != Code::library_not_found || !finding.related.empty() ||
        !matches_any(finding.library,
                     "/opt/homebrew/opt/*/* /usr/local/opt/*/* /opt/homebrew/Cellar/*/* /usr/local/Cellar/*/*") ||
        parts.size() < 4 || parts[3].starts_with('-'))
        return;
    advice.offer(fmt::format("Install {} with Homebrew", parts[3]), {{"brew", "install", std::string(parts[3])}});
}

void name_nvidia_package(AdviceCase& advice) {
    const std::string& manager = advice.user->id().manager;
    if (!is_absence(advice.finding()) || !matches_any(manager, "pip conda")) return;
    // Most of the libraries do not bear CUDA's version in their own names.
    unsigned long cuda = 0;
    for (const Request& request : advice.context.process.requests) cuda = std::max(cuda, cuda_version_in(request.name));
    if (cuda == 0) cuda = cuda_version_in(advice.user->id().name + " " + advice.user->id().version);

    const auto package_of = [&](const std::string& library) {
        return manager == "pip" ? nvidia_wheel(library, cuda) : nvidia_conda_package(library, cuda);
    };
    if (package_of(advice.finding().library).empty()) return;
    std::vector<std::string> names;
    for (const std::string& library : advice.shared.absent)
        if (const std::string name = package_of(library); !name.empty()) add_once(names, name);
    if (manager == "conda" && cuda != 0 && !contains(names, fmt::format("cudatoolkit={}", cuda)))
        names.push_back(fmt::format("cuda-version={}", cuda));
    advice.draft.finding.shared_cause = "CUDA";
    Fix* fix = advice.offer("Install NVIDIA's own packages into this environment",
                            advice.commands(*advice.user)->install(names));
    if (fix != nullptr && manager == "pip")
        fix->details.emplace_back(
            "They go under site-packages/nvidia. If the package does not look there, check it again.");
}

void blame_dropped_library(AdviceCase& advice) {
    const Context& context = advice.context;
    const Finding& finding = advice.finding();
    if (!is_absence(finding) || (advice.user != nullptr && advice.user->id().manager == "conda")) return;
    const InstalledDistribution system = installed_distribution(context.files());
    const std::optional<DroppedLibrary> dropped = dropped_library(system.id, system.release, finding.library);
    // Another source of packages may still offer it.
    if (!dropped || (!context.packages.offered_by_apt().empty() &&
                     !debian_package_of(context.packages, finding.library, false).empty()))
        return;
    advice.lead(
        fmt::format("it needs {}, which {} {} dropped", finding.library, dropped->distribution, dropped->release),
        fmt::format("{} was built for an older system: {} has not had {} since release {}", base_name(finding.file),
                    dropped->distribution, finding.library, dropped->release));
    advice.draft.finding.shared_cause = "an older system";
    if (advice.user != nullptr) {
        advice.offer(fmt::format("Upgrade {} to a release that uses the newer library", advice.user->id().name),
                     advice.commands(*advice.user)->upgrade(nullptr));
        advice.offer(fmt::format("Or rebuild {} here", advice.user->id().name),
                     advice.commands(*advice.user)->rebuild());
    }
    if (!advice.is_settled())
        advice.offer({FixKind::install, fmt::format("Get a build of {} for {} {}, or rebuild it here",
                                                    base_name(finding.file), dropped->distribution, system.release)});
}

void name_full_java(AdviceCase& advice) {
    constexpr std::string_view suffix = "-headless";
    const std::string& library = advice.finding().library;
    if (!is_absence(advice.finding()) ||
        !matches_any(base_name(library), "libawt_xawt.so libjawt.so libsplashscreen.so"))
        return;
    const std::string& program = advice.context.launch.program;
    const InstalledPackage* java =
        advice.context.packages.owner_of(has_slash(library) ? directory_of(library) + "/libawt.so" : program);
    if (java == nullptr || !java->is_of_system() || !java->id().name.ends_with(suffix)) return;
    const std::string& name = java->id().name;
    advice.lead("this Java is a headless one", fmt::format("{} leaves out what Java needs for windows", name));
    advice.draft.proposals.clear();
    advice.offer("Install the full package",
                 advice.commands(*java)->install({name.substr(0, name.size() - suffix.size())}));
}

void name_development_package(AdviceCase& advice) {
    const Context& context = advice.context;
    const Finding& finding = advice.finding();
    if (finding.cause != Cause::other_version || !finding.library.ends_with(".so") || finding.related.empty() ||
        !base_name(finding.related[0].path).starts_with(finding.library + "."))
        return;
    const InstalledPackage* owner = context.packages.owner_of(finding.related[0].path);
    if (owner == nullptr || owner->id().manager != "dpkg" || is_part_of_libc(finding.related[0].path)) return;
    const std::string name = development_package_among(owner->id().name, context.packages.offered_by_apt());
    // One that is installed has not brought the link.
    if (!name.empty() && context.packages.system_package(name) == nullptr)
        advice.offer("Install the development package", advice.commands(*owner)->install({name}));
}

void name_system_package(AdviceCase& advice) {
    const Context& context = advice.context;
    Finding& finding = advice.draft.finding;
    if (!may_lack_package(finding) || !may_be_systems(finding.library)) return;
    const SystemInstall& install = advice.shared.system_install.get([&] {
        return install_libraries(context.files(), context.packages, advice.shared.absent,
                                 context.runtime().architecture.wide, context.as_root());
    });
    if (!contains(install.libraries, finding.library) || (!is_absence(finding) && install.is_guess)) return;
    // A distribution has one release of most libraries, so where another is here, only apt's lists can say more.
    if (finding.cause == Cause::other_version && (context.packages.offered_by_apt().empty() || install.is_guess))
        return;

    const bool is_moved = !finding.shared_cause.empty();
    const std::string what =
        install.libraries.size() == 1 ? "the package that provides it" : "the packages that provide them";
    const std::string summary =
        install.is_guess ? "If it is a system library, this is probably its package" : "Install " + what;
    if (is_moved && install.libraries.size() < advice.shared.absent.size())
        return advice.draft.advise(FixKind::install, summary, install.command);
    advice.offer({FixKind::install, summary, install.command});
    if (install.libraries.size() > 1)
        finding.shared_cause = install.is_guess ? "libraries of unknown packages" : absent_system_packages;
}

}  // namespace libdoctor
