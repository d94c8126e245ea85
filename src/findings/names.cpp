#include <array>

#include "libdoctor/report.h"

namespace libdoctor {
namespace {

template <class Enum, class... Names>
std::string_view pick(Enum value, Names... names) {
    return std::array<std::string_view, sizeof...(names)>{names...}.at(static_cast<size_t>(value));
}

}  // namespace

std::string_view name_of(Verdict verdict) { return pick(verdict, "loads", "fails", "needs-host", "unknown"); }
std::string_view name_of(Severity severity) { return pick(severity, "note", "warning", "error"); }
std::string_view name_of(Role role) { return pick(role, "provider", "candidate", "winner", "shadowed", "host"); }
std::string_view name_of(FixKind kind) { return pick(kind, "environment", "command", "rebuild", "install"); }
std::string_view name_of(When when) { return pick(when, "load", "first-call"); }

std::string_view name_of(TargetKind kind) {
    return pick(kind, "library", "program", "static-program", "script", "missing", "logged", "archive");
}

std::string_view name_of(NotCheckedKind kind) {
    return pick(kind, "archive", "windows", "android", "other-system", "excluded", "backup", "scratch");
}

std::string_view name_of(Code code) {
    switch (code) {
        case Code::library_not_found: return "library-not-found";
        case Code::bad_file: return "bad-file";
        case Code::interpreter_not_found: return "interpreter-not-found";
        case Code::version_not_found: return "version-not-found";
        case Code::undefined_symbol: return "undefined-symbol";
        case Code::not_loadable: return "not-loadable";
        case Code::runtime_conflict: return "runtime-conflict";
        case Code::duplicate_library: return "duplicate-library";
        case Code::symbol_conflict: return "symbol-conflict";
        case Code::stub_library: return "stub-library";
        case Code::underlinked: return "underlinked";
        case Code::unsafe_search_path: return "unsafe-search-path";
        case Code::unused_library: return "unused-library";
        case Code::policy_violation: return "policy-violation";
        case Code::stale_library: return "stale-library";
        case Code::unknown_variable: return "unknown-variable";
        case Code::package_damaged: return "package-damaged";
        case Code::gpu_mismatch: return "gpu-mismatch";
        case Code::undeclared_dependency: return "undeclared-dependency";

        case Code::crash: return "crash";
    }
    return {};
}

std::string_view name_of(Cause cause) {
    switch (cause) {
        case Cause::none: return "";
        case Cause::unknown: return "unknown";
        case Cause::absent: return "absent";
        case Cause::off_path: return "off-path";
        case Cause::runpath_not_inherited: return "runpath-not-inherited";
        case Cause::stale_cache: return "stale-cache";
        case Cause::other_version: return "other-version";
        case Cause::missing_soname_link: return "missing-soname-link";
        case Cause::dangling_link: return "dangling-link";
        case Cause::wrong_architecture: return "wrong-architecture";
        case Cause::permission: return "permission";
        case Cause::bad_search_path: return "bad-search-path";
        case Cause::build_path: return "build-path";
        case Cause::environment_ignored: return "environment-ignored";
        case Cause::driver: return "driver";
        case Cause::linker_script: return "linker-script";
        case Cause::lfs_pointer: return "lfs-pointer";
        case Cause::flattened_link: return "flattened-link";
        case Cause::truncated: return "truncated";
        case Cause::wrong_format: return "wrong-format";
        case Cause::debug_only: return "debug-only";
        case Cause::corrupt: return "corrupt";
        case Cause::other_libc: return "other-libc";
        case Cause::script: return "script";
        case Cause::shadowed: return "shadowed";
        case Cause::too_old: return "too-old";
        case Cause::missing_link: return "missing-link";
        case Cause::executable: return "executable";
        case Cause::no_dlopen: return "no-dlopen";
        case Cause::static_tls: return "static-tls";
        case Cause::executable_stack: return "executable-stack";
        case Cause::cpu_level: return "cpu-level";
        case Cause::noexec_mount: return "noexec-mount";
        case Cause::platform: return "platform";
        case Cause::local_scope: return "local-scope";
        case Cause::static_archive: return "static-archive";
        case Cause::not_exported: return "not-exported";
        case Cause::cxx_abi: return "cxx-abi";
        case Cause::c_linkage: return "c-linkage";
        case Cause::signature: return "signature";
        case Cause::name_variant: return "name-variant";
        case Cause::version: return "version";
        case Cause::missing_definition: return "missing-definition";
        case Cause::no_rtti: return "no-rtti";
        case Cause::removed: return "removed";
        case Cause::host_version: return "host-version";
        case Cause::sanitizer_order: return "sanitizer-order";
        case Cause::mkl: return "mkl";
        case Cause::openmp: return "openmp";
        case Cause::blas: return "blas";
        case Cause::mpi: return "mpi";
        case Cause::cxx_runtime: return "cxx-runtime";
        case Cause::twins: return "twins";
        case Cause::two_versions: return "two-versions";
        case Cause::two_copies: return "two-copies";
        case Cause::split_api: return "split-api";
        case Cause::hijacked: return "hijacked";
        case Cause::size_mismatch: return "size-mismatch";
        case Cause::cuda: return "cuda";
        case Cause::borrowed: return "borrowed";
        case Cause::relative: return "relative";
        case Cause::world_writable: return "world-writable";
        case Cause::symbol_version: return "symbol-version";
        case Cause::external_library: return "external-library";
        case Cause::minimum_os: return "minimum-os";
        case Cause::deleted: return "deleted";
        case Cause::replaced: return "replaced";
        case Cause::overwritten: return "overwritten";
        case Cause::misspelled: return "misspelled";
        case Cause::unreadable: return "unreadable";
        case Cause::missing_file: return "missing-file";
        case Cause::moved: return "moved";
        case Cause::no_kernel_image: return "no-kernel-image";
        case Cause::driver_too_old: return "driver-too-old";
        case Cause::driver_mismatch: return "driver-mismatch";
        case Cause::ptx_too_new: return "ptx-too-new";
        case Cause::no_device: return "no-device";
        case Cause::qt: return "qt";
        case Cause::wrong_kernel: return "wrong-kernel";
        case Cause::letter_case: return "letter-case";
        case Cause::package: return "package";
        case Cause::build_tree: return "build-tree";
        case Cause::missing_package: return "missing-package";
        case Cause::not_built: return "not-built";
        case Cause::entry_point: return "entry-point";

        case Cause::constructor: return "constructor";
        case Cause::page_size: return "page-size";
        case Cause::packaging: return "packaging";
        case Cause::cpu_only: return "cpu-only";
        case Cause::vc_runtime: return "vc-runtime";
        case Cause::developer_runtime: return "developer-runtime";
        case Cause::windows_feature: return "windows-feature";
        case Cause::manifest: return "manifest";
        case Cause::private_library: return "private";
        case Cause::text_relocations: return "text-relocations";
    }
    return {};
}

}  // namespace libdoctor
