#include <fmt/format.h>

#include "findings/not_checked.h"
#include "report/shipping.h"
#include "report/text.h"
#include "support/demangle.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

size_t most_in_row(const Page& page) { return page.options().verbose ? SIZE_MAX : 3; }

/// A table of two columns under a heading.
void write_table(Page& page, std::string_view heading, const std::vector<std::pair<std::string, std::string>>& rows) {
    constexpr size_t widest = 36;
    if (rows.empty()) return;
    size_t width = 0;
    for (const auto& row : rows) width = std::clamp(row.first.size(), width, widest);
    page.new_paragraph();
    page.write(heading, Ink::strong).end_line();
    for (const auto& [left, right] : rows)
        page.write("  ").write(left, Ink::literal).write(" ").flow(right, width + 4).end_line();
}

std::pair<std::string, std::string> floor_row(const Page& page, const Floor& floor) {
    const std::string file(page.options().verbose ? floor.file : base_name(floor.file));
    if (floor.what == "cpu" && file.empty())
        return {name_of_floor(floor), "no file says that it needs a newer processor"};
    if (floor.what == "gpu") return {name_of_floor(floor), fmt::format("{} has code for {}", file, floor.value)};
    std::vector<std::string> symbols;
    for (const std::string& symbol : floor.symbols) symbols.push_back(readable_name(symbol));
    return {name_of_floor(floor),
            symbols.empty() ? file : fmt::format("{} uses {}", file, listed(symbols, most_in_row(page)))};
}

std::pair<std::string, std::string> library_row(const Page& page, const OutsideLibrary& library) {
    std::vector<std::string> users;
    for (const std::string& path : library.needed_by) users.emplace_back(base_name(path));
    std::string origin = library.package.empty() ? directory_of(library.path) : library.package;
    if (library.path.empty())
        origin = library.package.empty() ? "not found here" : library.package + " (not installed)";
    const std::string use = "for " + listed(users, most_in_row(page));
    // On macOS a library goes by its whole path.
    return {library.name, origin == directory_of(library.name) ? use : origin + ", " + use};
}

/// A row for each family, with the reason for the newest release that does not fit.
std::vector<std::pair<std::string, std::string>> distribution_rows(const std::vector<DistributionFit>& fits) {
    std::vector<std::pair<std::string, std::string>> rows;
    for (auto at = fits.begin(); at != fits.end();) {
        const std::string& family = at->family;
        std::vector<std::string> good;
        std::vector<std::string> bad;
        std::string obstacle;
        for (; at != fits.end() && at->family == family; ++at) {
            (at->obstacle.empty() ? good : bad).push_back(at->release);
            if (!at->obstacle.empty()) obstacle = at->obstacle;
        }
        std::string text = good.empty() ? "none fits" : listed(good, good.size());
        if (!good.empty() && !bad.empty())
            text += fmt::format("; not {}{}", bad.back(), bad.size() > 1 ? " or older" : "");
        rows.emplace_back(family, bad.empty() ? text : fmt::format("{}: {}", text, obstacle));
    }
    return rows;
}

}  // namespace

const Floor* Requirements::floor_of(std::string_view what) const {
    const auto found = std::ranges::find(floors, what, &Floor::what);
    return found == floors.end() ? nullptr : &*found;
}

std::string render_requirements(const Report& report, const Requirements& requirements, const TextOptions& options) {
    Page page(options);
    for (const TargetReport& target : report.targets)
        if (is_unread(target)) write_findings(page, target);
    std::vector<std::pair<std::string, std::string>> rows;
    for (const Floor& floor : requirements.floors) rows.push_back(floor_row(page, floor));
    write_table(page, "At least", rows);
    rows.clear();
    for (const OutsideLibrary& library : requirements.libraries) rows.push_back(library_row(page, library));
    write_table(page, "Libraries that it does not ship", rows);
    write_table(page, "Distributions, by their C and C++ runtimes only", distribution_rows(requirements.distributions));
    const auto fails_here = [](const TargetReport& target) {
        return target.verdict == Verdict::fails && !is_unread(target);
    };
    if (const auto failing = static_cast<size_t>(std::ranges::count_if(report.targets, fails_here)); failing > 0) {
        page.new_paragraph();
        page.flow(fmt::format("{} would not load here. `libdoctor check` says why.", counted(failing, "file")), 0,
                  Ink::caution)
            .end_line();
    }
    if (!report.not_checked.empty()) {
        page.new_paragraph();
        page.flow("Not counted: " + describe_not_checked(report.not_checked), 0, Ink::caution).end_line();
    }
    return page.take();
}

std::string name_of_floor(const Floor& floor) {
    if (floor.what == "cpu") return floor.value;
    if (floor.what == "macos") return "macOS " + floor.value;
    if (floor.what == "android") return "Android API level " + floor.value;
    if (floor.what == "visual-c++") return "Visual C++ " + floor.value + " Redistributable";
    if (floor.what == "gpu") return "GPU";
    return (floor.what == "driver" ? "NVIDIA driver" : floor.what) + " " + floor.value;
}

}  // namespace libdoctor
