#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "diagnose/core/shipped_files.h"
#include "judge/sysroot.h"
#include "libdoctor/report.h"
#include "libdoctor/settings.h"

namespace libdoctor {

/// Whether an import loads a file. In a directory that is unknown.
enum class Need : uint8_t { optional, unknown, conditional, always };

/// One file to judge.
struct Item {
    std::string word;
    bool from_directory = false;
    Errno error = Errno::none;  ///< The errno, for what could not even be told from other files.
    std::string host;           ///< In place of that of the settings.
    Need need = Need::unknown;
    uint64_t size = 0;  ///< Known only in a directory.

    bool may_be_foreign() const { return from_directory && need <= Need::unknown; }
};

struct Inventory {
    std::vector<Item> items;
    std::vector<NotChecked> not_checked;
    ShippedFiles shipped;
    bool is_for_windows = false;
    std::vector<std::string> package_folders;  ///< Those that packages are installed into.
    /// Asked if all items are for another system. That is refused, unless a damaged package is reported for it.
    std::function<bool()> has_damaged_package;
};

/// What a file that was come across is, by its contents.
struct Classification {
    bool is_to_be_judged = false;
    Errno error = Errno::none;
    std::optional<NotCheckedKind> passed_over;
};

Classification look_at(const FileTree& files, FileStore& store, const std::string& path);

/// Tells the files of a tree apart as a loader does. Hard links in two folders are two, as $ORIGIN differs.
class DistinctFiles {
public:
    explicit DistinctFiles(const FileTree& files) : files_(files) {}
    /// False if it was added before, under any name.
    bool add(const std::string& path);

private:
    const FileTree& files_;
    std::multimap<FileId, std::string> paths_;
};

/// Turns the user's words into files. In a directory each real file counts once. Throws Error for a directory that
/// holds no program or library.
Inventory take_inventory(const std::vector<std::string>& words, const Sysroot& sysroot, FileStore& store,
                         const Settings& settings);

/// For an item that has an error.
TargetReport unreadable_item(const Item& item, const FileTree& files);

/// The message for a directory or archive in which there is nothing to judge.
std::string nothing_to_check(const std::string& word, const std::vector<NotChecked>& not_checked);

/// Windows files are not checked in a tree for another system, where they are unused variants. If nearly all of the
/// files are for Windows, this makes targets of those with native code, and returns true.
bool adopt_windows_files(Inventory& inventory, const FileTree& files, FileStore& store);

}  // namespace libdoctor
