#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libdoctor/report.h"
#include "report/page.h"

// What `requires`, `bundle` and a `diff` of two releases have to say.
namespace libdoctor {

/// The least that a machine must have of one thing, and the file that makes it so.
struct Floor {
    std::string what;  ///< A family of symbol versions such as "GLIBC", or "cpu", "macos", "gpu" or "driver".
    std::string value;
    std::string file;
    std::string library;  ///< Set for symbol versions only.
    std::vector<std::string> symbols;
};

struct OutsideLibrary {
    std::string name;
    std::string path;     ///< Empty if it is not on this system.
    std::string package;  ///< May be empty.
    std::vector<std::string> needed_by;
};

struct DistributionFit {
    std::string name;  ///< As a policy.
    std::string family;
    std::string release;
    std::string obstacle;  ///< Empty if it fits.
};

struct Requirements {
    std::vector<Floor> floors;
    std::vector<std::string> gpu;  ///< All that any file has code for.
    std::vector<OutsideLibrary> libraries;
    std::vector<DistributionFit> distributions;

    /// Null if nothing is asked of that.
    const Floor* floor_of(std::string_view what) const;
};

struct BundledFile {
    std::string path;  ///< From the top of the bundle.
    std::string source;
    std::optional<Package> package;
};

struct Bundle {
    std::string directory;
    std::vector<BundledFile> files;
    std::vector<std::string> left_to_system;
    std::vector<std::string> remarks;
    std::string obstacle;                      ///< Why nothing was kept.
    std::optional<Requirements> requirements;  ///< Of a folder that was written.
};

/// One way in which a release differs from the one before.
struct ReleaseChange {
    std::string_view kind;  ///< One of those that docs/shipping.md lists.
    bool can_break = true;
    std::string subject;
    std::string message;
    std::vector<SymbolNeed> symbols;
};

/// A target of which nothing could be read, so that what it requires is missing from the answer.
inline bool is_unread(const TargetReport& target) { return target.objects.empty() && target.verdict == Verdict::fails; }

/// "GLIBC 2.34", "macOS 11.0".
std::string name_of_floor(const Floor& floor);
std::string render_requirements(const Report& report, const Requirements& requirements, const TextOptions& options);
std::string render_bundle(const Report& report, const Bundle& bundle, const TextOptions& options);
std::string render_changes(const std::vector<ReleaseChange>& changes, const TextOptions& options);

}  // namespace libdoctor
