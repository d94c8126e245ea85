#pragma once

#include "diagnose/core/context.h"
#include "diagnose/core/draft.h"
#include "diagnose/core/rule.h"

namespace libdoctor {

/// A DLL or assembly that was not found.
struct MissingDll {
    const Context& context;
    const Request& request;
    std::string name;  ///< In lower case.
    Draft draft;
    bool is_left_to_host = false;  ///< The process is a guess, and the real one may well have it.

    bool is_settled() const { return is_left_to_host || !draft.finding.message.empty(); }
    /// Sets the cause, and completes the message "FILE needs NAME, ...".
    void conclude(Cause cause, std::string_view rest);
};

// missing_dlls.cpp
MissingDll explain_missing_dll(const Context& context, const Request& request);
Fix redistributable_fix(const Context& context, std::string_view release);

// copies.cpp
/// Other files of this name that the process could load: on PATH, near the files involved, and where --search says.
std::vector<std::string> copies_of(const Context& context, ObjectId user, std::string_view name);
/// Offers the ways to make Windows load this copy. Each is tried first.
void lead_windows_to(const Context& context, Draft& draft, const std::string& copy);
/// As PowerShell on that machine would spell it.
std::string windows_path(const Context& context, const std::string& path);

// functions.cpp
Drafts missing_functions(const Context& context, ObjectId user);

}  // namespace libdoctor
