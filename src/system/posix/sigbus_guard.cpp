#include "system/sigbus_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstdint>

namespace libdoctor {
namespace {

// A signal handler can reach nothing but globals. These are the latest losses.
std::array<std::atomic<uintptr_t>, 1024> lost;
std::atomic<size_t> losses;

void replace_page(int signal, siginfo_t* fault, void*) {
    const auto size = static_cast<size_t>(::getpagesize());
    const auto address = std::bit_cast<uintptr_t>(fault->si_addr);
    if (fault->si_code == BUS_ADRERR && ::mmap(static_cast<char*>(fault->si_addr) - (address % size), size, PROT_READ,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
        lost[losses++ % lost.size()] = address;
        return;
    }
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
}

bool lies_in(uintptr_t address, std::string_view mapped) {
    return address - std::bit_cast<uintptr_t>(mapped.data()) < mapped.size();
}

}  // namespace

void install_sigbus_guard() {
    struct sigaction action{};
    action.sa_sigaction = replace_page;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, nullptr);
}

bool has_any_lost_pages() { return losses > 0; }

bool has_lost_pages(std::string_view mapped) {
    return has_any_lost_pages() &&
           std::ranges::any_of(lost, [&](uintptr_t address) { return lies_in(address, mapped); });
}

void forget_lost_pages(std::string_view mapped) {
    if (!has_any_lost_pages()) return;
    for (std::atomic<uintptr_t>& address : lost)
        if (lies_in(address, mapped)) address = 0;
}

}  // namespace libdoctor
