#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "format/binary.h"
#include "loader/process.h"
#include "support/memo.h"

namespace libdoctor {

struct Inquiry;

/// How far a search for a cure goes.
enum class Reach : uint8_t {
    likely,      ///< --search, the neighbours, the search paths, the cache and the toolkits' homes.
    everywhere,  ///< Also the other places where software is installed.
};

/// The libraries and archives that a search came across, nearest first.
struct Survey {
    struct File {
        std::string path;
        size_t distance = 0;  ///< 0 for --search, 1 for neighbours, and so on.
    };
    std::vector<File> files;
    std::vector<std::string> places;  ///< For the report. Says so where a bound cut a search short.
};

/// The libraries around a process that its loader did not pick. Directories are read on first use, and once.
class Surroundings {
public:
    static constexpr size_t most_entries_per_place = 40'000;
    static constexpr size_t most_entries = 400'000;

    explicit Surroundings(std::vector<std::string> named_directories) : named_(std::move(named_directories)) {}

    /// Looks around `needy`, the object with the unmet need, and around the target.
    Survey survey(const Inquiry& inquiry, ObjectId needy, Reach reach);

    /// The hashes of the names in a static archive's index.
    const std::vector<uint32_t>& archive_hashes(const FileTree& files, const std::string& path) const;

    /// Whether a directory is in reach only because of --search.
    bool was_named(const std::string& directory) const;

private:
    struct Area {
        std::string directory;
        unsigned depth = 0;  ///< 0 means its own files only.
        auto operator<=>(const Area&) const = default;
    };
    struct Listing {
        std::vector<std::string> paths;
        size_t entries_read = 0;
        bool cut_short = false;
    };

    static std::vector<Area> neighbourhood(const FileTree& files, const std::string& directory);
    static std::vector<Area> neighbours(const Inquiry& inquiry, ObjectId needy);

    static std::vector<Area> toolkits(const Inquiry& inquiry);
    static std::vector<Area> other_installations(const Inquiry& inquiry);
    static Listing walk(const FileTree& files, const Area& area);
    const Listing& listing(const FileTree& files, const Area& area);

    std::vector<std::string> named_;
    Memo<FileId, std::vector<uint32_t>, FileId::Hash> archives_;
    std::mutex mutex_;
    std::map<Area, Listing> listings_;
};

}  // namespace libdoctor
