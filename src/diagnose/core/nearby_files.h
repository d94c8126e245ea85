#pragma once

#include <string>
#include <vector>

#include "diagnose/core/shelf.h"
#include "format/static_archive.h"
#include "loader/process.h"
#include "support/memo.h"

namespace libdoctor {

/// How far a search for a fix goes.
enum class Reach : uint8_t {
    likely,      ///< --search, the neighbours, the search paths, the cache and the toolkits' homes.
    everywhere,  ///< Also the other places where software is installed.
};

/// The places that a search came across. It gives their files nearest first, and each path once.
class Survey {
public:
    struct File {
        std::string path;
        size_t distance = 0;  ///< 0 for --search, 1 for neighbours, and so on.
    };

    void add(const Shelf& shelf, size_t distance) { shelves_.emplace_back(&shelf, distance); }
    void note_cut_short(const std::string& sentence);

    /// By the file's name, in any letter case.
    std::vector<File> starting_with(std::string_view start) const;
    // These two may name more than have any of the symbols.
    std::vector<File> libraries_with(const Context& context, std::span<const SymbolName> symbols);
    std::vector<File> archives_with(const Context& context, std::span<const SymbolName> symbols) const;

    std::vector<std::string>
        places;  ///< For the report. Those where a bound cut the search short come first, and say so.

private:
    std::vector<File> gather(const std::function<std::vector<uint32_t>(const Shelf&)>& ask, unsigned jobs) const;
    unsigned jobs_for(const Context& context, bool (Shelf::*is_new)() const) const;

    std::vector<std::pair<const Shelf*, size_t>> shelves_;
    size_t places_cut_short_ = 0;
};

/// The libraries around a process that its loader did not pick. Directories are read on first use, and once. Safe from
/// several threads.
class NearbyFiles {
public:
    static constexpr size_t most_entries_per_place = 40'000;
    static constexpr size_t most_entries = 400'000;

    explicit NearbyFiles(std::vector<std::string> named_directories, unsigned jobs = 1)
        : named_(std::move(named_directories)), jobs_(jobs) {}

    /// How many threads may read one place.
    unsigned jobs() const { return jobs_; }

    /// Looks around `needy`, the object with the unmet need, and around the target.
    Survey survey(const Context& context, ObjectId needy, Reach reach) const;

    /// The directory must be tidy.
    const Shelf& shelf_in(const FileTree& files, const std::string& directory) const {
        return *listing(files, {directory}).shelf;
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

    struct Area {
        std::string directory;
        unsigned depth = 0;  ///< 0 means its own files only.
    };

private:
    struct Listing {
        std::unique_ptr<Shelf> shelf;
        size_t entries_read = 0;
        bool cut_short = false;
    };

    Listing walk(const FileTree& files, const Area& area) const;
    const Listing& listing(const FileTree& files, const Area& area) const;

    const Shelf& shelf_of_cache(const Context& context) const;

    std::vector<std::string> named_;
    unsigned jobs_;
    Memo<uint64_t, std::vector<std::string>> ld_confs_;  ///< By tree.
    Memo<std::string, HashIndex> by_key_;
    Memo<FileId, ArchiveHashes, FileId::Hash> archives_;
    Memo<std::string, Listing> listings_;  ///< By tree and area.
};

}  // namespace libdoctor
