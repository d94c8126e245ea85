#pragma once

#include <string>
#include <vector>

#include "libdoctor/report.h"

namespace libdoctor {

/// One target's dependencies, with the way from the target to each fault marked.
struct Graph {
    struct Node {
        std::string path;  ///< For a missing library, its name.
        size_t depth = 0;
        size_t parent = 0;  ///< Who first asks for it. The target has itself.
        bool is_missing = false;
        bool is_at_fault = false;
        bool leads_to_fault = false;
    };
    struct Edge {
        size_t from;
        size_t to;
        bool leads_to_fault = false;
    };

    std::vector<Node> nodes;
    std::vector<Edge> edges;
};

Graph graph_of(const TargetReport& target);

}  // namespace libdoctor
