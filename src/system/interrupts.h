#pragma once

#include <array>

namespace libdoctor {

/// While this lives, Ctrl-C and its like only leave a mark. The signal takes effect when this ends, after whatever was
/// made since has been cleaned up.
class DeferredInterrupts {
public:
    DeferredInterrupts();
    DeferredInterrupts(const DeferredInterrupts&) = delete;
    DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
    ~DeferredInterrupts();

private:
    std::array<void (*)(int), 4> handlers_{};
};

/// Throws Error if such a signal has come.
void stop_if_interrupted();

}  // namespace libdoctor
