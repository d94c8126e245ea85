#pragma once

#include <cstdint>
#include <string_view>

// Programs depend on these names and values: add at the end of a list, and never rename or remove.
namespace libdoctor {

enum class Verdict : std::uint8_t { loads, fails, needs_host, unknown };

/// An error will not load. A warning loads and may then misbehave.
enum class Severity : std::uint8_t { note, warning, error };

enum class Code : std::uint8_t {
    library_not_found,
    bad_file,
    interpreter_not_found,
    version_not_found,
    undefined_symbol,
    not_loadable,
    runtime_conflict,
    duplicate_library,
    symbol_conflict,
    stub_library,
    underlinked,
    unsafe_search_path,
    unused_library,
    policy_violation,
    stale_library,
    unknown_variable,
    package_damaged,
    gpu_mismatch,
    undeclared_dependency,
    crash,
};

enum class Cause : std::uint8_t {
    none,
    unknown,
    absent,
    off_path,
    runpath_not_inherited,
    stale_cache,
    other_version,
    missing_soname_link,
    dangling_link,
    wrong_architecture,
    permission,
    bad_search_path,
    build_path,
    environment_ignored,
    driver,
    linker_script,
    lfs_pointer,
    flattened_link,
    truncated,
    wrong_format,
    debug_only,
    corrupt,
    other_libc,
    script,
    shadowed,
    too_old,
    missing_link,
    executable,
    no_dlopen,
    static_tls,
    executable_stack,
    cpu_level,
    noexec_mount,
    platform,
    local_scope,
    static_archive,
    not_exported,
    cxx_abi,
    c_linkage,
    signature,
    name_variant,
    version,
    missing_definition,
    no_rtti,
    removed,
    host_version,
    sanitizer_order,
    mkl,
    openmp,
    blas,
    mpi,
    cxx_runtime,
    twins,
    two_versions,
    two_copies,
    split_api,
    hijacked,
    size_mismatch,
    cuda,
    borrowed,
    relative,
    world_writable,
    symbol_version,
    external_library,
    minimum_os,
    deleted,
    replaced,
    overwritten,
    misspelled,
    unreadable,
    missing_file,
    moved,
    no_kernel_image,
    driver_too_old,
    driver_mismatch,
    ptx_too_new,
    no_device,
    qt,
    wrong_kernel,
    letter_case,
    package,
    build_tree,
    missing_package,
    not_built,
    entry_point,
    constructor,
    page_size,
    packaging,
    cpu_only,
    vc_runtime,
    developer_runtime,
    windows_feature,
    manifest,
    private_library,
    text_relocations,
};

/// Why a file other than the one at fault matters to a finding.
enum class Role : std::uint8_t { provider, candidate, winner, shadowed, host };

enum class FixKind : std::uint8_t { environment, command, rebuild, install };

/// When a missing symbol stops the program.
enum class When : std::uint8_t { load, first_call };

/// The spelling used in reports, such as "undefined-symbol".
std::string_view name_of(Verdict verdict);
std::string_view name_of(Severity severity);
std::string_view name_of(Code code);
std::string_view name_of(Cause cause);
std::string_view name_of(Role role);
std::string_view name_of(FixKind kind);
std::string_view name_of(When when);

}  // namespace libdoctor
