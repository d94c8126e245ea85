#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/core/rule.h"
#include "diagnose/core/shipped_files.h"
#include "knowledge/policies.h"

namespace libdoctor {

/// The target, or a library that ships with it, under a policy.
struct ShippedFile {
    const Context& context;
    const Policy& policy;
    bool is_whole_policy;  ///< As against limits on versions alone.
    ObjectId id;
    Drafts& drafts;

    static bool is_settled() { return false; }
    const Object& object() const { return context.process[id]; }
    /// Completes the message "X ...".
    Draft& violate(Cause cause, std::string_view predicate);
};

/// Whether a file has to have code for a processor that the policy promises.
bool must_suit(const Architecture& processor, const ArchivePaths& archive, std::string_view path);

inline bool has_whole_policy(const ShippedFile& shipped) { return shipped.is_whole_policy; }

void check_processors(ShippedFile& shipped);
void check_libc(ShippedFile& shipped);
void check_processor_level(ShippedFile& shipped);
void check_versions(ShippedFile& shipped);
void check_minimum_os(ShippedFile& shipped);
void check_libraries(ShippedFile& shipped);
void check_paths(ShippedFile& shipped);

// windows_releases.cpp
void check_windows_release(ShippedFile& shipped);

constexpr auto policy_rules = std::to_array<Rule<ShippedFile>>({
    {"processors", on_unix, check_processors},
    {"libc", on_linux, check_libc},
    {"processor-level", on_linux, check_processor_level},
    {"versions", on_linux, check_versions},
    {"minimum-os", on_macos, check_minimum_os},
    {"windows-release", on_windows, check_windows_release},
    {"libraries", on_unix, check_libraries, has_whole_policy},
    {"paths", on_unix, check_paths, has_whole_policy},
});

}  // namespace libdoctor
