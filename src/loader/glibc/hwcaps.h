#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "loader/runtime.h"
#include "system/machine.h"

namespace libdoctor {

/// What glibc makes of the processor. A processor of another architecture is taken to have the baseline only.
class GlibcHwcaps {
public:
    GlibcHwcaps(const Runtime& runtime, const Machine& machine, std::string_view tunables);

    /// Equal wherever the same machine gives the same result.
    using Key = std::tuple<std::string, std::string_view, std::string, std::string>;
    static Key key_of(const Runtime& runtime, std::string_view tunables);

    /// To be tried inside each searched directory, in order, before the directory itself.
    const std::vector<std::string>& subdirectories() const { return subdirectories_; }

    /// The value of $PLATFORM.
    const std::string& platform() const { return platform_; }

    /// The x86 levels that the processor has, as ElfNotes counts them. Nothing if it is not this machine's.
    std::optional<uint32_t> x86_levels() const { return x86_levels_; }

    /// The one entry that the loader takes from among those of a name, or null.
    const CacheEntry* choose(const std::vector<CacheEntry>& entries) const;

private:
    void read_x86(const Machine& machine, std::string_view tunables, std::vector<std::string>& legacy_names);
    bool has_legacy(uint64_t hwcaps) const;

    Architecture architecture_;
    GlibcFeatures features_;
    std::vector<std::string> named_;  ///< Under glibc-hwcaps/, best first.
    std::vector<std::string> subdirectories_;
    std::string platform_;
    uint64_t legacy_bits_ = uint64_t{1} << 63U;  ///< "tls", which is always there.
    std::optional<uint32_t> x86_levels_;
};

}  // namespace libdoctor
