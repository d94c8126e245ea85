#include "mend/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/remedies.h"
#include "loader/search_list.h"
#include "support/text.h"

namespace libdoctor {

Plan::Plan(const ElfFile& original, const FileTree& files, std::string origin, bool may_use_origin)
    : original_(original), files_(files), origin_(std::move(origin)), may_use_origin_(may_use_origin) {
    if (!original.search_path().empty())
        for (const std::string_view entry : split(original.search_path(), ":")) entries_.emplace_back(entry);
    const Segment* stack = original.layout().find(SegmentType::gnu_stack);
    edits_.clear_executable_stack =
        stack != nullptr && stack->executable && !original.is_program() && !uses_trampolines(original);
}

void Plan::add(const Repair& repair) {
    if (!repair.in_place_of.empty())
        edits_.renamed_needs[repair.in_place_of] = repair.needed;
    else if (!repair.needed.empty() && !contains(original_.needed_names(), repair.needed))
        add_once(edits_.added_needs, repair.needed);
    if (!repair.wrong_entry.empty()) std::erase(entries_, repair.wrong_entry);
    if (!repair.directory.empty()) add_directory(repair.directory, repair.must_come_first);
}

void Plan::add_entry(const std::string& entry) {
    add_once(entries_, entry);
    record_search_path();
}

void Plan::move_from(const std::string& old_origin) {
    if (files_.is_same_file(old_origin, origin_)) return;
    for (const std::string_view entry : split_words(original_.search_path(), ":"))
        if (const std::string directory = with_origin(entry, old_origin);
            directory != entry && files_.is_directory(directory))
            add_directory(files_.tidy(directory), false);
}

void Plan::add_directory(const std::string& directory, bool first) {
    const auto leads_there = [&](const std::string& entry) {
        return (entry.starts_with('/') || (may_use_origin_ && entry.starts_with('$'))) &&
               files_.is_same_file(with_origin(entry, origin_), directory);
    };
    if (first) std::erase_if(entries_, leads_there);
    if (std::ranges::none_of(entries_, leads_there))
        entries_.insert(first ? entries_.begin() : entries_.end(),
                        may_use_origin_ ? run_path_entry(files_, origin_, directory) : directory);
    record_search_path();
}

void Plan::record_search_path() {
    edits_.search_path = fmt::to_string(fmt::join(entries_, ":"));
    if (edits_.search_path == original_.search_path()) edits_.search_path.reset();
}

std::vector<std::string> Plan::in_words() const {
    std::vector<std::string> lines;
    for (const auto& [old_name, new_name] : edits_.renamed_needs)
        lines.push_back(fmt::format("need {} in place of {}", new_name, old_name));
    for (const std::string& name : edits_.added_needs)
        lines.push_back(fmt::format("add {} to the needed libraries (DT_NEEDED)", name));
    if (edits_.search_path)
        lines.push_back(fmt::format("set the {} to {}", original_.rpath() && !original_.runpath() ? "RPATH" : "RUNPATH",
                                    *edits_.search_path));
    if (edits_.clear_executable_stack) lines.emplace_back("stop asking for an executable stack");
    return lines;
}

}  // namespace libdoctor
