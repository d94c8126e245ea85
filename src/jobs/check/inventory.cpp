#include "jobs/check/inventory.h"

#include <array>
#include <cerrno>
#include <mutex>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "findings/not_checked.h"
#include "format/elf/elf_file.h"
#include "format/macho/macho_file.h"
#include "format/packages/appimages.h"
#include "format/packages/packed_tree.h"
#include "jobs/check/exclusions.h"
#include "libdoctor/error.h"
#include "loader/kernel.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

bool leads_nowhere(int error) { return error == ENOENT || error == ENOTDIR || error == ELOOP; }

bool may_lead_to_file(const FileTree& files, const std::string& link) {
    const auto status = files.status(link);
    return status ? status->type == FileType::regular : !leads_nowhere(status.error());
}

struct Folder {
    std::vector<std::string> regular, links, folders;
};

Folder read_folder(const FileTree& files, const std::string& directory, Links taken) {
    Folder folder;
    const auto entries = files.list(directory);
    if (!entries) folder.regular.push_back(directory);  // To be reported as unreadable.
    for (const DirectoryEntry& entry : *entries) {
        std::string path = join_path(directory, entry.name);
        if (entry.type == FileType::regular)
            folder.regular.push_back(std::move(path));
        else if (entry.type == FileType::link && (taken == Links::all || may_lead_to_file(files, path)))
            folder.links.push_back(std::move(path));
        else if (entry.type == FileType::directory && !matches_any(path, "/proc /sys /dev */.git"))
            folder.folders.push_back(std::move(path));
    }
    return folder;
}

/// Object files, core dumps, debugging halves and kernels are ELF too, but no loader is ever asked for them.
bool is_for_a_loader(const OpenedFile& file) {
    if (has_macho_magic(file.bytes()))
        return file.slices.empty() || contains(std::array{MachoType::program, MachoType::dylib, MachoType::bundle},
                                               file.slices[0]->layout().type);
    const auto refusal = mapping_refusal(file, {});
    if (!refusal) return file.elf->is_program() || !file.elf->dynamic().entries().empty();
    return !contains(std::array{Flaw::debug_only, Flaw::object_file, Flaw::core_dump}, refusal->flaw);
}

bool is_for_windows(std::string_view start) {
    constexpr size_t header_pointer = 0x3c;
    const Bytes bytes(start, std::endian::little);
    if (!start.starts_with("MZ") || !bytes.holds(header_pointer, 4)) return false;
    const auto header = bytes.read<uint32_t>(header_pointer);
    return !bytes.holds(header, 4) || bytes.has_string(header, "PE");
}

/// A file that is merely compressed, such as a man page, a Fortran module or R's data, is none.
bool is_archive(std::string_view start, const std::string& path) {
    return looks_like_archive(start) &&
           (!matches_any(lowercase(path), "*.gz *.gzip *.bz2 *.xz *.zst *.mod *.rds *.rda *.rdx *.rdata *.npz") ||
            matches_any(lowercase(path), "*.tar.* *.cpio.*"));
}

Sighting unreadable(const FileTree& files, const std::string& path, int error) {
    constexpr uint64_t smallest_header = 28;
    const auto status = files.status(path);
    const bool is_file = status && status->type == FileType::regular;
    if (leads_nowhere(error) || (is_file && status->size < smallest_header && !is_library_name(path))) return {};
    // The loader's rules say more of what is known to be a program or library.
    const bool is_known = error == EACCES && is_file && (is_library_name(path) || status->is_executable());
    return {true, is_known ? 0 : error};
}

}  // namespace

std::vector<std::string> files_under(const FileTree& files, const std::string& top, unsigned jobs, Links taken) {
    std::vector<std::string> regular;
    std::vector<std::string> links;
    std::mutex mutex;
    for (std::vector<std::string> below{top}; !below.empty();) {
        const std::vector<std::string> level = std::exchange(below, {});
        for_each_in_parallel(level.size(), jobs, [&](size_t i) {
            Folder folder = read_folder(files, level[i], taken);
            const std::scoped_lock lock(mutex);
            append(regular, std::move(folder.regular));
            append(links, std::move(folder.links));
            append(below, std::move(folder.folders));
        });
    }
    std::ranges::sort(regular);
    std::ranges::sort(links);
    append(regular, std::move(links));
    return regular;
}

Sighting look_at(const FileTree& files, FileStore& store, const std::string& path) {
    const auto start = files.read_start(path, 512);
    if (!start) return unreadable(files, path, files.is_directory(path) ? files.list(path).error() : start.error());
    if (is_for_windows(*start)) return {.passed_over = NotCheckedKind::windows};
    if (is_archive(*start, path) || is_appimage(*start)) return {.passed_over = NotCheckedKind::archive};
    if (!has_elf_magic(*start) && !has_macho_magic(*start)) return {};
    const FilePointer file = store.open(files, path).or_empty();
    return {!file || is_for_a_loader(*file)};
}

TargetReport unreadable_item(const Item& item, const FileTree& files) {
    const std::string path = files.absolute(item.word);
    const bool is_forbidden = item.error == EACCES;
    Finding finding{.code = Code::bad_file,
                    .cause = is_forbidden ? Cause::permission : Cause::unreadable,
                    .file = path,
                    .message = fmt::format("{} cannot be read: {}", base_name(path), error_text(item.error)),
                    .explanation = {"Any program or library there was not checked."}};
    if (is_forbidden) finding.fixes = {{FixKind::command, "Check it as a user who may read it"}};
    if (item.error == ENAMETOOLONG)
        finding.fixes = {{FixKind::command, "Move it to a shorter path. No loader can open it by this one"}};
    return {.target = item.word,
            .path = path,

            .verdict = Verdict::fails,
            .findings = {std::move(finding)}};
}

std::string nothing_to_check(const std::string& word, const std::vector<NotChecked>& not_checked) {
    return fmt::format("{} holds no program or shared library{}", word,
                       not_checked.empty() ? "" : " to check. Not checked: " + describe_not_checked(not_checked));
}

Inventory take_inventory(const std::vector<std::string>& words, const Sysroot& sysroot, FileStore& store,
                         const Settings& settings) {
    const FileTree& files = *sysroot.files();
    Inventory inventory;
    std::set<std::pair<FileId, bool>> seen;
    for (const std::string& word : words) {
        const std::string directory = sysroot.inside(word).value_or("");
        if (!files.is_directory(directory)) {
            if (sysroot.is_root() && open_disk()->is_directory(word))
                throw Error(fmt::format("the directory {} is not in the root, and only check lays one over it", word));
            if (is_excluded_target(settings, files, word))
                inventory.not_checked.push_back({word, NotCheckedKind::excluded});
            else
                inventory.items.push_back({word});
            continue;
        }
        const std::vector<std::string> paths = files_under(files, directory, settings.jobs);
        std::vector<Sighting> sightings(paths.size());
        const std::string top = normalize(files.absolute(directory));
        for_each_in_parallel(paths.size(), settings.jobs, [&](size_t i) {
            Sighting& sighting = sightings[i] = look_at(files, store, paths[i]);
            if (!sighting.is_to_be_judged && !sighting.passed_over) return;
            const std::string path = normalize(files.absolute(paths[i]));
            if (fits_any_pattern(settings.excluded, path, top))
                sighting = {.passed_over = NotCheckedKind::excluded};
            else if (const auto leftover = kind_of_leftover(files, path, top))
                sighting = {.passed_over = leftover};
        });
        for (size_t i = 0; i < paths.size(); ++i) {
            const auto& [is_to_be_judged, error, passed_over] = sightings[i];
            if (!is_to_be_judged && !passed_over) continue;
            // A file that is passed over under one name is still judged under another.
            if (const auto status = files.status(paths[i]); status && !seen.emplace(status->id, is_to_be_judged).second)
                continue;
            if (passed_over)
                inventory.not_checked.push_back({paths[i], *passed_over});
            else
                inventory.items.push_back({paths[i], true, error});
        }
        if (std::ranges::none_of(sightings, &Sighting::is_to_be_judged))
            throw Error(nothing_to_check(word, inventory.not_checked));
    }
    return inventory;
}

}  // namespace libdoctor
