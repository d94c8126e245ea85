#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libdoctor/report.h"
#include "report/page.h"

namespace libdoctor {

/// How one target loads on some machines, against how it does on the usual ones.
struct Difference {
    std::string target;
    std::string library;                ///< The first that resolved differently. Empty if all are alike.
    std::optional<LoadedObject> usual;  ///< Nothing where it is not loaded.
    std::optional<LoadedObject> odd;
    std::string setting;  ///< The variable or search rule that made it so.
    std::vector<std::string> explanation;
    std::vector<std::string> consequences;
};

/// Machines on which everything loads alike.
struct MachineGroup {
    std::vector<std::string> machines;
    Verdict verdict = Verdict::loads;
    std::vector<Difference> differences;  ///< From the first group.
};

/// The usual group comes first: the largest, or among equals the healthiest.
using Comparison = std::vector<MachineGroup>;

std::string render_comparison(const Comparison& comparison, const TextOptions& options);

}  // namespace libdoctor
