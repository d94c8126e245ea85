#include <array>

#include "format/text/messages/tables.h"

namespace libdoctor {
namespace {

constexpr auto messages_of_systems = std::to_array<KnownMessage>({
    {.host = "glibc",
     .words = "cannot load any more object with static TLS",
     .code = Code::not_loadable,
     .cause = Cause::static_tls,
     .meaning = "Too many libraries with static thread-local data were opened, and an old glibc has few slots for them",
     .fix_kind = FixKind::command,
     .fix = "Import or open the library that failed before all others, or name it in LD_PRELOAD"},
    {.host = "glibc",
     .words = "CPU does not support x86-64-v|CPU lacks ",
     .code = Code::not_loadable,
     .cause = Cause::cpu_level,
     .meaning = "That system's glibc was built for a newer processor",
     .fix_kind = FixKind::command,
     .fix = "In a virtual machine, pass the host's processor through. Otherwise use an older distribution or image"},
    {.host = "glibc",
     .words = "FATAL: kernel too old",
     .code = Code::not_loadable,
     .cause = Cause::platform,
     .meaning = "That glibc needs a newer kernel than the machine runs",
     .fix_kind = FixKind::install,
     .fix = "Use an image or a build of an older distribution"},
    {.host = "glibc",
     .words = "Inconsistency detected by ld.so",
     .code = Code::bad_file,
     .cause = Cause::unknown,
     .meaning = "The loader met a damaged file, or a file of another glibc",
     .fix_kind = FixKind::install,
     .fix = "Reinstall the library that was changed last"},
    {.host = "jemalloc",
     .words = "<jemalloc>: Unsupported system page size",
     .code = Code::not_loadable,
     .cause = Cause::page_size,
     .meaning = "The program's jemalloc was built for smaller memory pages than that kernel uses",
     .fix_kind = FixKind::rebuild,
     .fix = "Use a build that was configured with --with-lg-page=16, or boot a kernel with 4 kB pages"},
    {.host = "NixOS",
     .words = "Could not start dynamically linked executable: {}",
     .code = Code::interpreter_not_found,
     .cause = Cause::other_libc,
     .meaning = "{} was built for other distributions. NixOS has only a stub where they have the loader",
     .fix_kind = FixKind::install,
     .fix = "Set programs.nix-ld.enable = true in the NixOS configuration, or use the program from nixpkgs",
     .name = &LoggedFailure::program},
    {.host = "Docker",
     .words = "exec user process caused: no such file|exec user process caused 'no such file|exec container process "
              "(missing dynamic library?)",
     .code = Code::interpreter_not_found,
     .cause = Cause::unknown},
    {.host = "Docker",
     .words = "exec user process caused: exec format error|exec user process caused 'exec format error",
     .code = Code::bad_file,
     .cause = Cause::wrong_architecture},
    {.host = "shell",
     .words = "Illegal instruction",
     .code = Code::crash,
     .cause = Cause::cpu_level,
     .meaning = "The program or one of its libraries ran an instruction that this processor does not have",
     .fix_kind = FixKind::install,
     .fix =
         "Install a build for older processors. In a virtual machine or an emulator, pass the host's processor through",
     .is_vague = true},
    {.host = "linker",
     .words = "cannot find -l{}|unable to find library -l{}|library not found for -l{}|ld: library '{}' not found",
     .code = Code::library_not_found,
     .cause = Cause::unknown,
     .name = &LoggedFailure::library,
     .searcher = Searcher::linker},
    {.host = "linker",
     .words = "undefined reference to '{}'|undefined reference to symbol '{}'|ld.lld: error: undefined symbol: {}",
     .code = Code::undefined_symbol,
     .cause = Cause::unknown,
     .name = &LoggedFailure::package,
     .searcher = Searcher::linker},
});

}  // namespace

std::span<const KnownMessage> system_messages() { return messages_of_systems; }

}  // namespace libdoctor
