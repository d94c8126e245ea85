#include "helpers/shim/crashes.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "helpers/shim/next_function.h"
#include "helpers/shim/record.h"

#ifdef __x86_64__
extern "C" void return_from_signal();
asm(".pushsection .text\n"
    "return_from_signal:\n"
    "    mov $15, %eax\n"  // rt_sigreturn
    "    syscall\n"
    ".popsection\n");
#endif

namespace libdoctor {
namespace {

using Handler = void (*)(int);

/// The kernel's own form. libc's sigaction may be a sanitizer's, which is not ready yet.
struct KernelAction {
    void (*handler)(int, siginfo_t*, void*) = nullptr;
    unsigned long flags = 0;
    void (*restorer)() = nullptr;
    unsigned long mask = 0;
};

std::atomic<void* const*> return_slot;
std::atomic<void*> return_address;
std::atomic<long> opening_thread;

void set_action(int number, const KernelAction* action, KernelAction* old) {
    ::syscall(SYS_rt_sigaction, number, action, old, sizeof action->mask);
}

bool is_opening(unsigned long stack) {
    if (opening_thread != ::syscall(SYS_gettid) || stack >= reinterpret_cast<unsigned long>(return_slot.load()))
        return false;
#ifdef __x86_64__
    return *return_slot == return_address;
#else
    // The callee saves the link register somewhere in its own frame.
    constexpr int words_in_frame = 64;
    for (int i = 0; i < words_in_frame; ++i)
        if (*(return_slot.load() - i) == return_address) return true;
    return false;
#endif
}

void on_crash(int number, siginfo_t* info, void* context) {
    const KernelAction by_default;
    set_action(number, &by_default, nullptr);
    const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
    const auto address = static_cast<unsigned long>(machine.gregs[REG_RIP]);
    const auto stack = static_cast<unsigned long>(machine.gregs[REG_RSP]);
#else
    const unsigned long address = machine.pc;
    const unsigned long stack = machine.sp;
#endif
    const long process = ::syscall(SYS_getpid);
    const bool was_sent = info->si_code <= 0;
    if (!was_sent || (number == SIGABRT && info->si_pid == process))
        Record(RecordKind::crash)
            .number(static_cast<unsigned long>(number))
            .number(address)
            .number(is_opening(stack) ? 1 : 0)
            .file_contents("/proc/self/maps");
    // A fault happens again on return, so that a core dump shows it as it was.
    if (was_sent) ::syscall(SYS_tgkill, process, ::syscall(SYS_gettid), number);
}

bool is_ours(Handler handler) { return reinterpret_cast<void*>(handler) == reinterpret_cast<void*>(on_crash); }

/// Looked up by watch_for_crashes, as a signal handler may call these and must take no lock.
std::atomic<void*> real_sigaction;
std::atomic<void*> real_signal;
std::atomic<void*> real_sysv_signal;

void* function_in(std::atomic<void*>& known, const char* name) {
    if (known == nullptr) known = next_function(name);
    return known;
}

Handler set_handler(void* function, int number, Handler handler) {
    const Handler old = reinterpret_cast<Handler (*)(int, Handler)>(function)(number, handler);
    return is_ours(old) ? SIG_DFL : old;
}

}  // namespace

void watch_for_crashes() {
    function_in(real_sigaction, "sigaction");
    function_in(real_signal, "signal");
    function_in(real_sysv_signal, "__sysv_signal");
    KernelAction action{on_crash, SA_SIGINFO};
#ifdef __x86_64__
    constexpr unsigned long has_restorer = 0x04000000;
    action.flags |= has_restorer;
    action.restorer = return_from_signal;
#endif
    for (const int number : {SIGSEGV, SIGILL, SIGBUS, SIGFPE, SIGABRT}) {
        KernelAction old;
        set_action(number, nullptr, &old);
        if (old.handler == nullptr) set_action(number, &action, nullptr);
    }
}

void remember_open(const Frame& frame) {
    opening_thread = ::syscall(SYS_gettid);
    return_slot = &frame.return_address;
    return_address = frame.return_address;
}

}  // namespace libdoctor

// Java, Go and Rust act differently if they find a handler in place.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int sigaction(int number, const struct sigaction* action,
                                                        struct sigaction* old) noexcept {
    void* function = libdoctor::function_in(libdoctor::real_sigaction, "sigaction");
    const int result = reinterpret_cast<decltype(&sigaction)>(function)(number, action, old);
    if (result == 0 && old != nullptr && libdoctor::is_ours(old->sa_handler)) {
        old->sa_handler = SIG_DFL;
        old->sa_flags = 0;
    }
    return result;
}

extern "C" [[gnu::visibility("default")]] libdoctor::Handler signal(int number, libdoctor::Handler handler) noexcept {
    return libdoctor::set_handler(libdoctor::function_in(libdoctor::real_signal, "signal"), number, handler);
}

extern "C" [[gnu::visibility("default")]] libdoctor::Handler __sysv_signal(int number,
                                                                           libdoctor::Handler handler) noexcept {
    return libdoctor::set_handler(libdoctor::function_in(libdoctor::real_sysv_signal, "__sysv_signal"), number,
                                  handler);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,readability-identifier-naming)
