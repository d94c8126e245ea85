#include "diagnose/mishaps.h"

#include <fmt/format.h>

#include "support/paths.h"
#include "system/module.h"

namespace libdoctor {
namespace {

TargetReport failed_on(TargetReport report, const std::string& file, Cause cause, std::string_view predicate,
                       std::string advice) {
    report.verdict = Verdict::fails;
    report.findings = {{.code = Code::bad_file,
                        .cause = cause,
                        .file = file,
                        .message = fmt::format("{} {}", base_name(file), predicate),
                        .fixes = {{FixKind::install, std::move(advice)}}}};
    return report;
}

TargetReport shrunk(TargetReport report, const std::string& file) {
    return failed_on(std::move(report), file, Cause::truncated, "was cut short while libdoctor was reading it",
                     "Wait until whatever writes it has finished, and check again");
}

bool involves(const TargetReport& report, const FileTree& files, const std::string& file) {
    const auto is_it = [&](const std::string& path) { return files.is_same_file(path, file); };
    return is_it(report.path) || std::ranges::any_of(report.objects, is_it, &LoadedObject::path) ||
           std::ranges::any_of(report.findings, is_it, &Finding::file);
}

}  // namespace

std::optional<TargetReport> contain_mishaps(Examiner& examiner, const std::string& word, bool may_pass_over,
                                            const std::function<std::optional<TargetReport>()>& judge) {
    const FileTree& files = *examiner.site().files();
    const auto bare_report = [&] {
        return TargetReport{.target = word, .path = files.absolute(word), .verdict = Verdict::unknown};
    };
    try {
        std::optional<TargetReport> report = judge();
        for (const std::string& file : examiner.loader().store().shrunken_files())
            if (report && involves(*report, files, file)) return shrunk(std::move(*report), files.absolute(file));
        return report;
    } catch (const MissingModule& error) {
        if (!may_pass_over) throw;
        TargetReport report = bare_report();
        report.remarks = {fmt::format("It was not judged: {}.", error.what())};
        return report;
    } catch (const Malformed& error) {
        const std::vector<std::string> shrunken = examiner.loader().store().shrunken_files();
        if (!shrunken.empty()) return shrunk(bare_report(), files.absolute(shrunken[0]));
        return failed_on(bare_report(), files.absolute(word), Cause::corrupt,
                         fmt::format("or a library of it is damaged: {}", error.what()), "Install or build it again");
    }
}

}  // namespace libdoctor
