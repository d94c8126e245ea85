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
    return pick(kind, "library", "program", "static-program", "script", "missing", "logged");
}

std::string_view name_of(Code code) {
    switch (code) {
        case Code::library_not_found: return "library-not-found";
        case Code::bad_file: return "bad-file";
        case Code::interpreter_not_found: return "interpreter-not-found";
        case Code::version_not_found: return "version-not-found";
        case Code::undefined_symbol: return "undefined-symbol";
        case Code::not_loadable: return "not-loadable";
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
    }
    return {};
}

}  // namespace libdoctor
