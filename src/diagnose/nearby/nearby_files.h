#pragma once

#include <string>
#include <vector>

#include "diagnose/nearby/nearby_results.h"
#include "diagnose/nearby/search_areas.h"
#include "format/static_archive.h"
#include "loader/process.h"
#include "support/memo.h"

namespace libdoctor {

/// The libraries around a process that its loader did not pick. Directories are read on first use, and once. Safe from
/// several threads.
class NearbyFiles {
public:
    static constexpr size_t most_entries_per_place = 40'000;
    static constexpr size_t most_entries = 400'000;

    explicit NearbyFiles(std::vector<std::string> named_directories) : named_(std::move(named_directories)) {}

    /// Looks around `needy`, the object with the unmet need, and around the target.
    NearbyResults survey(const Context& context, ObjectId needy, Reach reach) const;

    /// The directory must be tidy.
    const LibraryIndex& index_of(const FileTree& files, const std::string& directory) const {
        return *listing(files, {directory}).index;
    }

    /// The hashes of the names in a static archive's index.
    const ArchiveHashes& archive_hashes(const FileTree& files, const std::string& path) const;

    /// The directories of ld.so.conf.
    const std::vector<std::string>& listed_for_cache(const FileTree& files) const;

    /// The indices of a file's exports, by the hash of a key that `key_of` gives each name.
    const HashIndex& exports_by_key(const FileId& file, const Binary& binary,
                                    uint32_t (*key_of)(std::string_view)) const;

    /// Whether a directory is in reach only because of --search.
    bool was_named(const std::string& directory) const;
    const std::vector<std::string>& named() const { return named_; }
    /// The paths of the DLLs in and below a directory, by their names in lower case. The nearest come first.
    const std::multimap<std::string, std::string>& dlls_below(const FileTree& files,
                                                              const std::string& directory) const;

private:
    struct Listing {
        std::unique_ptr<LibraryIndex> index;
        size_t entries_read = 0;
        bool cut_short = false;
    };

    static Listing walk(const FileTree& files, const Area& area);
    const Listing& listing(const FileTree& files, const Area& area) const;

    const LibraryIndex& index_of_cache(const Context& context) const;

    std::vector<std::string> named_;
    TupleMemo<std::multimap<std::string, std::string>, uint64_t, std::string> dlls_;  ///< By tree and directory.
    Memo<uint64_t, std::vector<std::string>> ld_confs_;                               ///< By tree.
    TupleMemo<HashIndex, uint64_t, uint64_t, std::string> by_key_;                    ///< By file and architecture.
    Memo<FileId, ArchiveHashes, FileId::Hash> archives_;
    TupleMemo<Listing, uint64_t, std::string, unsigned> listings_;   ///< By tree and area.
    TupleMemo<Listing, uint64_t, std::string, std::string> caches_;  ///< By tree, cache and loader.
};

}  // namespace libdoctor
