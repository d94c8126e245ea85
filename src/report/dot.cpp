#include <map>

#include <fmt/format.h>

#include "report/formats.h"
#include "report/graph.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::string in_quotes(std::string_view text) {
    return '"' + replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

std::string render_dot(const Report& report) {
    // All targets share one picture, in which a fault outweighs health.
    std::map<std::string, Graph::Node> nodes;
    std::map<std::pair<std::string, std::string>, bool> edges;
    for (const TargetReport& target : report.targets) {
        const Graph graph = graph_of(target);
        for (const Graph::Node& node : graph.nodes)
            nodes.try_emplace(node.path, node).first->second.is_at_fault |= node.is_at_fault;
        for (const Graph::Edge& edge : graph.edges)
            edges[{graph.nodes[edge.from].path, graph.nodes[edge.to].path}] |= edge.leads_to_fault;
    }
    std::string text = "digraph libdoctor {\n  rankdir=LR;\n  node [shape=box];\n";
    for (const auto& [path, node] : nodes)
        text +=
            fmt::format("  {} [label={}{}{}];\n", in_quotes(path), in_quotes(base_name(path)),
                        node.is_at_fault ? ", color=red, fontcolor=red" : "", node.is_missing ? ", style=dashed" : "");
    for (const auto& [ends, is_marked] : edges)
        text += fmt::format("  {} -> {}{};\n", in_quotes(ends.first), in_quotes(ends.second),
                            is_marked ? " [color=red, penwidth=2]" : "");
    return text + "}\n";
}

}  // namespace libdoctor
