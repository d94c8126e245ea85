#include "jobs/checkup/checkup.h"

#include <fmt/format.h>

#include "environment/packages/distribution.h"
#include "environment/prefixes.h"
#include "environment/python/search_path.h"
#include "format/pe/pe_file.h"
#include "jobs/check/check.h"
#include "jobs/check/imports.h"
#include "knowledge/variables.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/host.h"

namespace libdoctor {
namespace {

/// Returns a few words on how much was checked.
std::string check_all(Session& session, std::vector<std::string> paths, const Listener& listener) {
    std::erase_if(paths, [&](const std::string& path) { return !session.sysroot.files()->status(path); });
    size_t files = 0;
    const auto take = [&](TargetReport report) {
        files += report.objects.empty() ? 0 : 1;
        listener.on_target(std::move(report));
    };
    // The host only says which environment is meant.
    Settings settings = session.settings;
    settings.host.clear();
    Session without_host(settings, session.sysroot);
    check(paths, without_host, {take, listener.on_progress}, Emptiness::is_fine);
    return counted(files, "native file") + " checked";
}

/// What installers put into System32. Nothing on other systems.
std::vector<Fact> windows_facts(Session& session) {
    if (windows_folder().empty()) return {};
    const auto version_of = [&](const char* name) {
        const FilePointer file =
            session.loader.store().open(*session.sysroot.files(), windows_folder() + "/System32/" + name).or_empty();
        return file && pe_of(*file) != nullptr ? pe_of(*file)->file_version() + " is installed" : "is not installed";
    };
    return {{"Runtime", "the Visual C++ Redistributable " + version_of("msvcp140.dll")},
            {"GPU", fmt::format("NVIDIA's driver {}. CUDA builds are not compared with it on Windows",
                                version_of("nvcuda.dll"))}};
}

}  // namespace

std::vector<Fact> checkup(Session& session, const Listener& listener) {
    const FileTree& files = *session.sysroot.files();
    const bool is_on_linux = session.sysroot.is_root() || host_system() == "Linux";
    std::vector<Fact> facts = is_on_linux ? std::vector<Fact>{{"Variables", check_loader_variables(session, listener)}}
                                          : windows_facts(session);
    std::vector<std::string> sites;
    if (const std::string python = active_python(session.settings, session.sysroot); files.is_file(python)) {
        const PythonPath search(files, session.settings.environment, python);
        const std::string prefix = environment_of(files, python);
        std::vector<std::string> paths = sites = search.sites();
        paths.push_back(python);
        if (!prefix.empty()) paths = {prefix};
        facts.push_back(
            {"Python", fmt::format("{} at {}, {}", search.version(), python, check_all(session, paths, listener))});
    } else if (const std::string prefix(value_of(session.settings.environment, "CONDA_PREFIX"));
               files.is_directory(prefix)) {
        facts.push_back({"conda", fmt::format("{}, {}", prefix, check_all(session, {prefix}, listener))});
    } else {
        facts.push_back({"Python", "none was found"});
    }
    if (files.is_directory("node_modules"))
        facts.push_back({"Node.js", "./node_modules, " + check_all(session, {"node_modules"}, listener)});
    if (is_on_linux) facts.push_back({"GPU", check_gpu(session, sites, listener)});
    return facts;
}

std::vector<Fact> describe_system(const Settings& settings) {
    Session session(settings);
    const FileTree& files = *session.sysroot.files();
    const Machine& machine = session.loader.machine();
    std::vector<Fact> facts{
        {"System", host_system() == "Linux" || session.sysroot.is_root() ? distribution_title(files)
                                                                         : std::string(host_system())},
        {"Kernel", machine.kernel + " on " + machine.processor}};
    const Process process = session.loader.load(session.resolve("libc.so.6").launch, {.only_finds_files = true});
    if (process.runtime && process.runtime->libc && !process.runtime->is_assumed) {
        const std::optional<Package> owner = session.packages.name_of_owner(process.runtime->interpreter);
        facts.push_back(
            {"C library", fmt::format("{} {}", name_of(*process.runtime->libc), owner ? owner->version : "")});
    }
    facts.push_back({"GPU", describe_gpus(files)});
    for (const auto& [name, value] : session.settings.environment)
        if (is_loader_variable(name) || matches_any(name, "CUDA_VISIBLE_DEVICES VIRTUAL_ENV CONDA_PREFIX"))
            facts.push_back({name, value});
    return facts;
}

}  // namespace libdoctor
