// The library that `libdoctor run` preloads. It notes each dlopen and exec, and then jumps to the real function.
//
// It must jump, and not call: the loader takes the return address for the caller, and searches that file's RUNPATH.
// It is linked to no libc and has no thread-local data, so it serves glibc and musl alike and takes no static TLS.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "helpers/shim/frame.h"
#include "helpers/shim/keeper.h"
#include "helpers/shim/loaded_objects.h"
#include "helpers/shim/next_function.h"
#include "helpers/shim/record.h"

// Both are missing where glibc is older than 2.34 and the program has no libdl. It then calls no dlopen either.
#pragma weak dladdr
extern "C" [[gnu::weak, gnu::visibility("default")]] const char* gnu_get_libc_version();

asm(LIBDOCTOR_HOOK_MACRO R"(
    .pushsection .text
    hook dlopen, 0
    hook execl, 1
    hook execlp, 2
    hook execv, 3
    hook execvp, 4
    hook execve, 5
    hook execvpe, 6
    hook posix_spawn, 7
    hook posix_spawnp, 8
    hook execle, 9
    hook system, 10
    hook popen, 11
    hook fexecve, 12
    hook chroot, 13
    .popsection
)");

namespace libdoctor {
namespace {

enum class Subject : char { library, program, shell, descriptor, root };

struct Hook {
    const char* name;
    Subject subject = Subject::program;
    size_t path_argument = 0;
    size_t environment_argument = 0;  ///< 0 stands for the process's own.
    bool searches_path = false;
};

constexpr size_t after_the_list = 6;

// In the order of their numbers above.
constexpr auto hooks = std::to_array<Hook>({{"dlopen", Subject::library},
                                            {"execl"},
                                            {"execlp", Subject::program, 0, 0, true},
                                            {"execv"},
                                            {"execvp", Subject::program, 0, 0, true},
                                            {"execve", Subject::program, 0, 2},
                                            {"execvpe", Subject::program, 0, 2, true},
                                            {"posix_spawn", Subject::program, 1, 5},
                                            {"posix_spawnp", Subject::program, 1, 5, true},
                                            {"execle", Subject::program, 0, after_the_list},
                                            {"system", Subject::shell},
                                            {"popen", Subject::shell},
                                            {"fexecve", Subject::descriptor, 0, 2},
                                            {"chroot", Subject::root}});

std::array<void*, hooks.size()> real_functions;
char* (*real_dlerror)();
std::atomic<bool> has_begun;
std::atomic<bool> has_opened;
bool program_may_vanish;

constexpr const char* own_program = "/proc/self/exe";

char* nothing() { return nullptr; }

void* real(const char* name) {
    void* function = next_function(name);
    return function != nullptr ? function : reinterpret_cast<void*>(nothing);
}

void keep_files(const char* library, const char* caller) {
    Record(RecordKind::keep).link_target(own_program).text(library).text(caller).variables(environ);
}

// Other libraries' constructors run before this one, and may call a hook.
[[gnu::constructor]] void begin() {
    if (has_begun) return;
    for (size_t i = 0; i < hooks.size(); ++i) real_functions[i] = real(hooks[i].name);
    real_dlerror = reinterpret_cast<char* (*)()>(real("dlerror"));
    // A sanitizer calls dlerror before libc has set up the environment.
    if (environ == nullptr || has_begun.exchange(true)) return;
    Record::begin_image(environ);
    prepare_listing();
    const auto* started_as =
        reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
    program_may_vanish = may_vanish(own_program) || may_vanish(started_as);
    if (program_may_vanish) keep_files("", "");
    Record(RecordKind::start).link_target(own_program).variables(environ);
}

/// For programs that never ask. glibc is about to drop the text anyway, but musl keeps it, and so it must stay there.
const char* take_pending_error() {
    const int saved_errno = errno;
    const char* text = &gnu_get_libc_version != nullptr ? real_dlerror() : nullptr;
    errno = saved_errno;
    return text;
}

[[gnu::destructor]] void end() {
    if (has_opened) Record(RecordKind::result).text(take_pending_error()).loaded_objects();
}

bool exists(const char* path) { return ::syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0; }

void note_open(const Frame& frame) {
    if (const char* text = take_pending_error()) Record(RecordKind::result).text(text).loaded_objects();
    const auto* name = static_cast<const char*>(frame.arguments[0]);
    if (name == nullptr) return;
    has_opened = true;
    Record record(RecordKind::open);
    Dl_info caller{};
    if (&dladdr != nullptr) ::dladdr(frame.return_address, &caller);
    if (program_may_vanish || may_vanish(name) || may_vanish(caller.dli_fname)) keep_files(name, caller.dli_fname);
    record.text(name)
        .number(reinterpret_cast<unsigned long>(frame.arguments[1]) & 0xffffU)
        .number(exists(name) ? 1 : 0)
        .text(caller.dli_fname)
        .loaded_objects();
}

// A program that cannot start never gets as far as the shim, so its parent must tell.
void note_exec(const Hook& hook, const Frame& frame) {
    size_t position = hook.environment_argument;
    if (position == after_the_list)
        for (position = 2; argument(frame, position - 1) != nullptr;) ++position;
    Record record(RecordKind::exec);
    const void* subject = frame.arguments[hook.path_argument];
    const char* path = hook.subject == Subject::shell ? "/bin/sh" : static_cast<const char*>(subject);
    if (hook.subject == Subject::descriptor)
        record.open_file(static_cast<unsigned>(reinterpret_cast<unsigned long>(subject)));
    else
        record.text(path);
    char* const* variables = position == 0 ? environ : static_cast<char**>(argument(frame, position));
    record.number(hook.searches_path ? 1 : 0)
        .number(hook.subject == Subject::descriptor || exists(path) ? 1 : 0)
        .variables(variables);
    if (hook.subject == Subject::program && may_vanish(path))
        Record(RecordKind::keep).text(path).text("").text("").variables(variables);
}

}  // namespace

extern "C" [[gnu::used]] void* note_call(unsigned number, const Frame* frame) {
    begin();
    if (hooks[number].subject == Subject::library)
        note_open(*frame);
    else if (hooks[number].subject == Subject::root)
        Record(RecordKind::chroot).text(static_cast<const char*>(frame->arguments[0]));
    else
        note_exec(hooks[number], *frame);
    return real_functions[number];
}

}  // namespace libdoctor

extern "C" [[gnu::visibility("default")]] char* dlerror() noexcept {
    libdoctor::begin();
    char* text = libdoctor::real_dlerror();
    if (text != nullptr && libdoctor::has_opened)
        libdoctor::Record(libdoctor::RecordKind::answer).text(text).loaded_objects();
    return text;
}

// AddressSanitizer ends a program in which it is not the first library. Opened later, it should still do so.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
    return libdoctor::has_opened ? "" : "verify_asan_link_order=0";
}
