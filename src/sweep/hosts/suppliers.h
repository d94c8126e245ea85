#pragma once

#include <string>
#include <vector>

#include "environment/packages/installed_packages.h"
#include "format/file_store.h"
#include "support/memo.h"

namespace libdoctor {

/// The programs and libraries of a package, of a folder, or among the targets. Each list is made once, for all the
/// plugins that ask. Safe from several threads.
class Suppliers {
public:
    struct File {
        File(std::string real_path, FilePointer opened);

        const Binary& binary() const { return *file->any_binary(); }

        std::string path;  ///< Without symlinks.
        FilePointer file;
        bool is_program;
        bool is_everyday;  ///< A library that any program may use, and so no plugin's host.
    };
    using Files = std::vector<const File*>;

    Suppliers(const FileTree& files, FileStore& store, std::vector<std::string> targets)
        : files_(files), store_(store), target_paths_(std::move(targets)) {}

    Files of(const InstalledPackage& package) const;
    /// Those that are named as libraries, so many folders down.
    Files below(const std::string& directory, unsigned depth) const;
    const Files& targets() const { return index().all; }
    /// Those of the targets that name a library among their needs.
    Files targets_that_need(std::string_view library) const;
    bool is_target(const FileId& file) const { return index().ids.contains(file); }

private:
    struct Index {
        std::vector<File> files;
        Files all;
        std::set<FileId> ids;
        std::unordered_map<std::string_view, Files> by_need;
    };

    std::vector<File> open_all(const std::vector<std::string>& paths) const;
    const Index& index() const;

    const FileTree& files_;
    FileStore& store_;
    std::vector<std::string> target_paths_;
    Lazy<Index> index_;
    Memo<const InstalledPackage*, std::vector<File>> by_package_;
    TupleMemo<std::vector<File>, std::string, unsigned> by_folder_;
};

}  // namespace libdoctor
