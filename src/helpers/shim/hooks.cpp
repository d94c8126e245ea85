// The library that `libdoctor run` preloads. It notes each dlopen and exec, and a few of the files that are looked at.
// Then it jumps to the real function.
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
#include <cstdlib>

#include "helpers/shim/crashes.h"
#include "helpers/shim/frame.h"
#include "helpers/shim/keeper.h"
#include "helpers/shim/loaded_objects.h"
#include "helpers/shim/next_function.h"
#include "helpers/shim/record.h"
#include "helpers/shim/touches.h"

// Both are missing where glibc is older than 2.34 and the program has no libdl. It then calls no dlopen either.
#pragma weak dladdr
extern "C" [[gnu::weak, gnu::visibility("default")]] const char* gnu_get_libc_version();
#pragma weak on_exit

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
    hook _exit, 14
    hook open, 15
    hook open64, 16
    hook fopen, 17
    hook fopen64, 18
    hook access, 19
    hook stat, 20
    hook stat64, 21
    hook __xstat, 22
    hook __xstat64, 23
    .popsection
)");

namespace libdoctor {
namespace {

enum class Subject : char { library, program, shell, descriptor, root, status, read_file, sought_file };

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
                                            {"chroot", Subject::root},
                                            {"_exit", Subject::status},
                                            {"open", Subject::read_file},
                                            {"open64", Subject::read_file},
                                            {"fopen", Subject::read_file},
                                            {"fopen64", Subject::read_file},
                                            {"access", Subject::sought_file},
                                            {"stat", Subject::sought_file},
                                            {"stat64", Subject::sought_file},
                                            {"__xstat", Subject::sought_file, 1},
                                            {"__xstat64", Subject::sought_file, 1}});

std::array<void*, hooks.size()> real_functions;
char* (*real_dlerror)();
std::atomic<bool> has_begun;
std::atomic<bool> has_opened;
bool program_may_vanish;

constexpr const char* own_program = "/proc/self/exe";

char* nothing() { return nullptr; }

/// glibc has had a function called stat only since 2.33, but a program may now find the shim's.
int own_stat(const char* path, void* status) {
    return static_cast<int>(::syscall(SYS_newfstatat, AT_FDCWD, path, status, 0L));
}

void* real(const char* name, void* otherwise = reinterpret_cast<void*>(nothing)) {
    void* function = next_function(name);
    return function != nullptr ? function : otherwise;
}

void find_real_functions() {
    for (size_t i = 0; i < hooks.size(); ++i) {
        const char* name = hooks[i].name;
        // musl has no open64 and the like. Each follows its plain form in the table.
        if (const char* rest = i == 0 ? nullptr : after_prefix(name, hooks[i - 1].name);
            rest != nullptr && *rest == '6')
            real_functions[i] = real(name, real_functions[i - 1]);
        else
            real_functions[i] =
                after_prefix(name, "stat") != nullptr ? real(name, reinterpret_cast<void*>(own_stat)) : real(name);
    }
    real_dlerror = reinterpret_cast<char* (*)()>(real("dlerror"));
}

void note_exit(int status, void* /*unused*/ = nullptr) {
    if (has_opened || has_noted_touches()) Record(RecordKind::exit).number(static_cast<unsigned>(status));
}

/// A launcher may unpack its libraries, name their folder in LD_LIBRARY_PATH, and remove it again.
bool search_path_may_vanish(char* const* variables) {
    for (; variables != nullptr && *variables != nullptr; ++variables) {
        const char* list = after_prefix(*variables, "LD_LIBRARY_PATH=");
        if (list == nullptr) continue;
        constexpr size_t longest = 512;
        std::array<char, longest> first;  // NOLINT(cppcoreguidelines-pro-type-member-init): there may be no memset.
        size_t size = 0;
        for (; list[size] != '\0' && list[size] != ':' && size + 1 < longest; ++size) first[size] = list[size];
        first[size] = '\0';
        return may_vanish(first.data());
    }
    return false;
}

void keep_files(const char* library, const char* caller, char* const* variables) {
    Record(RecordKind::keep).link_target(own_program).text(library).text(caller).variables(variables);
}

// Another library's constructor may run before the shim's, and call a hook.
void begin(char* const* variables = environ) {
    if (has_begun) return;
    find_real_functions();
    // A sanitizer calls dlerror before libc has set up the environment.
    if (variables == nullptr || has_begun.exchange(true)) return;
    const int saved_errno = errno;
    Record::begin_image(variables);
    prepare_listing();
    watch_for_crashes();
    if (&on_exit != nullptr) ::on_exit(note_exit, nullptr);
    const auto* started_as =
        reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
    program_may_vanish = may_vanish(own_program) || may_vanish(started_as) || search_path_may_vanish(variables);
    if (program_may_vanish) keep_files("", "", variables);
    Record(RecordKind::start).link_target(own_program).variables(variables);
    errno = saved_errno;
}

// glibc runs this before all other constructors, its own included, and passes the environment. musl passes nothing.
[[gnu::constructor]] void construct(int /*count*/, char** /*arguments*/, char** variables) {
    begin(environ != nullptr || &gnu_get_libc_version == nullptr ? environ : variables);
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

void note_open(const Frame& frame) {
    if (const char* text = take_pending_error()) Record(RecordKind::result).text(text).loaded_objects();
    const auto* name = static_cast<const char*>(frame.arguments[0]);
    if (name == nullptr) return;
    has_opened = true;
    Record record(RecordKind::open);
    Dl_info caller{};
    if (&dladdr != nullptr) ::dladdr(frame.return_address, &caller);
    if (program_may_vanish || may_vanish(name) || may_vanish(caller.dli_fname))
        keep_files(name, caller.dli_fname, environ);
    remember_open(frame);
    record.text(name)
        .number(reinterpret_cast<unsigned long>(frame.arguments[1]) & 0xffffU)
        .number(file_exists(name) ? 1 : 0)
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
        .number(hook.subject == Subject::descriptor || file_exists(path) ? 1 : 0)
        .variables(variables);
    if (hook.subject == Subject::program && after_prefix(hook.name, "execv") != nullptr)
        note_if_asking_linker(static_cast<char**>(frame.arguments[1]));
    if (hook.subject != Subject::descriptor && (may_vanish(path) || search_path_may_vanish(variables)))
        Record(RecordKind::keep).text(path).text("").text("").variables(variables);
}

}  // namespace

extern "C" [[gnu::used]] void* note_call(unsigned number, const Frame* frame) {
    begin();
    const Hook& hook = hooks[number];
    const auto* path = static_cast<const char*>(frame->arguments[hook.path_argument]);
    switch (hook.subject) {
        case Subject::library: note_open(*frame); break;
        case Subject::root: Record(RecordKind::chroot).text(path); break;
        case Subject::status: note_exit(static_cast<int>(reinterpret_cast<long>(path))); break;
        case Subject::read_file:
        case Subject::sought_file: note_touch(path, hook.subject == Subject::read_file); break;
        default: note_exec(hook, *frame);
    }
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
