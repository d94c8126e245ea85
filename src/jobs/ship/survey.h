#pragma once

#include <map>

#include "format/opened_file.h"
#include "report/shipping.h"

namespace libdoctor {

/// A target, or a library that moves with one. Each slice of a fat file is one.
struct SurveyedFile {
    std::string path;  ///< As a report shows it.
    BinaryPointer binary;
    bool is_target = false;
    bool loads = false;
    unsigned android_level = 0;               ///< The lowest API level that it loads on. 0 if it is not for Android.
    bool has_its_soname = false;              ///< Its folder has it under the name that the loader asks for.
    std::vector<BinaryPointer> dependencies;  ///< Of a target: all that loads with it.
};

/// What ships with some targets, and what they take from the system.
struct ReleaseSurvey {
    Report report;
    std::vector<SurveyedFile> files;  ///< By path.
    std::map<std::string, OutsideLibrary, std::less<>> outside;
};

/// Throws Error.
ReleaseSurvey survey(const std::vector<std::string>& targets, Settings settings);

}  // namespace libdoctor
