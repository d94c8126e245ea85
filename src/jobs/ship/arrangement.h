#pragma once

#include "jobs/fix/edits.h"
#include "jobs/ship/bundle_contents.h"

namespace libdoctor {

/// Where everything goes. Paths are absolute, with the top of the bundle as "/".
struct Arrangement {
    struct Copy {
        std::string key;
        Edits edits;
    };

    std::map<std::string, Copy> copies;
    std::map<std::string, std::string> links;          ///< With their texts.
    std::map<std::string, std::string> configuration;  ///< The loader's own files, with their contents.
    std::set<std::string> data;                        ///< Copied as they are, each to its own path.
    std::set<std::string> directories;                 ///< Those that a path only passes through.
    std::map<std::string, std::string> places;         ///< By key, the first place of each file.
    std::vector<std::string> remarks;
};

/// Programs in bin/ and libraries in lib/, which find each other through $ORIGIN. Throws Error where two files would
/// have one name.
Arrangement arrange_to_move(const BundleContents& contents);

/// Each file at its own path, with the links that lead to it.
Arrangement arrange_as_root(const BundleContents& contents, const FileTree& system);

}  // namespace libdoctor
