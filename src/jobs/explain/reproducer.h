#pragma once

#include <map>
#include <optional>

#include "environment/packages/installed_packages.h"
#include "format/text/loader_messages.h"
#include "format/text/traceback.h"
#include "judge/sysroot.h"
#include "libdoctor/report.h"

namespace libdoctor {

/// Whether the report has an error that the failure follows from.
bool accounts_for(const TargetReport& report, const LoggedFailure& failure);

/// Looks on this system for a launch that fails as a log says.
class Reproducer {
public:
    struct Result {
        std::optional<TargetReport> report;  ///< Empty if none of the files is here.
        bool is_reproduced = false;          ///< Otherwise the report is that of the likeliest launch.
    };

    /// Throws Error if the settings make no sense.
    Reproducer(Settings settings, Traceback traceback);

    Result reproduce(const LoggedFailure& failure);

    const FileTree& files() const { return *sysroot_.files(); }
    const InstalledPackages& packages() const { return packages_; }

private:
    /// One way in which a file may have been loaded.
    struct Way {
        std::string target;
        std::string host;
        std::vector<std::string> after;
        std::string library_directory;  ///< Goes first in LD_LIBRARY_PATH.
        std::string evidence;           ///< A sentence, where the way is more than the text's own words.
    };

    std::vector<Way> named_ways(const LoggedFailure& failure) const;
    std::vector<Way> qt_ways(const LoggedFailure& failure) const;
    std::vector<Way> ways_by_traceback(const LoggedFailure& failure);
    const std::vector<TargetReport>& reports_of_import(const std::string& package);

    /// With `is_placed`, after whatever it counts on having been opened.
    std::optional<TargetReport> judge_if_here(const Way& way, const LoggedFailure& failure, bool is_placed) const;

    Settings settings_;
    Sysroot sysroot_;
    InstalledPackages packages_{*sysroot_.files()};
    Traceback traceback_;
    std::string python_;  ///< The traceback's interpreter, if it is here.
    std::map<std::string, std::vector<TargetReport>> imports_;
};

}  // namespace libdoctor
