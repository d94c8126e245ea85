#pragma once

#include "libdoctor/report.h"
#include "report/grouping.h"
#include "report/page.h"

// Reports for other programs, a file to each.
namespace libdoctor {

std::string render_sarif(const Report& report);
std::string render_junit(const Report& report);
std::string render_github(const Report& report);
std::string render_dot(const Report& report);
std::string render_html(const Report& report);

/// What a report for others must not show.
struct PrivateNames {
    std::string home;
    std::string host;
};

/// `text` is the report as a terminal would get it.
std::string render_markdown(const Report& report, std::string_view text, const std::vector<Fact>& system,
                            const PrivateNames& names);

void write_finding(Page& page, const SharedFinding& shared);
/// The same, without colour.
std::string finding_as_text(const SharedFinding& shared);

/// Safe within XML's or HTML's elements and quoted attributes. Line breaks are kept.
std::string escape_markup(std::string_view text);

/// Relative to the working directory if it lies below that, as a CI system's pages want it.
std::string path_for_ci(const Report& report, const std::string& path);

}  // namespace libdoctor
