#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/core/rule.h"

namespace libdoctor {

/// A file that was found and turned down, and the draft that is being written about it.
struct RefusedFile {
    const Context& context;
    const Refusal& refusal;
    std::string path;  ///< Without "..".
    Result<FilePointer> file;
    Draft draft;

    bool is_settled() const { return !draft.finding.message.empty(); }
    bool is_target() const;
    /// Sets the code and cause, and completes the message "X ...".
    void state(Code code, Cause cause, std::string_view predicate);
};

/// macOS's own libraries have no files.
inline bool is_unreadable(const RefusedFile& refused) {
    return !refused.file && refused.refusal.flaw != Flaw::other_system;
}

template <Flaw Wanted>
bool has_flaw(const RefusedFile& refused) {
    return refused.refusal.flaw == Wanted;
}

void explain_unreadable(RefusedFile& refused);
void explain_special_file(RefusedFile& refused);
void explain_wrong_format(RefusedFile& refused);
void explain_wrong_architecture(RefusedFile& refused);
void explain_truncated(RefusedFile& refused);
void explain_corrupt(RefusedFile& refused);
void explain_broken_by_strip(RefusedFile& refused);
void explain_misaligned(RefusedFile& refused);
void explain_not_executable(RefusedFile& refused);
void explain_debug_only(RefusedFile& refused);
void explain_object_file(RefusedFile& refused);
void explain_core_dump(RefusedFile& refused);
void explain_bytecode(RefusedFile& refused);
void explain_unsupported_feature(RefusedFile& refused);
void explain_other_system(RefusedFile& refused);
void explain_executable(RefusedFile& refused);
void explain_no_dlopen(RefusedFile& refused);
void explain_executable_stack(RefusedFile& refused);
void explain_noexec_mount(RefusedFile& refused);
void explain_cpu_level(RefusedFile& refused);
void explain_static_tls(RefusedFile& refused);
void explain_sanitizer_not_first(RefusedFile& refused);
void explain_token_in_privileged_program(RefusedFile& refused);
void explain_copied_protected_symbol(RefusedFile& refused);
void explain_other_apple_platform(RefusedFile& refused);
void explain_not_a_dylib(RefusedFile& refused);
void explain_missing_signature(RefusedFile& refused);
void explain_stale_signature(RefusedFile& refused);
void explain_other_team(RefusedFile& refused);
void explain_duplicate_rpath(RefusedFile& refused);
void explain_strict_structure(RefusedFile& refused);

/// The loader has told the flaw, so one row applies.
constexpr auto refusal_rules = std::to_array<Rule<RefusedFile>>({
    {"unreadable", on_all, explain_unreadable, is_unreadable},
    {"special-file", on_all, explain_special_file, has_flaw<Flaw::not_a_file>},
    {"wrong-format", on_all, explain_wrong_format, has_flaw<Flaw::wrong_format>},
    {"wrong-architecture", on_all, explain_wrong_architecture, has_flaw<Flaw::wrong_architecture>},
    {"truncated", on_all, explain_truncated, has_flaw<Flaw::truncated>},
    {"corrupt", on_all, explain_corrupt, has_flaw<Flaw::corrupt>},
    {"broken-by-strip", on_linux, explain_broken_by_strip, has_flaw<Flaw::broken_by_strip>},
    {"misaligned", on_linux, explain_misaligned, has_flaw<Flaw::misaligned>},
    {"not-executable", on_linux, explain_not_executable, has_flaw<Flaw::not_executable>},
    {"debug-only", on_all, explain_debug_only, has_flaw<Flaw::debug_only>},
    {"object-file", on_all, explain_object_file, has_flaw<Flaw::object_file>},
    {"core-dump", on_linux, explain_core_dump, has_flaw<Flaw::core_dump>},
    {"bytecode", on_linux, explain_bytecode, has_flaw<Flaw::bytecode>},
    {"unsupported-feature", on_all, explain_unsupported_feature, has_flaw<Flaw::unsupported_feature>},
    {"other-system", on_linux, explain_other_system, has_flaw<Flaw::other_system>},
    {"executable", on_linux, explain_executable, has_flaw<Flaw::executable>},
    {"no-dlopen", on_linux, explain_no_dlopen, has_flaw<Flaw::no_dlopen>},
    {"executable-stack", on_linux, explain_executable_stack, has_flaw<Flaw::executable_stack>},
    {"noexec-mount", on_linux, explain_noexec_mount, has_flaw<Flaw::noexec_mount>},
    {"cpu-level", on_linux, explain_cpu_level, has_flaw<Flaw::cpu_level>},
    {"static-tls", on_linux, explain_static_tls, has_flaw<Flaw::static_tls>},
    {"sanitizer-not-first", on_linux, explain_sanitizer_not_first, has_flaw<Flaw::sanitizer_not_first>},
    {"token-in-privileged-program", on_linux, explain_token_in_privileged_program,
     has_flaw<Flaw::token_in_privileged_program>},
    {"copied-protected-symbol", on_linux, explain_copied_protected_symbol, has_flaw<Flaw::copied_protected_symbol>},
    {"other-apple-platform", on_macos, explain_other_apple_platform, has_flaw<Flaw::other_system>},
    {"not-a-dylib", on_macos, explain_not_a_dylib, has_flaw<Flaw::executable>},
    {"missing-signature", on_macos, explain_missing_signature, has_flaw<Flaw::missing_signature>},
    {"stale-signature", on_macos, explain_stale_signature, has_flaw<Flaw::stale_signature>},
    {"other-team", on_macos, explain_other_team, has_flaw<Flaw::other_team>},
    {"duplicate-rpath", on_macos, explain_duplicate_rpath, has_flaw<Flaw::duplicate_rpath>},
    {"strict-structure", on_macos, explain_strict_structure, has_flaw<Flaw::strict_structure>},
});

/// A program whose loader is not there.
struct MissingInterpreter {
    const Context& context;
    const Binary& program;
    std::vector<InstalledLoader> installed;
    std::vector<InstalledLoader> suitable;  ///< Those of them that are for the program's processor.
    Draft draft;

    bool is_settled() const { return draft.finding.cause != Cause::none; }
    Libc libc() const { return program.libc().value_or(Libc::glibc); }
};

void blame_foreign_system(MissingInterpreter& missing);
void blame_loaders_path(MissingInterpreter& missing);
void blame_libc(MissingInterpreter& missing);
void blame_processor(MissingInterpreter& missing);
void blame_lack_of_loaders(MissingInterpreter& missing);

/// The first that finds evidence settles it.
constexpr auto interpreter_rules = std::to_array<Rule<MissingInterpreter>>({
    {"foreign-system", on_linux, blame_foreign_system},
    {"loaders-path", on_linux, blame_loaders_path},
    {"libc", on_linux, blame_libc},
    {"processor", on_linux, blame_processor},
    {"lack-of-loaders", on_linux, blame_lack_of_loaders},
});

}  // namespace libdoctor
