#pragma once

#include "diagnose/surroundings.h"
#include "diagnose/target.h"

namespace libdoctor {

/// Judges targets under one set of settings. What it reads for one target serves the next.
class Examiner {
public:
    /// Throws Error if the settings make no sense.
    explicit Examiner(Settings settings);

    /// With a `question`, the report also says what there is to know about that symbol or library.
    TargetReport examine(const std::string& word, const std::string& question = {});

private:
    std::vector<std::string> search_directories() const;

    Settings settings_;
    Site site_;
    Loader loader_;
    Surroundings surroundings_;
};

}  // namespace libdoctor
