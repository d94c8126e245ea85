#include "system/helper_program.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "system/linux/messages.h"
#include "system/module.h"
#include "system/posix/descriptor.h"

namespace libdoctor {
namespace {

std::array<int, 2> connected_sockets() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot make a socket");
    return ends;
}

/// It gets no environment, since a broken one is what libdoctor is often run in.
pid_t spawn(std::string path, const Descriptor& socket) {
    posix_spawn_file_actions_t actions{};
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, socket.number(), STDIN_FILENO);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO}) ::posix_spawn_file_actions_addclose(&actions, output);
    const std::array<char*, 2> arguments{path.data(), nullptr};
    pid_t process = 0;
    const int error = ::posix_spawn(&process, path.c_str(), &actions, nullptr, arguments.data(), &arguments[1]);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + path);
    return process;
}

}  // namespace

class HelperProgram::Instance {
public:
    Instance(std::string path, std::array<int, 2> ends)
        : socket_(ends[0]), process_(spawn(std::move(path), Descriptor(ends[1]))) {}
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance() {
        ::kill(process_, SIGKILL);
        while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }

    int socket() const { return socket_.number(); }

private:
    Descriptor socket_;
    pid_t process_;
};

HelperProgram::HelperProgram(std::string name, std::string purpose)
    : name_(std::move(name)), purpose_(std::move(purpose)) {}

HelperProgram::~HelperProgram() = default;

std::unique_ptr<HelperProgram::Instance> HelperProgram::take_instance() const {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
        std::unique_ptr<Instance> idle = std::move(idle_.back());
        idle_.pop_back();
        return idle;
    }
    const std::string path = helper_path(name_, purpose_);
    auto started = std::make_unique<Instance>(path, connected_sockets());
    // A helper that cannot start must not be taken for one that its input has ended.
    if (!receive_message(started->socket())) throw Error(purpose_ + " needs " + path + ", which does not start");
    return started;
}

std::optional<std::string> HelperProgram::call(std::string_view request) const {
    std::unique_ptr<Instance> instance = take_instance();
    std::optional<std::string> answer =
        send_message(instance->socket(), request) ? receive_message(instance->socket()) : std::nullopt;
    const std::scoped_lock lock(mutex_);
    if (answer) idle_.push_back(std::move(instance));
    return answer;
}

}  // namespace libdoctor
