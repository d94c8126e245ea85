#include "system/isolated.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <ctime>
#include <system_error>
#include <utility>

#include "support/text.h"
#include "system/descriptor.h"

namespace libdoctor {
namespace {

using Length = std::array<char, sizeof(size_t)>;

/// Asked whenever a socket's timeout runs out. The child's end has none.
using KeepsWaiting = std::function<bool()>;

bool may_try_again(const KeepsWaiting& keeps_waiting) { return errno == EINTR || (errno == EAGAIN && keeps_waiting()); }

bool send_all(int socket, std::string_view bytes, const KeepsWaiting& keeps_waiting) {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && !may_try_again(keeps_waiting)) return false;
        if (sent > 0) bytes.remove_prefix(static_cast<size_t>(sent));
    }
    return true;
}

bool receive_all(int socket, char* bytes, size_t size, const KeepsWaiting& keeps_waiting) {
    for (size_t done = 0; done < size;) {
        const ssize_t received = ::recv(socket, bytes + done, size - done, 0);
        if (received == 0 || (received < 0 && !may_try_again(keeps_waiting))) return false;
        if (received > 0) done += static_cast<size_t>(received);
    }
    return true;
}

bool send_message(int socket, std::string_view message, const KeepsWaiting& keeps_waiting = {}) {
    const auto length = std::bit_cast<Length>(message.size());
    return send_all(socket, {length.data(), length.size()}, keeps_waiting) && send_all(socket, message, keeps_waiting);
}

std::optional<std::string> receive_message(int socket, const KeepsWaiting& keeps_waiting = {}) {
    Length length{};
    if (!receive_all(socket, length.data(), length.size(), keeps_waiting)) return std::nullopt;
    std::string message(std::bit_cast<size_t>(length), '\0');
    if (!receive_all(socket, message.data(), message.size(), keeps_waiting)) return std::nullopt;
    return message;
}

std::chrono::nanoseconds processor_time_of(pid_t process) {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &used);
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

void set_limit(int resource, rlim_t value) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_max, value);
    ::setrlimit(resource, &limit);
}

void set_limits_for(size_t input_size) {
    constexpr size_t megabyte = 1U << 20U;
    std::array<char, 32> pages{};
    const Descriptor statistics(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
    if (statistics && ::read(statistics.number(), pages.data(), pages.size() - 1) > 0)
        set_limit(RLIMIT_AS, (leading_number(pages.data()) * static_cast<size_t>(::getpagesize())) + (1024 * megabyte) +
                                 (40 * input_size));
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    set_limit(RLIMIT_CPU,
              static_cast<size_t>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) + 4 + (input_size / megabyte));
}

[[noreturn]] void serve(int socket, const Isolated::Work& work) {
    set_limit(RLIMIT_CORE, 0);
    ::close(STDOUT_FILENO);
    ::close(STDERR_FILENO);
    try {
        while (const std::optional<std::string> input = receive_message(socket)) {
            set_limits_for(input->size());
            if (!send_message(socket, work(*input))) break;
        }
    } catch (...) {
        ::_exit(1);
    }
    ::_exit(0);
}

std::array<int, 2> connected_sockets() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot make a socket");
    return ends;
}

}  // namespace

class Isolated::Child {
public:
    Child(const Work& work, std::array<int, 2> ends) : socket_(ends[0]), process_(::fork()) {
        const Descriptor its_end(ends[1]);
        if (process_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
        if (process_ > 0) return;
        ::close(ends[0]);
        serve(ends[1], work);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        ::kill(process_, SIGKILL);
        while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }

    /// Gives up once the child has been all but idle for `patience` seconds. A sanitizer's own thread never quite
    /// rests.
    std::optional<std::string> call(std::string_view input, time_t patience) {
        const timeval timeout{patience, 0};
        for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
            ::setsockopt(socket_.number(), SOL_SOCKET, option, &timeout, sizeof timeout);
        auto used = processor_time_of(process_);
        const KeepsWaiting is_at_work = [&] {
            const auto used_before = std::exchange(used, processor_time_of(process_));
            is_stalled_ = (used - used_before) * 100 < std::chrono::seconds(patience);
            return !is_stalled_;
        };
        return send_message(socket_.number(), input, is_at_work) ? receive_message(socket_.number(), is_at_work)
                                                                 : std::nullopt;
    }

    bool is_stalled() const { return is_stalled_; }

private:
    Descriptor socket_;
    pid_t process_;
    bool is_stalled_ = false;
};

Isolated::Isolated(Work work) : work_(std::move(work)) {}
Isolated::~Isolated() = default;

std::unique_ptr<Isolated::Child> Isolated::take_child() {
    // Starting under the lock keeps one child from inheriting another's end, and so hiding its death.
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<Child>(work_, connected_sockets());
    std::unique_ptr<Child> child = std::move(idle_.back());
    idle_.pop_back();
    return child;
}

// A lock that another thread held at the fork stays taken in the child. That is no fault of the input, so another child
// gets it. Patience grows, in case it is only a slow disk.
std::optional<std::string> Isolated::call(std::string_view input) {
    for (const time_t patience : {1, 5, 30}) {
        std::unique_ptr<Child> child = take_child();
        std::optional<std::string> result = child->call(input, patience);
        if (child->is_stalled()) continue;
        const std::scoped_lock lock(mutex_);
        if (result) idle_.push_back(std::move(child));
        return result;
    }
    return std::nullopt;
}

}  // namespace libdoctor
