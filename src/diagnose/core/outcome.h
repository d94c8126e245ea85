#pragma once

#include "diagnose/core/draft.h"
#include "loader/process.h"

namespace libdoctor {

struct OpenedByName {
    ObjectId opener = main_program;
    std::string name;  ///< Of several choices, the one that is found, or else the first.
    std::string path;  ///< Empty if none would be found.
    bool is_required = false;
    bool is_declared = false;
};

struct Diagnosis {
    Drafts drafts;
    size_t left_to_host = 0;  ///< Symbols and libraries that are excused, because a plugin's host supplies them.

    std::vector<std::string> unseen;  ///< Open symbols that something which cannot be seen from here may have.

    std::vector<std::string> provided;  ///< Missing libraries that the user has excused.

    std::vector<OpenedByName> opened_by_name;

    bool has_error() const {
        return std::ranges::any_of(drafts,
                                   [](const Draft& draft) { return draft.finding.severity == Severity::error; });
    }
};

}  // namespace libdoctor
