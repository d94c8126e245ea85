#pragma once

#include <map>
#include <set>

#include "jobs/ship/originals.h"
#include "judge/session.h"

namespace libdoctor {

/// A file that goes into a bundle.
struct OriginalFile {
    std::shared_ptr<const FileTree> tree;  ///< The root, or this machine for a file from outside it.
    FilePointer file;
    std::set<std::string> paths;               ///< All by which the loader came to it.
    std::map<std::string, std::string> needs;  ///< For each needed name that is bundled too, the key of its file.

    const Binary& binary() const { return *file->any_binary(); }
};

/// A file that is started or opened, and not merely linked to.
struct BundleEntry {
    std::string key;
    std::string path;
    std::string opened_as;  ///< What dlopen was given, if a run saw that.
    std::string host;       ///< The key of the program that opens or starts it. May be empty.
    bool is_program = false;
};

/// All that some targets load.
struct BundleContents {
    std::vector<BundleEntry> entries;
    std::map<std::string, OriginalFile> files;  ///< By the path without symlinks.
    std::set<std::string> left_names;           ///< What the bundled files ask of the system.
    std::set<std::string> left_paths;           ///< That, and all that it needs in turn.
    std::set<std::string> data;                 ///< Files that a standalone root gets as they are.
};

/// libc is left out unless it is to be `standalone`, and so is what the settings call provided. Throws Error for a
/// file that is gone or cannot be bundled.
BundleContents gather_contents(const Originals& originals, Session& session, bool standalone);

}  // namespace libdoctor
