#include "system/linux/request_server.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>

#include "system/posix/descriptor.h"

namespace libdoctor {
namespace {

/// It ends without unwinding, as the objects around it are its parent's.
[[noreturn]] void serve(int listener, pid_t parent, const RequestServer::Handler& handle) {
    constexpr size_t longest_message = 256U << 10U;
    sigset_t all{};
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    ::setpgid(0, 0);  // Out of reach of a SIGSTOP to the job.
    ::prctl(PR_SET_DUMPABLE, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
        for (std::string message(longest_message, '\0'); ::getppid() == parent;) {
            const Descriptor client(::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
            if (!client) break;
            const timeval patience{.tv_sec = 1};
            ::setsockopt(client.number(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
            if (const ssize_t size = ::recv(client.number(), message.data(), message.size(), 0); size > 0)
                handle({message.data(), static_cast<size_t>(size)});
        }
    } catch (const std::exception&) {
        ::_exit(1);
    }
    ::_exit(0);
}

}  // namespace

RequestServer::RequestServer(std::string path, const Handler& handle) : path_(std::move(path)) {
    const Descriptor listener(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path_.copy(std::data(address.sun_path), sizeof address.sun_path) == sizeof address.sun_path ||
        ::bind(listener.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::chmod(path_.c_str(), S_IRWXU) != 0 || ::listen(listener.number(), SOMAXCONN) != 0)
        return;
    const pid_t parent = ::getpid();
    process_ = ::fork();
    if (process_ == 0) serve(listener.number(), parent, handle);
}

RequestServer::~RequestServer() {
    ::unlink(path_.c_str());
    if (process_ <= 0) return;
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
}

}  // namespace libdoctor
