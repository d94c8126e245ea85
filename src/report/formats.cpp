#include "report/formats.h"

#include <map>

#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

std::vector<SharedFinding> fold_findings(const Report& report) {
    std::vector<SharedFinding> folded;
    std::map<std::tuple<Code, Cause, Severity, std::string, std::string>, size_t> positions;
    for (const TargetReport& target : report.targets) {
        for (const Finding& finding : target.findings) {
            const bool is_about_library =
                finding.code == Code::library_not_found || finding.code == Code::version_not_found;
            const auto [known, is_new] = positions.try_emplace(
                {finding.code, finding.cause, finding.severity, is_about_library ? "" : normalize(finding.file),
                 is_about_library ? finding.library : finding.message},
                folded.size());
            if (is_new) folded.push_back({&finding});
            std::vector<const TargetReport*>& targets = folded[known->second].targets;
            if (targets.empty() || targets.back() != &target) targets.push_back(&target);
        }
    }
    return folded;
}

std::string escape_markup(std::string_view text) {
    std::string safe;
    for (const std::string_view line : split(text, "\n")) safe += printable(line) + "\n";
    safe.pop_back();
    for (const auto& [character, entity] :
         {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}})
        safe = replace_all(safe, character, entity);
    return safe;
}

std::string path_for_ci(const Report& report, const std::string& path) {
    const std::string plain = normalize(path);
    return report.working_directory.size() > 1 && is_within(plain, report.working_directory)
               ? relative_path(report.working_directory, plain)
               : plain;
}

}  // namespace libdoctor
