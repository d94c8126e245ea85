#include "system/command.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "support/text.h"
#include "system/descriptor.h"

namespace libdoctor {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// Holds signals back, so that they can be waited for. Those that stop a job act as usual.
class HeldSignals {
public:
    HeldSignals() : child_handler_(std::signal(SIGCHLD, SIG_DFL)) {
        ::sigfillset(&held_);
        for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) ::sigdelset(&held_, signal);
        ::pthread_sigmask(SIG_BLOCK, &held_, &before_);
    }
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;

    /// What came for the command while it was ending should not end the diagnosis too.
    ~HeldSignals() {
        const timespec no_wait{};
        while (::sigtimedwait(&held_, nullptr, &no_wait) > 0) {
        }
        release();
    }

    void release() const {
        static_cast<void>(std::signal(SIGCHLD, child_handler_));
        ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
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

int wait_for(pid_t child, const HeldSignals& signals) {
    int status = 0;
    while (::waitpid(child, &status, WNOHANG) == 0) {
        // A terminal signals the whole job, so the child has those already. Only its hangup goes to a session's leader
        // alone.
        const siginfo_t signal = signals.next();
        const bool is_for_this_alone =
            signal.si_code <= 0 ? signal.si_pid != child : signal.si_signo == SIGHUP && ::getsid(0) == ::getpid();
        if (is_for_this_alone) ::kill(child, signal.si_signo);
    }
    return status;
}

}  // namespace

Ending run_to_end(const std::string& path, const std::vector<std::string>& words, const Environment& environment) {
    std::vector<std::string> arguments = words;
    std::vector<std::string> assignments;
    for (const auto& [name, value] : environment) assignments.push_back(std::string(name).append("=").append(value));

    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    const Descriptor reading(ends[0]);
    const Descriptor writing(ends[1]);
    const HeldSignals signals;
    const pid_t child = ::fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
        signals.release();
        ::execvpe(path.c_str(), pointers_to(arguments).data(), pointers_to(assignments).data());
        const int error = errno;
        ::_exit(::write(writing.number(), &error, sizeof error) > 0 && error == ENOENT ? 127 : 126);
    }

    const int status = wait_for(child, signals);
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
