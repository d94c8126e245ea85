#include "system/linux/command.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "support/text.h"
#include "system/linux/job_monitor.h"
#include "system/linux/processes.h"
#include "system/posix/descriptor.h"

namespace libdoctor {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

struct Pipe {
    Descriptor reading;
    Descriptor writing;
};

Pipe make_pipe(int flags) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC | flags) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Holds signals back, so that they can be waited for.
class HeldSignals {
public:
    HeldSignals() : child_handler_(std::signal(SIGCHLD, SIG_DFL)) {
        ::sigfillset(&held_);

        ::pthread_sigmask(SIG_BLOCK, &held_, &before_);
    }
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;

    /// What came for the command while it was ending should not end the diagnosis too.
    ~HeldSignals() {
        for (siginfo_t late{}; take_waiting(late);) {
        }
        release();
    }

    void release() const {
        static_cast<void>(std::signal(SIGCHLD, child_handler_));
        ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }

    bool take_waiting(siginfo_t& signal) const {
        const timespec no_wait{};
        return ::sigtimedwait(&held_, &signal, &no_wait) > 0;
    }

    siginfo_t next() const {
        siginfo_t signal{};
        while (::sigwaitinfo(&held_, &signal) < 0) {
        }
        return signal;
    }

private:
    void (*child_handler_)(int);
    sigset_t held_{};
    sigset_t before_{};
};

/// Gives the command each signal that it would have had alone, once.
void pass_on(const siginfo_t& signal, pid_t child, const JobMonitor& monitor) {
    const int number = signal.si_signo;
    const bool is_from_kernel = signal.si_code > 0;
    if (is_from_kernel ? number == SIGCHLD : signal.si_pid == monitor.process()) return;
    const bool was_for_group = monitor.process() > 0 ? monitor.take_signal(number) : is_from_kernel;
    // The monitor may have had two as one.
    while (was_for_group && number < SIGRTMIN && take_pending(number)) monitor.take_signal(number);

    if (!is_from_kernel && signal.si_pid == child) {
        if (!was_for_group) ::kill(::getppid(), number);  // It was meant for whoever started the command.
    } else if (!was_for_group || ::getpgid(child) != ::getpgrp() || (number == SIGCONT && is_stopped(child) == true)) {
        ::kill(child, number);
    }
}

/// A shell takes the terminal back when its own child stops.
void stop_too(int signal, const JobMonitor& monitor) {
    monitor.wake_with_command();
    sigset_t only{};
    ::sigaddset(&only, signal);
    const auto handler = std::signal(signal, SIG_DFL);
    ::kill(::getpid(), signal);
    ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    ::pthread_sigmask(SIG_BLOCK, &only, nullptr);
    static_cast<void>(std::signal(signal, handler));
    monitor.take_signal(signal);
}

/// The command waits for `release` with its signals blocked. One that came for the group before the monitor was there
/// is passed on until then, and so merges with the command's own copy.
int wait_for(pid_t child, const HeldSignals& signals, int release) {
    const JobMonitor monitor(child);
    for (siginfo_t early{}; signals.take_waiting(early);) pass_on(early, child, monitor);
    write_all(release, "1");
    for (int status = 0;;) {
        if (::waitpid(child, &status, WNOHANG | WUNTRACED) == 0)
            pass_on(signals.next(), child, monitor);
        else if (WIFSTOPPED(status))
            stop_too(WSTOPSIG(status), monitor);
        else
            return status;
    }
}

}  // namespace

Ending run_to_end(const std::string& path, const std::vector<std::string>& words, const Environment& environment) {
    std::vector<std::string> arguments = words;
    std::vector<std::string> assignments;
    for (const auto& [name, value] : environment) assignments.push_back(std::string(name).append("=").append(value));

    const auto [reading, writing] = make_pipe(O_NONBLOCK);
    const Pipe release = make_pipe(0);

    const HeldSignals signals;
    const pid_t child = ::fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
        if (char go = 0; ::read(release.reading.number(), &go, 1) != 1) ::_exit(126);
        signals.release();
        ::execvpe(path.c_str(), pointers_to(arguments).data(), pointers_to(assignments).data());
        const int error = errno;
        ::_exit(::write(writing.number(), &error, sizeof error) > 0 && error == ENOENT ? 127 : 126);
    }

    const int status = wait_for(child, signals, release.writing.number());
    Ending ending{.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    ending.status = ending.signal != 0 ? 128 + ending.signal : WEXITSTATUS(status);
    if (::read(reading.number(), &ending.exec_error, sizeof ending.exec_error) < 0) ending.exec_error = 0;
    return ending;
}

void die_of(int signal) {
    ::prctl(PR_SET_DUMPABLE, 0);
    static_cast<void>(std::signal(signal, SIG_DFL));
    const sigset_t none{};
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    ::kill(::getpid(), signal);
    ::_exit(128 + signal);
}

std::string signal_name(int signal) {
    const auto names = split_words("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM");
    const auto position = static_cast<size_t>(signal - 1);
    return position < names.size() ? "SIG" + std::string(names[position]) : "signal " + std::to_string(signal);
}

}  // namespace libdoctor
