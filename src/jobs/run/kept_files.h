#pragma once

#include <map>
#include <set>

#include "libdoctor/report.h"
#include "system/file_tree.h"
#include "system/linux/change_time.h"
#include "system/scratch.h"

namespace libdoctor {

/// Copies of the files that a command loads and may remove again: an AppImage's, or what a jar unpacks.
class KeptFiles {
public:
    /// Files that are made from now on count as new.
    explicit KeptFiles(const std::string& scratch_directory);

    /// Copies the new files that a start or a dlopen takes. It may be called in a forked process.
    void keep(std::string_view request);

    /// The disk, with what has gone from it put back as it was last seen.
    std::shared_ptr<const FileTree> restore();

    /// Says which findings rest on copies, and takes away the commands that would need the files.
    void mark_findings(Report& report, bool command_failed) const;

private:
    void add_passing_entries(const std::string& path, std::set<std::string>& entries) const;
    void copy(const std::string& path);

    std::shared_ptr<const FileTree> disk_;
    Scratch contents_;
    Scratch index_;     ///< NUL-ended fields: the path, then a link's text, or a file's offset, size and mode.
    ChangeTime began_;  ///< By the file system's clock: making the scratch files has changed their directory.
    uint64_t room_;
    bool is_full_ = false;
    std::map<std::string, ChangeTime> copied_;
    std::shared_ptr<const FileTree> restored_;
};

}  // namespace libdoctor
