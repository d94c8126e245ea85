#include "judge/error_boundary.h"

#include <fmt/format.h>

#include "format/bytes.h"
#include "support/paths.h"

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
    return failed_on(std::move(report), file, Cause::truncated, "was truncated while libdoctor was reading it",
                     "Wait until whatever writes it has finished, and check again");
}

bool involves(const TargetReport& report, const FileTree& files, const std::string& file) {
    const auto is_it = [&](const std::string& path) { return files.is_same_file(path, file); };
    return is_it(report.path) || std::ranges::any_of(report.objects, is_it, &LoadedObject::path) ||
           std::ranges::any_of(report.findings, is_it, &Finding::file);
}

}  // namespace

TargetReport ErrorBoundary::judge(const std::string& word, const std::function<TargetReport()>& work) const {
    TargetReport report;
    if (auto damage = attempt(word, [&] { report = work(); })) return std::move(*damage);
    for (const std::string& file : store_.shrunken_files())
        if (involves(report, files_, file)) return shrunk(std::move(report), files_.absolute(file));
    return report;
}

std::optional<TargetReport> ErrorBoundary::attempt(const std::string& word, const std::function<void()>& work) const {
    try {
        work();
        return std::nullopt;
    } catch (const Malformed& error) {
        const TargetReport bare{.target = word, .path = files_.absolute(word)};
        const std::vector<std::string> shrunken = store_.shrunken_files();
        if (!shrunken.empty()) return shrunk(bare, files_.absolute(shrunken[0]));
        return failed_on(bare, bare.path, Cause::corrupt,
                         fmt::format("or a library of it is damaged: {}", error.what()), "Reinstall or rebuild it");
    }
}

}  // namespace libdoctor
