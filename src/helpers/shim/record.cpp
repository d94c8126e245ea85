#include "helpers/shim/record.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <ctime>
#include <string_view>

#include "helpers/shim/keeper.h"
#include "helpers/shim/loaded_objects.h"

namespace libdoctor {

namespace {

constexpr size_t capacity = 4U << 20U;

std::array<char, PATH_MAX> log_path;
unsigned long image;

/// Returns where the digits start.
char* write_before(char* end, unsigned long value) {
    do {
        *--end = static_cast<char>('0' + (value % 10));
        value /= 10;
    } while (value != 0);
    return end;
}

/// Writing past the process's own limit would kill it.
bool has_room(long file, size_t size) {
    rlimit limit{};
    ::syscall(SYS_getrlimit, RLIMIT_FSIZE, &limit);
    const auto end = static_cast<unsigned long>(::syscall(SYS_lseek, file, 0L, SEEK_END));
    return end < largest_trace && end + size <= limit.rlim_cur;
}

// One write with O_APPEND cannot be torn by another thread or process.
void append_to_log(const char* record, size_t size) {
    const long file = ::syscall(SYS_openat, AT_FDCWD, log_path.data(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0) return;
    if (has_room(file, size)) ::syscall(SYS_write, file, record, size);
    ::syscall(SYS_close, file);
}

}  // namespace

const char* after_prefix(const char* text, const char* prefix) {
    while (*prefix != '\0')
        if (*text++ != *prefix++) return nullptr;
    return text;
}

bool file_exists(const char* path) { return ::syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0; }

void Record::begin_image(char* const* environment) {
    for (; environment != nullptr && *environment != nullptr; ++environment) {
        const char* rest = after_prefix(*environment, trace_variable);
        if (rest == nullptr || *rest != '=') continue;
        for (size_t i = 0; i + 1 < log_path.size() && rest[i + 1] != '\0'; ++i) log_path[i] = rest[i + 1];
    }
    find_keeper(log_path.data());
    timespec now{};
    ::syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    image = (static_cast<unsigned long>(::syscall(SYS_getpid)) << 40U) ^
            static_cast<unsigned long>((now.tv_sec * 1'000'000) + (now.tv_nsec / 1000));
}

// System calls are made directly, as other preloaded libraries may have their own open and write.
Record::Record(RecordKind kind) : saved_errno_(errno) {
    const long address = log_path[0] == '\0' ? -1
                                             : ::syscall(SYS_mmap, nullptr, capacity, PROT_READ | PROT_WRITE,
                                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1L, 0L);
    if (address == -1) return;
    bytes_ = reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
    bytes_[size_] = static_cast<char>(kind);
    size_ += 2;
    number(image)
        .number(static_cast<unsigned long>(::syscall(SYS_getpid)))
        .number(static_cast<unsigned long>(::syscall(SYS_gettid)));
    const long length = ::syscall(SYS_getcwd, bytes_ + size_, PATH_MAX);
    size_ += length > 0 ? static_cast<size_t>(length) : 1;
}

Record::~Record() {
    if (bytes_ != nullptr) {
        *reinterpret_cast<uint32_t*>(bytes_) = static_cast<uint32_t>(size_);
        if (bytes_[sizeof(uint32_t)] == static_cast<char>(RecordKind::keep))
            send_to_keeper(bytes_, size_);
        else
            append_to_log(bytes_, size_);
        ::syscall(SYS_munmap, bytes_, capacity);
    }
    errno = saved_errno_;
}

Record& Record::text(const char* field) {
    if (bytes_ == nullptr || size_ == capacity) return *this;
    while (field != nullptr && *field != '\0' && size_ + 1 < capacity) bytes_[size_++] = *field++;
    ++size_;
    return *this;
}

Record& Record::number(unsigned long value) {
    std::array<char, 21> digits{};
    return text(write_before(&digits.back(), value));
}

Record& Record::variables(char* const* environment) {
    for (; environment != nullptr && *environment != nullptr; ++environment)
        for (const char* prefix : traced_variables)
            if (after_prefix(*environment, prefix) != nullptr) text(*environment);
    return *this;
}

Record& Record::link_target(const char* path) {
    if (bytes_ == nullptr) return *this;
    const long length = ::syscall(SYS_readlinkat, AT_FDCWD, path, bytes_ + size_, PATH_MAX);
    size_ += length > 0 ? static_cast<size_t>(length) + 1 : 1;
    return *this;
}

Record& Record::open_file(unsigned descriptor) {
    constexpr std::string_view directory = "/proc/self/fd/";
    std::array<char, 32> path{};
    char* start = write_before(&path.back(), descriptor) - directory.size();
    for (size_t i = 0; i < directory.size(); ++i) start[i] = directory[i];
    return link_target(start);
}

Record& Record::file_contents(const char* path) {
    if (bytes_ == nullptr) return *this;
    const long file = ::syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    for (long got = 0; got >= 0 && file >= 0;) {
        size_ += static_cast<size_t>(got);
        got = ::syscall(SYS_read, file, bytes_ + size_, capacity - size_ - 1);
        if (got == 0) break;
    }
    if (file >= 0) ::syscall(SYS_close, file);
    return text("");
}

Record& Record::loaded_objects() {
    for_each_loaded_object([](const char* name, void* record) { static_cast<Record*>(record)->text(name); }, this);
    return *this;
}

}  // namespace libdoctor
