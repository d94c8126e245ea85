#include "jobs/explain/reproducer.h"

#include <ranges>

#include <fmt/format.h>

#include "environment/python/import_walk.h"
#include "environment/python/search_path.h"
#include "findings/kinds.h"
#include "jobs/check/imports.h"
#include "jobs/check/node_packages.h"
#include "jobs/check/package_health.h"
#include "jobs/explain/text_only.h"
#include "knowledge/gpus.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "sweep/sweep.h"

namespace libdoctor {
namespace {

bool stops_cuda(Code code, Cause cause) { return code == Code::stub_library || stops_all_cuda(code, cause); }

bool is_about_cuda(const LoggedFailure& failure) {
    return stops_cuda(failure.code, failure.cause) && failure.cause != Cause::cpu_only &&
           (failure.known == nullptr || failure.known->host != "ROCm");
}

/// Whatever its severity.
bool is_cause_of(const Finding& finding, const LoggedFailure& failure) {
    // CUDA has one message for several faults of the driver.
    if (is_about_cuda(failure)) return stops_cuda(finding.code, finding.cause);
    if (failure.cause == Cause::page_size) return finding.severity == Severity::error && finding.code == Code::bad_file;
    if (failure.known != nullptr && failure.library.empty()) {
        if (!failure.qt_platform.empty()) return finding.severity == Severity::error || finding.cause == Cause::qt;
        if (failure.is_from_windows && failure.code == Code::crash) return finding.cause == Cause::cxx_runtime;
        if (!failure.opened.empty() || !failure.program.empty()) return finding.severity == Severity::error;
        return finding.code == failure.code && finding.cause == failure.cause && failure.cause != Cause::unknown;
    }
    if (finding.severity != Severity::error && finding.code != Code::library_not_found && !finding.inactive)
        return false;
    // The loader speaks of symbols only once it has found all libraries.
    if (!failure.symbols.empty())
        return finding.code != Code::library_not_found &&
               std::ranges::count(finding.symbols, failure.symbols[0], &SymbolNeed::name) > 0;
    if (failure.code == Code::not_loadable && finding.cause == Cause::off_path) return false;
    const std::string subject = failure.library.empty() ? subject_of(failure) : failure.library;
    const std::string_view name = base_name(subject);
    return base_name(finding.library) == name || base_name(finding.file) == name;
}

bool has_cause_of(const TargetReport& report, const LoggedFailure& failure) {
    return std::ranges::any_of(report.findings, [&](const Finding& finding) { return is_cause_of(finding, failure); });
}

/// What `check` could only warn of has happened.
TargetReport as_proved(TargetReport report, const LoggedFailure& failure) {
    for (Finding& finding : report.findings) {
        if (finding.severity == Severity::error || !is_cause_of(finding, failure)) continue;
        finding.severity = Severity::error;
        finding.inactive = false;
        finding.explanation.push_back(fmt::format("The text shows that this happened: \"{}\"", failure.line));
    }
    report.verdict = Verdict::fails;
    sort_by_severity(report.findings);
    return report;
}

/// /opt/env/lib/python3.12 belongs to /opt/env/bin/python3.12. A user's own site belongs to one on PATH.
std::string interpreter_of(const Traceback& traceback, const FileTree& files, const Environment& environment) {
    // A virtual environment's standard library is that of another Python, so its site goes first.
    std::vector<std::string> libraries;
    for (const std::string& site : traceback.sites) libraries.push_back(directory_of(site));
    append(libraries, traceback.libraries);
    for (const std::string& library : libraries) {
        const std::string name(base_name(library));
        for (const std::string& path :
             {join_path(normalize(library + "/../../bin"), name), normalize(library + "/../../bin/python"),
              normalize(library + "/../python.exe"), normalize(library + "/../Scripts/python.exe")})
            if (files.is_file(path)) return path;
        if (files.is_directory(library) && matches_any(library, "/usr/local/lib*/python3* */.local/lib/python3*"))
            return find_on_path(files, environment, name);
    }
    return {};
}

}  // namespace

bool accounts_for(const TargetReport& report, const LoggedFailure& failure) {
    return std::ranges::any_of(report.findings, [&](const Finding& finding) {
        return finding.severity == Severity::error && is_cause_of(finding, failure);
    });
}

Reproducer::Reproducer(Settings settings, Sysroot sysroot, Traceback traceback)
    : settings_(std::move(settings)), sysroot_(std::move(sysroot)), traceback_(std::move(traceback)) {
    for (const std::string& site : traceback_.sites)
        if (files().is_directory(site)) settings_.search.push_back(site);
    python_ = interpreter_of(traceback_, files(), settings_.environment);
}

Reproducer::Result Reproducer::reproduce(const LoggedFailure& failure) {
    Result result;
    const auto any_reproduces = [&](const std::vector<Way>& ways) {
        return std::ranges::any_of(ways, [&](const Way& way) {
            std::optional<TargetReport> report = judge_if_here(way, failure, false);
            // Errors that the text does not mention may only show that something was loaded before it.
            const auto is_other_error = [&](const Finding& each) {
                return each.severity == Severity::error && !is_cause_of(each, failure);
            };
            if (report && report->kind == TargetKind::library && std::ranges::any_of(report->findings, is_other_error))
                if (auto placed = judge_if_here(way, failure, true); placed && has_cause_of(*placed, failure))
                    report = std::move(placed);
            if (report && has_cause_of(*report, failure)) {
                if (!way.evidence.empty()) report->remarks.push_back(way.evidence);
                result = {as_proved(std::move(*report), failure), true};
            }
            // A program of the same name proves nothing about a library that is not here.
            const bool is_subject = way.target != failure.program || failure.file.empty() || failure.file == way.target;
            if (!result.report && is_subject && way.evidence.empty()) result.report = std::move(report);
            return result.is_reproduced;
        });
    };
    if (any_reproduces(named_ways(failure)) || any_reproduces(qt_ways(failure)) ||
        any_reproduces(ways_by_traceback(failure)))
        return result;

    std::vector<Way> last;
    // Without a Windows to look at, any DLL would seem to be missing.
    const bool can_be_sought = !failure.is_from_windows || sysroot_.is_root() || host_system() == "Windows";
    if (can_be_sought && failure.program.empty() && failure.opened.empty() && failure.file.empty())
        last.push_back({failure.library});
    if (failure.known != nullptr && !settings_.host.empty())
        last.push_back({.target = settings_.host, .evidence = "The text names no file, so the host was checked."});
    if (is_about_cuda(failure))
        last.push_back({.target = std::string(cuda_driver_name),
                        .evidence = "The text names no file, so the driver was checked."});
    // A bare name may be that of a library which a package loads through its own search path.
    if (!any_reproduces(last) && result.report && result.report->kind == TargetKind::missing &&
        result.report->findings.at(0).cause == Cause::off_path)
        for (const RelatedFile& file : std::vector(result.report->findings[0].related))
            if (any_reproduces({{.target = file.path,
                                 .evidence = "The text gives only its name, and this is the file of that name."}}))
                break;
    return result;
}

std::vector<TargetReport> Reproducer::faults_of_packages(const LoggedFailure& failure) {
    std::vector<TargetReport> faults;
    const auto take = [&](TargetReport report) {
        if (report.verdict == Verdict::fails && is_loud(report)) faults.push_back(std::move(report));
    };
    const auto check = [&](const std::string& name, const std::optional<ImportPlan>& plan) {
        if (plan && faults.empty()) check_import(session_, name, *plan, {take});
    };
    const std::string_view host = failure.known == nullptr ? "" : failure.known->host;
    if (const std::string& file = failure.opened.empty() ? failure.file : failure.opened; has_slash(file))
        if (const InstalledPackage* owner = packages().installed_owner_of(files().absolute(file)))
            for (TargetReport& report : package_faults(session_, {owner}, files().resolved(file)))
                take(std::move(report));
    if (failure.code != Code::library_not_found && !failure.line.empty() && failure.known == nullptr) return faults;
    if (host == "R") check(failure.package, plan_r_import(session_, failure.package));
    for (const std::string& folder : std::views::reverse(traceback_.node_packages)) {
        const std::string modules = folder.substr(0, folder.rfind("/node_modules/"));
        const std::string name = folder.substr(modules.size() + std::string_view("/node_modules/").size());
        check(name, plan_node_import(session_, name, modules));
    }
    if (host == "Node.js" && !failure.package.empty())
        check(failure.package, plan_node_import(session_, failure.package, files().working_directory()));
    std::vector<std::string> modules = traceback_.packages;
    if (host == "Python" && failure.cause == Cause::unknown && !failure.package.empty())
        add_once(modules, top_package_of(failure.package));
    for (const std::string& module : modules)
        for (const TargetReport& report : faults.empty() ? reports_of_import(module) : std::vector<TargetReport>())
            // A frame's import may have been found in a folder that is not known here.
            if (report.target != module || module == failure.package) take(report);
    return faults;
}

std::string Reproducer::library_with(const std::string& symbol, const TargetReport& report) {
    const auto exports_it = [&](const std::string& path) {
        const FilePointer file = session_.loader.store().open(files(), path).or_empty();
        return file && file->any_binary() != nullptr && file->any_binary()->has_export(std::string_view(symbol));
    };
    for (const LoadedObject& object : report.objects)
        if (exports_it(object.path)) return object.path;
    if (!report.objects.empty()) return {};
    for (std::string& path : session_.examiner.libraries_that_may_have(session_.resolve("libc.so.6").launch, symbol))
        if (exports_it(path)) return std::move(path);
    return {};
}

std::vector<Reproducer::Way> Reproducer::named_ways(const LoggedFailure& failure) const {
    const std::string& file = failure.opened.empty() ? failure.file : failure.opened;
    std::vector<Way> ways{{failure.program},
                          {python_.empty() ? "" : file, python_},
                          {failure.opened},
                          {failure.file, failure.program},
                          {failure.file}};
    // Only of a missing version does the loader say which copy it took.
    if (failure.code != Code::version_not_found || !has_slash(failure.library) || !files().is_file(failure.library))
        return ways;
    const std::string evidence =
        fmt::format("The text shows that the process got {}, so that copy was put first.", failure.library);
    if (failure.program.empty())
        ways.push_back({file, python_, {failure.library}, "", evidence});
    else
        ways.push_back({failure.program, "", {}, normalize(directory_of(failure.library)), evidence});
    return ways;
}

std::vector<Reproducer::Way> Reproducer::qt_ways(const LoggedFailure& failure) const {
    if (failure.qt_platform.empty()) return {};
    const std::string python = python_.empty() ? active_python(settings_, sysroot_) : python_;
    std::vector<std::string> folders = failure.directories;
    for (const std::string_view variable : {"QT_QPA_PLATFORM_PLUGIN_PATH", "QT_PLUGIN_PATH"})
        for (const std::string_view entry : split_words(value_of(settings_.environment, variable), ":"))
            folders.emplace_back(entry);
    std::vector<std::string> cores;
    if (files().is_file(python)) {
        const PythonPath search(files(), settings_.environment, python);
        for (const std::string& site : search.sites()) {
            folders.push_back(site + "/Py*/Qt*/plugins");
            append(cores, files().glob(site + "/Py*/Qt*/lib/libQt?Core.so.?"));
        }
        for (const char* below : {"/../../plugins", "/../../lib/qt?/plugins"})
            folders.push_back(normalize(python + below));
    }
    append(folders, {"/usr/lib*/qt?/plugins", "/usr/lib/*/qt?/plugins"});

    std::vector<Way> ways;
    for (const std::string& folder : folders) {
        for (const char* below : {"/platforms", ""}) {
            for (const std::string& plugin :
                 files().glob(fmt::format("{}{}/libq{}*.so", files().absolute(folder), below, failure.qt_platform))) {
                const std::string evidence = "Qt does not name the plugin's file, so this file was assumed.";
                ways.push_back({.target = plugin, .evidence = evidence});
                // Only a folder that was set by hand can lead the program's Qt to a stranger's plugin.
                for (const std::string& core :
                     contains(failure.directories, folder) ? cores : std::vector<std::string>())
                    ways.push_back({plugin, python, {core}, "", evidence});
            }
        }
    }
    return ways;
}

std::vector<Reproducer::Way> Reproducer::ways_by_traceback(const LoggedFailure& failure) {
    for (const std::string& package : traceback_.packages)
        for (const TargetReport& report : reports_of_import(package))
            if (report.kind == TargetKind::library && has_cause_of(report, failure))
                return {{.target = report.path,
                         .host = report.host,
                         .evidence =
                             fmt::format("The traceback leads to the package {}, which loads this file.", package)}};
    return {};
}

const std::vector<TargetReport>& Reproducer::reports_of_import(const std::string& package) {
    const auto [entry, is_new] = imports_.try_emplace(package);
    Settings settings = settings_;
    if (settings.host.empty()) settings.host = python_;
    // The frames of another machine's Python say nothing about the packages of this one's.
    const bool is_elsewhere = settings.host.empty() && !traceback_.libraries.empty();
    if (!is_new || is_elsewhere || !files().is_file(active_python(settings, sysroot_))) return entry->second;
    Session session(settings, sysroot_);
    std::vector<TargetReport>& reports = entry->second;
    check_import(session, package, {[&](TargetReport report) { reports.push_back(std::move(report)); }});
    return reports;
}

std::optional<TargetReport> Reproducer::judge_if_here(const Way& way, const LoggedFailure& failure,
                                                      bool is_placed) const {
    const std::string& word = way.target;
    if (word.empty() || (has_slash(word) && !files().link_status(word) && !files().is_directory(directory_of(word))))
        return std::nullopt;
    Settings settings = settings_;
    if (settings.host == word) settings.host.clear();
    // A host that the user names is taken exactly, with nothing loaded before the target.
    if (settings.host.empty() && !is_placed) settings.host = way.host;
    if (settings.arch.empty()) settings.arch = failure.architecture;
    for (const std::string& library : way.after) settings.after.push_back({library});
    if (!way.library_directory.empty()) put_first(settings.environment, "LD_LIBRARY_PATH", way.library_directory);
    try {
        Session session(settings, sysroot_);
        const auto judge = [&] {
            Target target = session.resolve(word);
            if (!failure.is_from_dyld && target.kind == TargetKind::library &&
                target.launch.platform_id == PlatformId::macos) {
                // A Mach-O file, of which a Linux loader complained.
                Launch launch = session.resolve("libc.so.6").launch;
                launch.opens = std::move(target.launch.opens);
                target = {.word = word, .path = target.path, .launch = std::move(launch)};
            }
            return session.examiner.judge(session.examiner.load(std::move(target))).report;
        };
        TargetReport report;
        if (is_placed)
            sweep(session, {.items = {{.word = word, .host = settings.host.empty() ? way.host : ""}}},
                  {[&](TargetReport judged) { report = std::move(judged); }});
        else
            report = session.boundary.judge(word, judge);
        const bool is_absent = report.kind == TargetKind::missing && report.findings.at(0).cause == Cause::absent &&
                               report.findings[0].headline.empty();
        if (is_absent && (has_slash(word) || !is_library_name(word))) return std::nullopt;
        return report;
    } catch (const Error&) {
        return std::nullopt;  // The log's word for a program or file is no such thing here.
    }
}

}  // namespace libdoctor
