#include <fmt/format.h>

#include "findings/kinds.h"
#include "report/formats.h"
#include "report/graph.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>libdoctor report</title><style>
:root { color-scheme: light dark; --bad: #d1242f; --warn: #b07d00; --faint: #8886; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; padding: 0 1.5em; max-width: 90em; }
pre { border-left: 4px solid var(--faint); background: #8881; padding: .8em 1em; overflow-x: auto; }
pre.error { border-color: var(--bad); } pre.warning { border-color: var(--warn); }
summary { cursor: pointer; padding: .2em 0; } .fails { color: var(--bad); } .graph { overflow-x: auto; }
svg { font: 12px monospace; } svg text { fill: currentColor; }
svg rect { fill: Canvas; stroke: var(--faint); } svg path { fill: none; stroke: var(--faint); }
svg path.again { opacity: .22; } svg path.way, svg .way rect { stroke: var(--bad); stroke-width: 2.5; }
svg .fault rect { fill: var(--bad); } svg .fault text { fill: white; font-weight: bold; }
svg .missing rect { stroke-dasharray: 4 3; }
</style></head><body>
)";

constexpr size_t box_width = 290;
constexpr size_t column_width = 350;
constexpr size_t row_height = 28;

/// A column to each depth. What leads to a fault comes first in its column, so that it is seen without scrolling.
std::vector<size_t> rows_of(const Graph& graph) {
    std::vector<size_t> rows(graph.nodes.size());
    std::vector<size_t> next_row(graph.nodes.size());
    for (const bool leading : {true, false})
        for (size_t i = 0; i < rows.size(); ++i)
            if (graph.nodes[i].leads_to_fault == leading) rows[i] = next_row[graph.nodes[i].depth]++;
    return rows;
}

std::string draw_node(const Graph::Node& node, size_t row) {
    constexpr size_t longest_label = 38;
    std::string label = std::string(base_name(node.path)) + (node.is_missing ? " (not found)" : "");
    if (label.size() > longest_label) label = label.substr(0, 18) + "..." + label.substr(label.size() - 17);
    return fmt::format(
        R"svg(<g class="{}{}{}" transform="translate({} {})"><title>{}</title><rect width="{}" height="22" rx="4"/><text x="7" y="15">{}</text></g>)svg",
        node.leads_to_fault ? "way" : "", node.is_at_fault ? " fault" : "", node.is_missing ? " missing" : "",
        2 + (node.depth * column_width), 2 + (row * row_height), escape_markup(printable(node.path)), box_width,
        escape_markup(printable(label)));
}

std::string draw(const Graph& graph) {
    if (graph.nodes.empty()) return {};
    const std::vector<size_t> rows = rows_of(graph);
    std::string shapes;
    for (const bool leading : {false, true}) {
        for (const Graph::Edge& edge : graph.edges) {
            const Graph::Node& from = graph.nodes[edge.from];
            const Graph::Node& to = graph.nodes[edge.to];
            if (edge.leads_to_fault != leading || to.depth <= from.depth) continue;
            const char* kind = to.parent == edge.from ? "" : "again";
            const size_t start = 2 + (from.depth * column_width) + box_width;
            const size_t end = 2 + (to.depth * column_width);
            shapes += fmt::format(R"(<path class="{0}" d="M{1} {2}C{5} {2} {5} {4} {3} {4}"/>)", leading ? "way" : kind,
                                  start, 13 + (rows[edge.from] * row_height), end, 13 + (rows[edge.to] * row_height),
                                  (start + end) / 2);
        }
    }
    for (size_t i = 0; i < rows.size(); ++i) shapes += draw_node(graph.nodes[i], rows[i]);
    return fmt::format(
        R"(<div class="graph"><svg role="img" aria-label="Dependencies" width="{}" height="{}">{}</svg></div>)",
        (std::ranges::max(graph.nodes, {}, &Graph::Node::depth).depth * column_width) + box_width + 4,
        (std::ranges::max(rows) + 1) * row_height, shapes);
}

}  // namespace

std::string render_html(const Report& report) {
    constexpr size_t most_graphs = 30;
    std::string page(page_start);
    page += fmt::format("<h1>libdoctor report</h1>\n<p>{}: {} and {}.</p>\n", counted(report.targets.size(), "target"),
                        counted(count_findings(report, Severity::error), "error"),
                        counted(count_findings(report, Severity::warning), "warning"));
    for (const SharedFinding& shared : group_findings(report.targets))
        if (shared.finding->severity != Severity::note)
            page += fmt::format("<pre class=\"{}\">{}</pre>\n", name_of(shared.finding->severity),
                                escape_markup(trim(finding_as_text(shared))));

    page +=
        "<h2>What loads</h2>\n<p>Each column is one step further from the target. Red marks a fault, and the way to "
        "it.</p>\n";
    std::vector<const TargetReport*> targets;
    for (const TargetReport& target : report.targets) targets.push_back(&target);
    std::ranges::stable_partition(targets, [](const TargetReport* target) { return is_loud(*target); });
    for (size_t i = 0; i < targets.size(); ++i) {
        const TargetReport& target = *targets[i];
        const std::string line = fmt::format("<b class=\"{0}\">{0}</b> {1}", name_of(target.verdict),
                                             escape_markup(printable(target.target)));
        page += i < most_graphs ? fmt::format("<details{}><summary>{}</summary>{}</details>\n", i == 0 ? " open" : "",
                                              line, draw(graph_of(target)))
                                : fmt::format("<div>{}</div>\n", line);
    }
    return page + "</body></html>\n";
}

}  // namespace libdoctor
