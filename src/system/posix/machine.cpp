#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "system/host.h"

namespace libdoctor {

// NOLINTNEXTLINE(readability-redundant-declaration): macOS has it in no header.
extern "C" char** environ;

Machine this_machine() {
    Machine machine{.user = ::getuid(), .group = ::getgid()};
    utsname system{};
    ::uname(&system);
    machine.name = system.nodename;
    machine.processor = system.machine;
    machine.kernel = system.release;
    if (machine.processor == "arm64" || is_translated()) machine.processor = "aarch64";
    read_processor(machine);
    add_linux_details(machine);
    return machine;
}

std::string_view host_system() {
#ifdef __APPLE__
    return "macOS";
#else
    return "Linux";
#endif
}

uint64_t address_space_limit() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_AS, &limit);
    return limit.rlim_cur;
}

Environment this_environment() {
    std::vector<std::string_view> assignments;
    for (char** entry = environ; *entry != nullptr; ++entry) assignments.emplace_back(*entry);
    return parse_environment(assignments);
}

}  // namespace libdoctor
