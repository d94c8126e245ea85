#include <fmt/format.h>

#include "report/formats.h"
#include "support/escape.h"

namespace libdoctor {

// A test case to each target. It fails where the exit status would.
std::string render_junit(const Report& report) {
    std::string cases;
    size_t failures = 0;
    for (const TargetReport& target : report.targets) {
        const Finding* gravest = nullptr;
        std::string text;
        for (const Finding& finding : target.findings) {
            if (finding.severity != Severity::note) text += finding_as_text({&finding, {&target}});
            if (gravest == nullptr && report.fail_on && finding.severity >= *report.fail_on) gravest = &finding;
        }
        cases +=
            fmt::format(R"(    <testcase classname="libdoctor" name="{}">)", escape_markup(printable(target.target)));
        if (gravest != nullptr)
            cases += fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", name_of(gravest->code),
                                 escape_markup(printable(gravest->message)), escape_markup(text));
        else if (!text.empty())
            cases += fmt::format("<system-out>{}</system-out>", escape_markup(text));
        cases += "</testcase>\n";
        failures += gravest == nullptr ? 0 : 1;
    }
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}">
  <testsuite name="libdoctor" tests="{0}" failures="{1}" errors="0">
{2}  </testsuite>
</testsuites>
)",
                       report.targets.size(), failures, cases);
}

}  // namespace libdoctor
