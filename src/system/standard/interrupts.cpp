#include "system/interrupts.h"

#include <atomic>
#include <csignal>
#include <tuple>

#include "libdoctor/error.h"

namespace libdoctor {
namespace {

#ifdef SIGHUP
constexpr std::array interrupts{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
#else
constexpr std::array interrupts{SIGINT, SIGTERM, SIGBREAK};
#endif
std::atomic<int> pending_interrupt = 0;

void note_interrupt(int signal) { pending_interrupt = signal; }

}  // namespace

DeferredInterrupts::DeferredInterrupts() {
    for (size_t i = 0; i < interrupts.size(); ++i) {
        handlers_.at(i) = std::signal(interrupts.at(i), note_interrupt);
        if (handlers_.at(i) == SIG_IGN) std::ignore = std::signal(interrupts.at(i), SIG_IGN);
    }
}

DeferredInterrupts::~DeferredInterrupts() {
    for (size_t i = 0; i < interrupts.size(); ++i) std::ignore = std::signal(interrupts.at(i), handlers_.at(i));
    if (const int signal = pending_interrupt.exchange(0)) std::ignore = std::raise(signal);
}

void stop_if_interrupted() {
    if (pending_interrupt != 0) throw Error("interrupted");
}

}  // namespace libdoctor
