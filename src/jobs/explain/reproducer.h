#pragma once

#include <map>
#include <optional>

#include "environment/packages/installed_packages.h"
#include "format/text/messages/loader_messages.h"
#include "format/text/messages/traceback.h"
#include "judge/session.h"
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
    Reproducer(Settings settings, Sysroot sysroot, Traceback traceback);

    Result reproduce(const LoggedFailure& failure);

    /// Nothing if a path leads nowhere.
    std::optional<TargetReport> judge(const std::string& word) const { return judge_if_here({word}, {}, false); }

    /// The errors in the packages that a failure or the traceback names.
    std::vector<TargetReport> faults_of_packages(const LoggedFailure& failure);

    /// A library on this system that exports the symbol, preferring those that `report` loads. Empty if there is none.
    std::string library_with(const std::string& symbol, const TargetReport& report = {});

    Session& session() { return session_; }
    const Settings& settings() const { return settings_; }
    const Traceback& traceback() const { return traceback_; }

    const FileTree& files() const { return *sysroot_.files(); }
    const InstalledPackages& packages() const { return session_.packages; }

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
    Session session_{settings_, sysroot_};  ///< Made at once, so that a bad setting is not taken for a missing file.
    Traceback traceback_;
    std::string python_;  ///< The traceback's interpreter, if it is here.
    std::map<std::string, std::vector<TargetReport>> imports_;
};

}  // namespace libdoctor
