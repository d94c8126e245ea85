#include "system/linux/processes.h"

#include "support/text.h"
#include "system/disk_tree.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

/// By its number in proc(5). The second is the name, which may hold anything.
std::string status_field(const std::string& directory, size_t number) {
    const std::string status = read_all(directory + "/stat").or_empty();
    const auto fields = split_words(std::string_view(status).substr(status.rfind(')') + 1));
    return number - 3 < fields.size() ? std::string(fields[number - 3]) : "";
}

}  // namespace

std::optional<bool> is_stopped(pid_t process) {
    const std::string state = status_field("/proc/" + std::to_string(process), 3);
    return state.empty() ? std::nullopt : std::optional(state == "T" || state == "t");
}

std::vector<std::string> programs_started_with(const std::string& assignment) {
    const auto start_of = [](const std::string& directory) { return leading_number(status_field(directory, 22)); };
    const unsigned long own_start = start_of("/proc/self");
    const auto disk = open_disk();
    std::vector<std::string> programs;
    for (const DirectoryEntry& entry : disk->list("/proc").or_empty()) {
        const std::string directory = "/proc/" + entry.name;
        if (!is_digit(entry.name[0]) || start_of(directory) < own_start) continue;
        if (!has_part(read_all(directory + "/environ").or_empty(), assignment + '\0')) continue;
        if (const auto program = disk->read_link(directory + "/exe")) add_once(programs, *program);
    }
    return programs;
}

}  // namespace libdoctor
