#include "cli/outputs.h"

#include <fmt/format.h>

#include "jobs/gate/baseline.h"
#include "libdoctor/error.h"
#include "support/encoding.h"
#include "support/text.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

bool looks_like_report(std::string_view start) {
    start = trim(start);
    return matches_any(start, R"({*"schema":*"target* {*"$schema":*"libdoctor"* <?xml*name="libdoctor"*)") ||
           matches_any(start, "::error?file=* ::warning?file=* ::notice::* libdoctor:?*") ||
           start.starts_with("digraph libdoctor") ||
           (start.starts_with("<!DOCTYPE html>") && has_part(start, "<title>libdoctor report"));
}

void require_room(const std::string& option, const std::string& path, const std::vector<std::string>& inputs,
                  std::string_view kind, bool (*is_of_kind)(std::string_view start)) {
    const auto disk = open_disk();
    const auto status = disk->status(path);
    if (status && status->type == FileType::directory)
        throw Error(fmt::format("cannot write {}: it is a directory", path));
    if (!status || status->type != FileType::regular) return;
    // Such as /dev/stdout, where the shell has already said which file is to be written.
    if (matches_any(path, "/dev/stdout /dev/stderr /dev/fd/* /proc/self/fd/*")) return;
    for (const std::string& input : inputs)
        if (disk->is_same_file(input, path))
            throw Error(fmt::format("{} would overwrite {}, which is also an input. Name another file", option, path));
    constexpr size_t telling_bytes = 64U << 10U;
    if (status->size > 0 && !is_of_kind(decode_text(disk->read_start(path, telling_bytes).or_empty())))
        throw Error(
            fmt::format("{} would overwrite {}, which is not a libdoctor {}. Name another file, or remove it first",
                        option, path, kind));
}

}  // namespace

void require_room_for_baseline(const Arguments& arguments) {
    require_room("--write-baseline", arguments.new_baseline, arguments.targets, "baseline", looks_like_baseline);
}

void require_room_for_report(const Arguments& arguments) {
    require_room("--report", arguments.report_path, arguments.targets, "report", looks_like_report);
}

}  // namespace libdoctor
