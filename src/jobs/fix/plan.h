#pragma once

#include "diagnose/core/draft.h"
#include "jobs/fix/rewrite.h"

namespace libdoctor {

/// The edits to one file, gathered from the repairs that its findings call for.
class Plan {
public:
    /// `origin` is the directory in which the copy will lie. A privileged program may not use $ORIGIN.
    Plan(const OpenedFile& original, const Launch& launch, std::string origin, bool may_use_origin);

    void add(const Repair& repair);
    void add_entry(const std::string& entry);

    /// Keeps what the original reaches through $ORIGIN in reach of a copy in another directory.
    void move_from(const std::string& old_origin);

    const Edits& edits() const { return edits_; }
    std::vector<std::string> in_words() const;

private:
    void add_directory(const std::string& directory, bool first);
    void record_search_path();

    const ElfFile* elf_;  ///< Null for the other formats.
    const Binary& original_;
    const Launch& launch_;
    const FileTree& files_;
    std::string origin_;
    bool may_use_origin_;
    std::vector<std::string> entries_;
    Edits edits_;
};

}  // namespace libdoctor
