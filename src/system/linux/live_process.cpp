#include "system/linux/live_process.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstring>

#include <fmt/format.h>

#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/machine.h"
#include "system/posix/descriptor.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

constexpr std::string_view deleted_mark = " (deleted)";

uint64_t from_hexadecimal(std::string_view text) {
    uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number, 16);
    return number;
}

/// The kernel spells paths from the reader's root, where it can.
std::string path_within(std::string_view root, std::string_view path) {
    if (path.ends_with(deleted_mark)) path.remove_suffix(deleted_mark.size());
    return root != "/" && is_within(path, root) ? join_path("/", path.substr(root.size())) : std::string(path);
}

std::vector<CodeMapping> read_mappings(std::string_view smaps, const std::string& directory, std::string_view root) {
    std::vector<std::pair<CodeMapping, bool>> files;
    std::string_view last_file;
    bool is_in_file = false;
    for (const std::string_view line : split_words(smaps, "\n")) {
        const auto words = split_words(line);
        if (words.size() > 1 && words[0].ends_with(':')) {
            if (is_in_file && matches_any(words[0], "Anonymous: Swap:") && words[1] != "0")
                files.back().first.has_private_pages = true;
            continue;
        }
        is_in_file = words.size() > 5 && is_absolute(words[5]);
        if (!is_in_file) continue;
        const uint64_t start = from_hexadecimal(words[0]);
        const uint64_t end = from_hexadecimal(words[0].substr(words[0].find('-') + 1));
        // From the device on, the line tells one file from another.
        const std::string_view file = line.substr(static_cast<size_t>(words[3].data() - line.data()));
        if (std::exchange(last_file, file) != file) {
            const std::string path = replace_all(line.substr(line.find('/')), "\\012", "\n");
            files.push_back({{path_within(root, path), fmt::format("{}/map_files/{:x}-{:x}", directory, start, end),
                              start, end, path.ends_with(deleted_mark)},
                             false});
        }
        files.back().first.end = end;
        files.back().second = files.back().second || contains(words[1], 'x');
    }
    std::vector<CodeMapping> mappings;
    for (auto& [mapping, has_code] : files)
        if (has_code) mappings.push_back(std::move(mapping));
    return mappings;
}

uint64_t loader_base_in(std::string_view auxiliary_vector) {
    std::array<uint64_t, 2> entry{};
    for (; auxiliary_vector.size() >= sizeof entry; auxiliary_vector.remove_prefix(sizeof entry)) {
        std::memcpy(entry.data(), auxiliary_vector.data(), sizeof entry);
        if (entry[0] == AT_BASE) return entry[1];
    }
    return 0;
}

}  // namespace

std::string LiveProcess::memory(uint64_t address, size_t size) const {
    const Descriptor file(::open((directory + "/mem").c_str(), O_RDONLY | O_CLOEXEC));
    std::string bytes(size, '\0');
    bytes.resize(static_cast<size_t>(
        std::max<ssize_t>(::pread(file.number(), bytes.data(), size, static_cast<off_t>(address)), 0)));
    return bytes;
}

Result<LiveProcess> read_live_process(unsigned long pid) {
    const auto disk = open_disk();
    LiveProcess process{"/proc/" + std::to_string(pid)};
    const auto smaps = read_all(process.directory + "/smaps");
    if (!smaps) return Failure{smaps.error() == Errno::no_entry ? Errno::no_process : smaps.error()};
    const auto program = disk->read_link(process.directory + "/exe");
    if (!program) return program.failure();

    const std::string root = disk->read_link(process.directory + "/root").or_empty();
    process.program = path_within(root, *program);
    process.working_directory = path_within(root, disk->read_link(process.directory + "/cwd").or_empty());
    process.has_own_root = root != "/" || disk->read_link(process.directory + "/ns/mnt").or_empty() !=
                                              disk->read_link("/proc/self/ns/mnt").or_empty();
    const std::string assignments = read_all(process.directory + "/environ").or_empty();
    process.environment = parse_environment(split_words(assignments, std::string_view("\0", 1)));
    process.mappings = read_mappings(*smaps, process.directory, root);
    process.loader_base = loader_base_in(read_all(process.directory + "/auxv").or_empty());
    return process;
}

}  // namespace libdoctor
