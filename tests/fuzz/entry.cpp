// libFuzzer's way in. The variable FUZZ_TARGET names the target.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "system/machine.h"
#include "targets.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace libdoctor;
    static const auto target = std::ranges::find(fuzz_targets(), this_environment()["FUZZ_TARGET"], &FuzzTarget::name);
    if (target == fuzz_targets().end()) std::abort();
    target->feed({reinterpret_cast<const char*>(data), size});
    return 0;
}
