#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "format/opened_file.h"
#include "support/memo.h"

namespace libdoctor {

/// Opens and parses each file once, whatever names it goes by. Only where mappings run short does it let go of those
/// that nobody is using. Safe from several threads.
class FileStore {
public:
    FileStore();

    Result<FilePointer> open(const FileTree& files, const std::string& path);

    /// For searches that look at thousands: keeps only the files that are likely to be looked at again, and Mach-O
    /// files, whose symbols are too dear to read twice.
    Result<FilePointer> peek(const FileTree& files, const std::string& path);

    /// If so, a second look at a file may cost as much as the first.
    bool has_run_short() const { return has_run_short_; }

    /// The paths of those that were cut short while they were being read.
    std::vector<std::string> shrunken_files();

private:
    struct Entry {
        std::mutex opening;  ///< Taken first. A second mapping would have to be undone, which interrupts all threads.
        std::mutex mutex;
        FilePointer file;
        uint32_t serial = 0;  ///< 0 until it is first opened.
        bool was_seen = false;
    };

    Result<FilePointer> fetch(const FileTree& files, const std::string& path, bool is_needed);
    void make_room(uint64_t size);

    ConcurrentMap<FileId, Entry, FileId::Hash> entries_;
    uint64_t most_bytes_;

    std::atomic<bool> has_run_short_ = false;

    std::mutex mutex_;                                  ///< For what follows. It is taken before an entry's.
    std::vector<std::pair<Entry*, std::string>> kept_;  ///< With their paths.
    uint32_t last_serial_ = 0;
    // Since room was last made:
    uint64_t bytes_kept_ = 0;
    size_t files_kept_ = 0;
};

}  // namespace libdoctor
