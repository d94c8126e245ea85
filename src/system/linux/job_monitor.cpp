#include "system/linux/job_monitor.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "system/linux/processes.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

constexpr char wake_request = 0;  // Any other is a signal's number.

std::array<int, 2> socket_pair() {
    std::array ends{-1, -1};
    ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    return ends;
}

/// Otherwise `pkill libdoctor` would look like a signal to the group.
void change_name() {
    ::prctl(PR_SET_NAME, "job-monitor");
    std::memset(program_invocation_name, 0, read_all("/proc/self/cmdline").or_empty().size());
}

void answer_requests(int socket, pid_t command) {
    constexpr int milliseconds_between_looks = 50;
    const pid_t parent = ::getppid();
    for (bool must_wake = false;;) {
        if (pollfd next{socket, POLLIN, 0}; ::poll(&next, 1, must_wake ? milliseconds_between_looks : -1) <= 0) {
            if (must_wake && is_stopped(command) == false) ::kill(parent, SIGCONT);
            continue;
        }
        char message = 0;
        if (::recv(socket, &message, 1, 0) != 1) return;
        must_wake = message == wake_request;
        if (must_wake) continue;
        message = take_pending(message) ? 1 : 0;
        ::send(socket, &message, 1, MSG_NOSIGNAL);
    }
}

}  // namespace

JobMonitor::JobMonitor(pid_t command) : JobMonitor(command, socket_pair()) {}

JobMonitor::JobMonitor(pid_t command, std::array<int, 2> ends) : socket_(ends[0]), process_(socket_ ? ::fork() : -1) {
    const Descriptor its_end(ends[1]);
    if (process_ != 0) return;
    ::close(ends[0]);
    change_name();
    answer_requests(ends[1], command);
    ::_exit(0);
}

JobMonitor::~JobMonitor() {
    if (process_ <= 0) return;
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
}

bool JobMonitor::take_signal(int signal) const {
    // The whole job was stopped, and then this process alone was continued.
    const bool was_stopped = process_ > 0 && is_stopped(process_) == true;
    if (was_stopped) ::kill(process_, SIGCONT);
    auto message = static_cast<char>(signal);
    const bool had_it = ::send(socket_.number(), &message, 1, MSG_NOSIGNAL) == 1 &&
                        ::recv(socket_.number(), &message, 1, 0) == 1 && message != 0;
    return had_it && (!was_stopped || signal != SIGCONT);
}

void JobMonitor::wake_with_command() const { ::send(socket_.number(), &wake_request, 1, MSG_NOSIGNAL); }

bool take_pending(int signal) {
    sigset_t only{};
    ::sigaddset(&only, signal);
    const timespec no_wait{};
    return ::sigtimedwait(&only, nullptr, &no_wait) == signal;
}

}  // namespace libdoctor
