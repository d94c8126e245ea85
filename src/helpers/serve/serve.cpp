#include "helpers/serve/serve.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "system/linux/messages.h"

namespace libdoctor {
namespace {

/// A program that uses the library may have opened anything without O_CLOEXEC. Holding on to it could keep a pipe
/// from ending, or a lock from being freed.
void close_inherited_descriptors() {
    std::vector<int> numbers;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
        numbers.push_back(std::stoi(entry.path().filename()));
    for (const int number : numbers)
        if (number != STDIN_FILENO) ::close(number);
}

/// PR_SET_PDEATHSIG would not do: it comes when the parent's thread ends, and another may still need this process.
[[noreturn]] void end_with_parent() {
    pollfd socket{STDIN_FILENO, POLLRDHUP, 0};
    while (::poll(&socket, 1, -1) <= 0) {
    }
    ::_exit(0);
}

void set_limit(int resource, rlim_t value) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_max, value);
    ::setrlimit(resource, &limit);
}

std::string answer_within_limits(const Answerer& answer, std::string_view request) {
    constexpr size_t megabyte = 1U << 20U;
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    set_limit(RLIMIT_AS, (pages * static_cast<size_t>(::getpagesize())) + (1024 * megabyte) + (40 * request.size()));
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    set_limit(RLIMIT_CPU,
              static_cast<size_t>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) + 4 + (request.size() / megabyte));
    return answer(request);
}

}  // namespace

void serve(const Answerer& answer) {
    try {
        close_inherited_descriptors();
        set_limit(RLIMIT_CORE, 0);
        std::thread(end_with_parent).detach();
        for (std::string reply; send_message(STDIN_FILENO, reply);) {
            const std::optional<std::string> request = receive_message(STDIN_FILENO);
            if (!request) break;
            reply = answer_within_limits(answer, *request);
        }
        ::_exit(0);
    } catch (...) {
        ::_exit(1);
    }
}

}  // namespace libdoctor
