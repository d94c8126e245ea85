#include "report/graph.h"

#include <map>

namespace libdoctor {

Graph graph_of(const TargetReport& target) {
    Graph graph;
    std::map<std::string, size_t> numbers;
    const auto node_for = [&](const std::string& path, size_t parent) {
        const auto [known, is_new] = numbers.try_emplace(path, graph.nodes.size());
        if (is_new) graph.nodes.push_back({path, graph.nodes.empty() ? 0 : graph.nodes[parent].depth + 1, parent});
        return known->second;
    };
    for (const LoadedObject& object : target.objects) {
        const size_t from = node_for(object.path, 0);
        for (const Dependency& need : object.needs) {
            const size_t to = node_for(need.path.empty() ? need.name : need.path, from);
            graph.nodes[to].is_missing = need.path.empty();
            graph.nodes[to].is_at_fault |= (need.path.empty() || need.refused) && !need.optional;
            graph.edges.push_back({from, to});
        }
    }
    for (const Finding& finding : target.findings)
        if (finding.severity != Severity::note && finding.code != Code::library_not_found &&
            numbers.contains(finding.file))
            graph.nodes[numbers[finding.file]].is_at_fault = true;

    // A parent comes before its children, so one pass backwards is enough.
    for (size_t i = graph.nodes.size(); i-- > 0;) {
        Graph::Node& node = graph.nodes[i];
        node.leads_to_fault |= node.is_at_fault;
        graph.nodes[node.parent].leads_to_fault |= node.leads_to_fault;
    }
    for (Graph::Edge& edge : graph.edges)
        edge.leads_to_fault = graph.nodes[edge.to].leads_to_fault && graph.nodes[edge.to].parent == edge.from;
    return graph;
}

}  // namespace libdoctor
