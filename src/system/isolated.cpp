#include "system/isolated.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <system_error>

#include "support/text.h"
#include "system/descriptor.h"

namespace libdoctor {
namespace {

void lower_limit(int resource, rlim_t value) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, value);
    ::setrlimit(resource, &limit);
}

void limit_self(size_t input_size) {
    constexpr size_t megabyte = 1U << 20U;
    std::array<char, 32> pages{};
    const Descriptor statistics(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
    if (statistics && ::read(statistics.number(), pages.data(), pages.size() - 1) > 0)
        lower_limit(RLIMIT_AS, (leading_number(pages.data()) * static_cast<size_t>(::getpagesize())) +
                                   (512 * megabyte) + (30 * input_size));
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, 3 + (input_size / (2 * megabyte)));
    ::alarm(
        static_cast<unsigned>(60 + (input_size / megabyte)));  // In case it waits on a lock that another thread held.
    ::close(STDERR_FILENO);
}

bool transfer(int pipe, char* bytes, size_t size, bool is_writing) {
    while (size > 0) {
        const ssize_t done = is_writing ? ::write(pipe, bytes, size) : ::read(pipe, bytes, size);
        if (done < 0 && errno == EINTR) continue;
        if (done <= 0) return false;
        bytes += done;
        size -= static_cast<size_t>(done);
    }
    return true;
}

[[noreturn]] void be_the_child(int pipe, size_t input_size, const std::function<std::string()>& work) {
    try {
        limit_self(input_size);
        std::string result = work();
        auto size = std::bit_cast<std::array<char, sizeof(size_t)>>(result.size());
        ::_exit(transfer(pipe, size.data(), size.size(), true) && transfer(pipe, result.data(), result.size(), true)
                    ? 0
                    : 1);
    } catch (...) {
        ::_exit(1);
    }
}

}  // namespace

// The result comes with its length, since another thread's child may hold the pipe open after this one has ended.
std::optional<std::string> run_isolated(size_t input_size, const std::function<std::string()>& work) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    const Descriptor reading(ends[0]);
    pid_t child = 0;
    {
        const Descriptor writing(ends[1]);
        child = ::fork();
        if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
        if (child == 0) be_the_child(writing.number(), input_size, work);
    }
    std::array<char, sizeof(size_t)> size{};
    std::optional<std::string> result;
    if (transfer(reading.number(), size.data(), size.size(), false)) {
        result.emplace(std::bit_cast<size_t>(size), '\0');
        if (!transfer(reading.number(), result->data(), result->size(), false)) result.reset();
    }
    while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
    return result;
}

}  // namespace libdoctor
