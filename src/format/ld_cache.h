#pragma once

#include <vector>

#include "format/bytes.h"
#include "support/memo.h"
#include "system/mapped_file.h"

namespace libdoctor {

struct CacheEntry {
    std::string_view name;
    std::string_view path;
    uint32_t flags = 0;             ///< Say which architecture the file is for.
    bool in_subdirectory = false;   ///< It lies in a glibc-hwcaps subdirectory.
    std::string_view subdirectory;  ///< Empty if the loader cannot read the name.
    uint32_t x86_level = 0;         ///< What such an entry needs: 0 is the baseline, 1 is x86-64-v2.
    uint64_t legacy_hwcaps = 0;
};

/// ld.so.cache in its old, new or combined format. A file that the loader would not use has no entries.
class LdCache {
public:
    LdCache() = default;
    LdCache(MappedFile file, std::endian order);

    /// Whether there is a file and it is no usable cache.
    bool is_damaged() const { return damaged_; }

    bool is_empty() const { return count_ == 0; }
    std::vector<CacheEntry> entries() const;

    /// Found by the loader's own binary search, so a badly sorted cache misses here as it does there.
    const std::vector<CacheEntry>& entries_named(std::string_view name) const;

private:
    void read_header(const Bytes& file);
    void read_new_header(const Bytes& file, uint64_t start);
    void read_subdirectories(const Bytes& file, uint64_t extension);
    CacheEntry entry(uint64_t index) const;
    std::vector<CacheEntry> search(std::string_view name) const;

    MappedFile file_;
    std::endian order_ = std::endian::native;
    Bytes table_;
    Bytes strings_;
    uint64_t entry_size_ = 24;
    uint64_t count_ = 0;
    std::vector<std::string_view> subdirectories_;
    bool damaged_ = false;
    using Answers = Memo<std::string, std::vector<CacheEntry>>;
    std::shared_ptr<const Answers> answers_ = std::make_shared<Answers>();
};

/// The bytes of a cache in the new format. Of two entries for one name the first wins. Those for a subdirectory of
/// hardware capabilities are left out.
std::string write_ld_cache(std::vector<CacheEntry> entries, std::endian order);

}  // namespace libdoctor
