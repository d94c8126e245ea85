#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "findings/identity.h"
#include "knowledge/manual.h"
#include "report/formats.h"
#include "support/escape.h"
#include "support/fnv.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using Json = nlohmann::ordered_json;

Json location_of(const Report& report, const std::string& file) {
    const std::string path = path_for_ci(report, file);
    std::string uri = is_absolute(path) ? "file://" : "";
    for (const char c : path)
        uri += is_word_character(c) || contains(std::string_view("/.-~"), c)
                   ? std::string(1, c)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    return {{"physicalLocation",
             {{"artifactLocation", {{"uri", uri}}},
              {"region", {{"startLine", 1}, {"startColumn", 1}, {"endLine", 1}, {"endColumn", 1}}}}}};
}

Json rule_of(std::string_view code) {
    const std::string_view text = look_up_in_manual(code).at(0).text;
    const std::string description = replace_all(text.substr(0, text.find("\n\n")), "\n", " ");
    return {{"id", code},
            {"shortDescription", {{"text", description.substr(0, description.find(". "))}}},
            {"fullDescription", {{"text", description}}},
            {"help", {{"text", text}, {"markdown", text}}}};
}

/// Results with one fingerprint count as one alert, so it must not change with the checkout or the wording.
std::string fingerprint_of(const Report& report, const Finding& finding) {
    const FindingId id =
        identity_of(finding, [&](std::string_view path) { return path_for_ci(report, normalize(path)); });
    return fmt::format("{:016x}", fnv1a(fmt::format("{} {} {} {} {} {}", name_of(id.code), name_of(id.cause), id.file,
                                                    id.library, fmt::join(id.parties, " "), fmt::join(id.names, " "))));
}

/// Lists show the text. The whole report is in the Markdown, indented so that none of it is markup.
Json message_of(const SharedFinding& shared) {
    const Finding& finding = *shared.finding;
    const std::string text =
        printable(finding.message + "." + (finding.fixes.empty() ? "" : " " + finding.fixes[0].summary + "."));
    return {{"text", replace_all(replace_all(text, "[", "\\["), "]", "\\]")},
            {"markdown", "    " + replace_all(trim(finding_as_text(shared)), "\n", "\n    ")}};
}

}  // namespace

std::string render_sarif(const Report& report) {
    Json rules = Json::array();
    Json results = Json::array();
    std::map<Code, size_t> rule_numbers;
    // GitHub shows 5,000 results, and refuses a file that has far more.
    constexpr size_t most_results = 5000;
    std::vector<SharedFinding> findings = fold_findings(report.targets);
    const size_t left_out = findings.size() - std::min(findings.size(), most_results);
    if (left_out > 0)
        std::ranges::stable_sort(findings, std::greater(),
                                 [](const SharedFinding& each) { return each.finding->severity; });
    findings.resize(findings.size() - left_out);
    for (const SharedFinding& shared : findings) {
        const Finding& finding = *shared.finding;
        if (rule_numbers.try_emplace(finding.code, rules.size()).second)
            rules.push_back(rule_of(name_of(finding.code)));
        results.push_back({{"ruleId", name_of(finding.code)},
                           {"ruleIndex", rule_numbers[finding.code]},
                           {"level", name_of(finding.severity)},
                           {"message", message_of(shared)},
                           {"locations", Json::array({location_of(report, finding.file)})},
                           {"partialFingerprints", {{"libdoctorFinding/v1", fingerprint_of(report, finding)}}},
                           {"occurrenceCount", shared.targets.size()},
                           {"properties", {{"cause", name_of(finding.cause)}}}});
    }
    const Json run{{"tool", {{"driver", {{"name", "libdoctor"}, {"version", LIBDOCTOR_VERSION}, {"rules", rules}}}}},
                   {"results", results},
                   {"properties", {{"resultsLeftOut", left_out}}}};
    const Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", Json::array({run})}};
    return log.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace libdoctor
