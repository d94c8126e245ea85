#include "sweep/inventory.h"

#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "findings/not_checked.h"
#include "format/elf/elf_file.h"
#include "format/file_kind.h"
#include "format/macho/macho_file.h"
#include "format/packages/appimages.h"
#include "format/packages/packed_tree.h"
#include "format/pe/pe_file.h"
#include "judge/exclusions.h"
#include "libdoctor/error.h"
#include "loader/kernel.h"
#include "support/paths.h"
#include "support/text.h"
#include "sweep/folders.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

/// Object files, core dumps, debugging halves, bytecode and kernels are ELF too, but no loader is ever asked for them.
bool is_for_a_loader(const OpenedFile& file) {
    if (file.format == BinaryFormat::mach_o)
        return file.binaries.empty() || contains(std::array{MachoType::program, MachoType::dylib, MachoType::bundle},
                                                 slices_of(file)[0]->layout().type);
    if (elf_of(file) != nullptr && elf_of(file)->layout().type() == ElfType::object) return false;
    const auto refusal = mapping_refusal(file, {});
    if (!refusal) return elf_of(file)->is_program() || !elf_of(file)->dynamic().entries().empty();
    return !contains(std::array{Flaw::debug_only, Flaw::object_file, Flaw::core_dump, Flaw::bytecode}, refusal->flaw);
}

bool looks_like_pe(std::string_view start) {
    constexpr size_t dos_header_size = 64;
    return start.size() >= dos_header_size && has_pe_magic(start);
}

/// A file that is merely compressed, such as a man page, a Fortran module or R's data, is none.
bool is_archive(std::string_view start, const std::string& path) {
    return looks_like_archive(start) &&
           (!matches_any(lowercase(path), "*.gz *.gzip *.bz2 *.xz *.zst *.mod *.rds *.rda *.rdx *.rdata *.npz") ||
            matches_any(lowercase(path), "*.tar.* *.cpio.*"));
}

Classification unreadable(const FileTree& files, const std::string& path, Errno error) {
    constexpr uint64_t smallest_header = 28;
    const auto status = files.status(path);
    const bool is_file = status && status->type == FileType::regular;
    if (leads_nowhere(error) || (is_file && status->size < smallest_header && !is_library_name(path))) return {};
    // The loader's rules say more of what is known to be a program or library.
    const bool is_known =
        error == Errno::access_denied && is_file && (is_library_name(path) || status->is_executable());
    return {true, is_known ? Errno::none : error};
}

constexpr size_t telling_bytes = 512;

/// False for the text and data that most files of a tree are.
bool may_hold_code(const Result<std::string>& start) {
    return !start || format_of(*start) || looks_like_archive(*start);
}

/// What a full disk or a checkout without Git LFS leaves of a library. Tests keep such files on purpose.
bool is_hollow_library(const std::string& path, std::string_view start) {
    using enum FileKind::Kind;
    const bool is_named_so = is_library_name(path) && (!has_part(base_name(path), ".so.") || is_digit(path.back()));
    return is_named_so && !is_dll_name(path) &&
           contains(std::array{empty, lfs_pointer, zeroed}, identify(start).kind) &&
           !matches_any(path, "*/test/* */tests/* */fixtures/* */testdata/*");
}

Classification look_at(const FileTree& files, FileStore& store, const std::string& path,
                       const Result<std::string>& start) {
    if (!start) return unreadable(files, path, files.is_directory(path) ? files.list(path).error() : start.error());
    if (format_of(*start) == BinaryFormat::pe)
        return looks_like_pe(*start) ? Classification{.passed_over = NotCheckedKind::windows} : Classification();
    if (is_archive(*start, path) || is_appimage(*start)) return {.passed_over = NotCheckedKind::archive};
    if (!format_of(*start)) return {is_hollow_library(path, *start)};
    const FilePointer file = store.open(files, path).or_empty();
    return {!file || is_for_a_loader(*file)};
}

struct FoundFile {
    bool is_link = false;
    std::string path;
    Classification kind;
    Result<FileStatus> status;
};

/// Finds all in a directory that is to be judged or passed over, through the tasks of a group.
class DirectoryScan {
public:
    DirectoryScan(const FileTree& files, FileStore& store, const Settings& settings)
        : files_(files), store_(store), settings_(settings) {}

    void start(const std::string& directory, TaskGroup& group) {
        top_ = normalize(files_.absolute(directory));
        visit_ = [this, &group](Folder folder) { visit(std::make_shared<const Folder>(std::move(folder)), group); };
        walk_folders(files_, directory, group, visit_);
    }

    /// Once the group has finished. They come in the order of files_under.
    std::vector<FoundFile> take_finds() {
        std::ranges::sort(finds_, {}, [](const FoundFile& find) { return std::tie(find.is_link, find.path); });
        return std::move(finds_);
    }

    std::set<std::string> package_folders;

private:
    using Names = std::span<const std::string>;

    void visit(const std::shared_ptr<const Folder>& folder, TaskGroup& group) {
        static constexpr size_t batch_size = 32;
        const auto batch_of = [](Names names, size_t at) {
            return names.subspan(at, std::min(batch_size, names.size() - at));
        };
        if (!folder->is_readable) note(false, folder->path, files_.list(folder->path).failure());

        if (matches_any(base_name(folder->path), "node_modules site-packages dist-packages conda-meta")) {
            const std::scoped_lock lock(mutex_);
            package_folders.insert(
                files_.resolved(folder->path.ends_with("conda-meta") ? directory_of(folder->path) : folder->path));
        }
        for (size_t at = batch_size; at < folder->files.size(); at += batch_size)
            group.add([=, this] { read_files(folder->path, batch_of(folder->files, at)); });
        for (size_t at = 0; at < folder->links.size(); at += batch_size)
            group.add([=, this] { read_links(folder->path, batch_of(folder->links, at)); });
        if (!folder->files.empty()) read_files(folder->path, batch_of(folder->files, 0));
    }

    void read_files(const std::string& folder, Names names) {
        const std::vector<Result<std::string>> starts = files_.read_starts(folder, names, telling_bytes);
        for (size_t i = 0; i < names.size(); ++i)
            if (may_hold_code(starts[i]) || is_library_name(names[i]))
                note(false, join_path(folder, names[i]), starts[i]);
    }

    void read_links(const std::string& folder, Names names) {
        for (const std::string& name : names)
            if (const std::string path = join_path(folder, name); may_lead_to_file(files_, path))
                note(true, path, files_.read_start(path, telling_bytes));
    }

    void note(bool is_link, const std::string& path, const Result<std::string>& start) {
        Classification kind = look_at(files_, store_, path, start);
        if (!kind.is_to_be_judged && !kind.passed_over) return;
        const std::string whole = normalize(files_.absolute(path));
        if (fits_any_pattern(settings_.excluded, whole, top_))
            kind = {.passed_over = NotCheckedKind::excluded};
        else if (const auto leftover = kind_of_leftover(files_, whole, top_))
            kind = {.passed_over = leftover};
        FoundFile find{is_link, path, kind, files_.status(path)};
        const std::scoped_lock lock(mutex_);
        finds_.push_back(std::move(find));
    }

    const FileTree& files_;
    FileStore& store_;
    const Settings& settings_;

    std::string top_;
    std::function<void(Folder)> visit_;

    std::mutex mutex_;
    std::vector<FoundFile> finds_;
};

/// Nothing for a word that is no directory.
std::vector<std::optional<DirectoryScan>> scan_directories(const std::vector<std::string>& words,
                                                           const Sysroot& sysroot, FileStore& store,
                                                           const Settings& settings) {
    const FileTree& files = *sysroot.files();
    std::vector<std::optional<DirectoryScan>> scans(words.size());

    TaskGroup group(folders_for_a_helper);
    for (size_t i = 0; i < words.size(); ++i)
        if (const std::string directory = sysroot.inside(words[i]).value_or(""); files.is_directory(directory))
            scans[i].emplace(files, store, settings).start(directory, group);
    group.finish();
    return scans;
}

}  // namespace

Classification look_at(const FileTree& files, FileStore& store, const std::string& path) {
    return look_at(files, store, path, files.read_start(path, telling_bytes));
}

bool adopt_windows_files(Inventory& inventory, const FileTree& files, FileStore& store) {
    constexpr size_t majority = 4;
    const auto count =
        static_cast<size_t>(std::ranges::count(inventory.not_checked, NotCheckedKind::windows, &NotChecked::kind));
    if (count == 0 ||
        (count <= majority * inventory.items.size() && (host_system() != "Windows" || count < inventory.items.size())))
        return false;
    const size_t before = inventory.items.size();
    std::map<Cpu, size_t> counts;
    for (const NotChecked& each : inventory.not_checked)
        if (const FilePointer file =
                each.kind == NotCheckedKind::windows ? store.open(files, each.path).or_empty() : nullptr;
            file && pe_of(*file) != nullptr)
            ++counts[pe_of(*file)->architecture().cpu];
    std::erase_if(inventory.not_checked, [&](const NotChecked& each) {
        const FilePointer file =
            each.kind == NotCheckedKind::windows ? store.open(files, each.path).or_empty() : nullptr;
        // Such as a launcher that pip copies on Windows, in a Python for Linux.
        if (!file || matches(each.path, "*/lib/python3*/*")) return false;
        const PeFile* pe = pe_of(*file);
        if (pe != nullptr && (!pe->has_native_code() || pe->is_driver())) return false;
        // Installers carry launchers for other processors, and copy the one that fits.
        if (pe != nullptr && pe->is_program() && 2 * counts[pe->architecture().cpu] < count &&
            (pe->architecture().cpu == Cpu::aarch64 || has_part(each.path, "/site-packages/")))
            return false;
        inventory.items.push_back({.word = each.path, .from_directory = true, .size = file->status.size});
        return true;
    });
    return inventory.items.size() > before;
}

bool DistinctFiles::add(const std::string& path) {
    const auto status = files_.status(path);
    if (!status) return true;
    const auto folder_of = [&](const std::string& file) { return directory_of(files_.resolved(file)); };
    for (auto [known, end] = paths_.equal_range(status->id); known != end; ++known)
        if (folder_of(known->second) == folder_of(path)) return false;
    paths_.emplace(status->id, path);
    return true;
}

TargetReport unreadable_item(const Item& item, const FileTree& files) {
    const std::string path = files.absolute(item.word);
    const bool is_forbidden = item.error == Errno::access_denied;
    Finding finding{.code = Code::bad_file,
                    .cause = is_forbidden ? Cause::permission : Cause::unreadable,
                    .file = path,
                    .message = fmt::format("{} cannot be read: {}", base_name(path), error_text(item.error)),
                    .explanation = {"Any program or library there was not checked."}};
    if (is_forbidden) finding.fixes = {{FixKind::command, "Check it as a user who may read it"}};
    if (item.error == Errno::name_too_long)
        finding.fixes = {{FixKind::command, "Move it to a shorter path. No loader can open it by this one"}};
    return {.target = item.word, .path = path, .verdict = Verdict::fails, .findings = {std::move(finding)}};
}

std::string nothing_to_check(const std::string& word, const std::vector<NotChecked>& not_checked) {
    return fmt::format("{} contains no program or shared library{}", word,
                       not_checked.empty() ? "" : " to check. Not checked: " + describe_not_checked(not_checked));
}

Inventory take_inventory(const std::vector<std::string>& words, const Sysroot& sysroot, FileStore& store,
                         const Settings& settings) {
    const FileTree& files = *sysroot.files();
    std::vector<std::optional<DirectoryScan>> scans = scan_directories(words, sysroot, store, settings);
    Inventory inventory;
    DistinctFiles judged(files);
    DistinctFiles skipped(files);
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        std::optional<DirectoryScan>& scan = scans[i];
        if (!scan) {
            if (sysroot.is_root() && open_disk()->is_directory(word))
                throw Error(fmt::format("the directory {} is not in the root, and only check can add one to it", word));
            if (is_excluded_target(settings, files, word))
                inventory.not_checked.push_back({word, NotCheckedKind::excluded});
            else
                inventory.items.push_back({word});
            continue;
        }
        const std::vector<FoundFile> finds = scan->take_finds();
        Inventory own;
        for (const auto& [is_link, path, kind, status] : finds) {
            // A file that is passed over under one name is still judged under another.
            if (!(kind.is_to_be_judged ? judged : skipped).add(path)) continue;
            if (kind.passed_over)
                own.not_checked.push_back({path, *kind.passed_over});
            else
                own.items.push_back(
                    {.word = path, .from_directory = true, .error = kind.error, .size = status ? status->size : 0});
        }
        const bool is_for_windows = adopt_windows_files(own, files, store);
        append(inventory.items, std::move(own.items));
        append(inventory.not_checked, std::move(own.not_checked));
        inventory.is_for_windows = inventory.is_for_windows || is_for_windows;
        inventory.package_folders.insert(inventory.package_folders.end(), scan->package_folders.begin(),
                                         scan->package_folders.end());
        if (scan->package_folders.empty() && !is_for_windows &&
            std::ranges::none_of(finds, [](const FoundFile& find) { return find.kind.is_to_be_judged; }))
            throw Error(nothing_to_check(word, inventory.not_checked));
    }
    return inventory;
}

}  // namespace libdoctor
