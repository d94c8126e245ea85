#pragma once

#include "diagnose/draft.h"
#include "diagnose/surroundings.h"
#include "diagnose/target.h"

namespace libdoctor {

struct Examination {
    TargetReport report;
    std::vector<Repair> repairs;  ///< For its errors.
};

/// Judges targets under one set of settings. What it reads for one target serves the next.
class Examiner {
public:
    /// Throws Error if the settings make no sense.
    explicit Examiner(Settings settings);

    /// With a `question`, the report also says what there is to know about that symbol or library.
    TargetReport examine(const std::string& word, const std::string& question = {}) {
        return judge(resolve(word), question).report;
    }

    /// The two halves of examine, for a caller who changes the target in between.
    Target resolve(const std::string& word) { return resolve_target(word, settings_, site_, loader_); }
    Examination judge(const Target& target, const std::string& question = {});

    const Site& site() const { return site_; }
    Loader& loader() { return loader_; }

private:
    std::vector<std::string> search_directories() const;

    Settings settings_;
    Site site_;
    Loader loader_;
    Surroundings surroundings_;
};

}  // namespace libdoctor
