#include <array>

#include <fmt/format.h>

#include "report/text.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

bool is_inactive(const TargetReport& target) { return std::ranges::any_of(target.findings, &Finding::inactive); }

void write_inactive(Page& page, const Report& report) {
    const auto lacks_symbols = [](const Finding& each) {
        return each.code == Code::undefined_symbol && !each.related.empty();
    };
    std::vector<std::array<std::string, 3>> rows;
    for (const TargetReport& target : report.targets) {
        std::vector<std::string> libraries;
        for (const Finding& finding : target.findings)
            if (finding.inactive)
                libraries.push_back(lacks_symbols(finding)
                                        ? fmt::format("symbols of {}", base_name(finding.related[0].path))
                                        : finding.library);
        if (libraries.empty()) continue;
        const Package package = target.package.value_or(Package());
        rows.push_back({package.name + " " + package.version, std::string(base_name(target.path)), listed(libraries)});
    }
    if (rows.empty()) return;
    std::ranges::sort(rows);
    const auto width_of = [&](size_t column) {
        return std::ranges::max(rows, {}, [&](const auto& row) { return row.at(column).size(); }).at(column).size() + 2;
    };
    const size_t second_column = 2 + width_of(0);
    const size_t third_column = second_column + width_of(1);
    page.write("inactive: ", Ink::caution)
        .write(fmt::format("{} {} something that is not available", counted(rows.size(), "optional part"),
                           rows.size() == 1 ? "needs" : "need"))
        .end_line();
    for (const auto& [package, part, libraries] : rows)
        page.write("  " + package).pad_to(second_column).write(part).pad_to(third_column).write(libraries).end_line();
}

}  // namespace libdoctor
