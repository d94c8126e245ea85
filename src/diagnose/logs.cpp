#include "diagnose/logs.h"

#include <fmt/format.h>

#include "diagnose/examiner.h"
#include "diagnose/packages.h"
#include "format/demangle.h"
#include "format/loader_messages.h"
#include "knowledge/libraries.h"
#include "knowledge/releases.h"
#include "libdoctor/check.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t most_failures_examined = 50;

/// The file that the failure is best named by.
std::string subject_of(const LoggedFailure& failure) {
    for (const std::string* name : {&failure.opened, &failure.file, &failure.program, &failure.library})
        if (!name->empty()) return *name;
    return "the program";
}

bool accounts_for(const Finding& finding, const LoggedFailure& failure) {
    if (finding.severity != Severity::error) return false;
    if (!failure.symbols.empty()) return std::ranges::count(finding.symbols, failure.symbols[0], &SymbolNeed::name) > 0;
    const std::string subject = failure.library.empty() ? subject_of(failure) : failure.library;
    const std::string_view name = base_name(subject);
    return base_name(finding.library) == name || base_name(finding.file) == name;
}

bool accounts_for(const TargetReport& report, const LoggedFailure& failure) {
    return std::ranges::any_of(report.findings, [&](const Finding& finding) { return accounts_for(finding, failure); });
}

void describe_symbols(Finding& finding, const LoggedFailure& failure) {
    const auto plain = [&](std::string_view name) { return failure.is_from_dyld ? MachoFile::plain(name) : name; };
    for (const std::string& name : failure.symbols)
        finding.symbols.push_back({name, failure.version, demangle(plain(name))});
    const std::string_view first = plain(failure.symbols[0]);
    finding.message =
        fmt::format("{} uses {}, which nothing in that process defined", base_name(finding.file),
                    failure.symbols.size() == 1 ? readable_name(first) : counted(failure.symbols.size(), "symbol"));
    finding.explanation.emplace_back(
        "So the file itself was found. It lacks a library, or got another release of one than it was built for.");
    if (has_part(first, "cxx11"))
        finding.explanation.emplace_back("It was built with the new std::string (_GLIBCXX_USE_CXX11_ABI=1).");
    if (has_part(demangle(first), "std::string"))
        finding.explanation.emplace_back("It was built with the old std::string (_GLIBCXX_USE_CXX11_ABI=0).");
}

void describe_missing_library(Finding& finding, const LoggedFailure& failure, const FileTree& files) {
    finding.message = fmt::format("The loader found no {} that it could use", failure.library);
    if (failure.cause == Cause::wrong_architecture) {
        finding.explanation.emplace_back("There is one, for another architecture.");
        return;
    }
    if (const Driver* driver = driver_of(failure.library)) {
        finding.cause = Cause::driver;
        finding.explanation.push_back(fmt::format("It comes with {}.", driver->name));
        finding.fixes = {{FixKind::install, std::string(driver->on_the_machine)},
                         {FixKind::command, std::string(driver->in_a_container)}};
        return;
    }
    finding.explanation.emplace_back(
        "The text does not show whether it is absent, off the search path, or for another architecture.");
    if (const std::string_view advice = toolkit_advice(failure.library); !advice.empty())
        finding.explanation.emplace_back(advice);
    if (std::string command = package_search_command(files, failure.library);
        !command.empty() && !has_slash(failure.library))
        finding.fixes = {{FixKind::install, "If it is absent, this finds its package on a system like this one",
                          std::move(command)}};
}

TargetReport from_text_alone(const LoggedFailure& failure, const FileTree& files) {
    const std::string subject = subject_of(failure);
    const bool is_about_library = failure.code == Code::bad_file || failure.code == Code::not_loadable;
    Finding finding{.code = failure.code, .cause = failure.cause, .file = failure.file, .library = failure.library};
    if (finding.file.empty() || (is_about_library && !failure.library.empty()))
        finding.file = is_about_library && !failure.library.empty() ? failure.library : subject;
    finding.loader_says = failure.line;
    if (!failure.symbols.empty()) {
        describe_symbols(finding, failure);
    } else if (failure.code == Code::version_not_found) {
        finding.message = fmt::format("{} needs {}, which {} did not have", base_name(finding.file), failure.version,
                                      failure.library);
        finding.explanation = version_history(failure.version);
        finding.explanation.emplace_back(
            "The text does not show whether a newer copy lost the search there, or whether there is none.");
    } else if (failure.code == Code::library_not_found) {
        describe_missing_library(finding, failure, files);
    } else {
        finding.message = fmt::format("{} could not be {}", base_name(finding.file),
                                      failure.code == Code::interpreter_not_found ? "started" : "loaded");
    }
    const std::string& to_check = failure.program.empty() ? subject : failure.program;
    if (to_check != "the program")
        finding.fixes.push_back({FixKind::command, "To find the cause, run this where it failed",
                                 "libdoctor check " + shell_path(to_check)});
    return {.target = subject,
            .kind = TargetKind::logged,
            .verdict = Verdict::fails,
            .remarks = {"The file is not on this system, so this is what the text alone proves."},
            .findings = {std::move(finding)}};
}

class LogExaminer {
public:
    LogExaminer(std::string_view log, Settings settings) : settings_(std::move(settings)), site_(settings_) {
        const Examiner validated(settings_,
                                 site_);  // The user's own mistakes must not pass for files that are not here.
        for (std::string& directory : find_package_directories(log))
            if (site_.files()->is_directory(directory)) settings_.search.push_back(std::move(directory));
    }

    /// Tries the ways in which the log's files may have been loaded, until one fails as the log says.
    TargetReport examine(const LoggedFailure& failure) {
        const bool names_an_asker = !failure.program.empty() || !failure.opened.empty() || !failure.file.empty();
        const std::vector<std::pair<std::string, std::string>> ways{{failure.program, ""},
                                                                    {failure.opened, ""},
                                                                    {failure.file, failure.program},
                                                                    {failure.file, ""},
                                                                    {names_an_asker ? "" : failure.library, ""}};
        std::optional<TargetReport> first;
        for (const auto& [target, host] : ways) {
            std::optional<TargetReport> report = examine_if_here(target, host);
            if (report && accounts_for(*report, failure)) return std::move(*report);
            // A program of the same name proves nothing about a library that is not here.
            if (!first && (target != failure.program || failure.file.empty() || failure.file == target))
                first = std::move(report);
        }
        if (!first) return from_text_alone(failure, *site_.files());
        first->remarks.push_back(fmt::format(
            "It does not fail here as the text says (\"{}\"). If the program changed its environment, or opened "
            "other libraries first, say so with --env, --host and --after.",
            failure.line));
        return std::move(*first);
    }

private:
    std::optional<TargetReport> examine_if_here(const std::string& target, const std::string& host) {
        if (target.empty() || (has_slash(target) && !site_.files()->link_status(target) &&
                               !site_.files()->is_directory(directory_of(target))))
            return std::nullopt;
        Settings settings = settings_;
        if (settings.host.empty()) settings.host = host;
        try {
            TargetReport report = Examiner(settings, site_).examine(target);
            const bool is_absent = report.kind == TargetKind::missing && report.findings.at(0).cause == Cause::absent;
            if (is_absent && (has_slash(target) || !is_library_name(target))) return std::nullopt;
            return report;
        } catch (const Error&) {
            return std::nullopt;  // The log's word for a program or file is no such thing here.
        }
    }

    Settings settings_;
    Site site_;
};

}  // namespace

Report explain_log(std::string_view log, const Settings& settings) {
    LogExaminer examiner(log, settings);
    Report report;
    for (const LoggedFailure& failure : find_failures(log)) {
        if (std::ranges::any_of(report.targets, [&](auto& target) {
                return target.kind != TargetKind::logged && accounts_for(target, failure);
            }))
            continue;
        if (report.targets.size() == most_failures_examined) {
            report.targets.back().remarks.push_back(
                fmt::format("The text holds more failures than these {}.", most_failures_examined));
            break;
        }
        TargetReport target = examiner.examine(failure);
        const auto is_same = [&](const TargetReport& other) {
            return !other.path.empty() && other.path == target.path && other.host == target.host;
        };
        if (std::ranges::none_of(report.targets, is_same)) report.targets.push_back(std::move(target));
    }
    return report;
}

}  // namespace libdoctor
