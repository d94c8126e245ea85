#include "jobs/fix/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/fixes/proposals.h"
#include "format/elf/elf_file.h"
#include "support/text.h"

namespace libdoctor {

Plan::Plan(const OpenedFile& original, const Launch& launch, std::string origin, bool may_use_origin)
    : elf_(elf_of(original)),
      original_(*original.any_binary()),
      launch_(launch),
      files_(*launch.files),
      origin_(std::move(origin)),
      may_use_origin_(may_use_origin) {
    for (const std::string_view entry : original_.search_entries()) add_once(entries_, entry);
    if (elf_ == nullptr) {
        record_search_path();  // dyld refuses repeats.
        return;
    }
    const Segment* stack = elf_->layout().find(SegmentType::gnu_stack);
    edits_.clear_executable_stack =
        stack != nullptr && stack->executable && !elf_->is_program() && !uses_trampolines(*elf_);
}

void Plan::add(const Repair& repair) {
    if (!repair.in_place_of.empty())
        edits_.renamed_needs[repair.in_place_of] = repair.needed;
    else if (!repair.needed.empty() && !contains(original_.needed_names(), repair.needed))
        add_once(edits_.added_needs, repair.needed);
    edits_.sign_again |= repair.sign_again;
    edits_.needs_new_controls |= repair.needs_new_controls;
    if (elf_ != nullptr && edits_.interpreter.empty()) edits_.interpreter = repair.interpreter;
    if (!repair.wrong_entry.empty()) std::erase(entries_, repair.wrong_entry);
    if (!repair.directory.empty()) add_directory(repair.directory, repair.must_come_first);
}

void Plan::add_entry(const std::string& entry) {
    add_once(entries_, entry);
    record_search_path();
}

void Plan::move_from(const std::string& old_origin) {
    if (files_.is_same_file(old_origin, origin_)) return;
    for (const std::string_view entry : original_.search_entries())
        if (const std::string directory = launch_.platform().with_origin(entry, old_origin);
            directory != entry && files_.is_directory(directory))
            add_directory(files_.tidy(directory), false);
}

void Plan::add_directory(const std::string& directory, bool first) {
    const auto leads_there = [&](const std::string& entry) {
        return (entry.starts_with('/') || (may_use_origin_ && matches_any(entry, "$* @*"))) &&
               files_.is_same_file(launch_.platform().with_origin(entry, origin_), directory);
    };
    if (first) std::erase_if(entries_, leads_there);
    if (std::ranges::none_of(entries_, leads_there))
        entries_.insert(first ? entries_.begin() : entries_.end(),
                        may_use_origin_ ? run_path_entry(launch_, origin_, directory) : directory);
    record_search_path();
}

void Plan::record_search_path() {
    edits_.search_path = entries_;
    if (std::ranges::equal(entries_, original_.search_entries())) edits_.search_path.reset();
}

std::vector<std::string> Plan::in_words() const {
    std::vector<std::string> lines;
    for (const auto& [old_name, new_name] : edits_.renamed_needs)
        lines.push_back(fmt::format("link to {} instead of {}", new_name, old_name));
    for (const std::string& name : edits_.added_needs)
        lines.push_back(fmt::format("add {} to the needed libraries", name));
    if (edits_.search_path && launch_.platform().has_install_names)
        lines.push_back(fmt::format("set the LC_RPATHs to {}", fmt::join(*edits_.search_path, ", ")));
    if (edits_.search_path && elf_ != nullptr)
        lines.push_back(fmt::format("set the {} to {}", elf_->rpath() && !elf_->runpath() ? "RPATH" : "RUNPATH",
                                    fmt::join(*edits_.search_path, ":")));
    if (edits_.needs_new_controls) lines.emplace_back("ask for version 6 of the common controls in its manifest");
    if (launch_.platform().has_install_names && edits_ != Edits()) lines.emplace_back("renew any ad hoc signature");
    if (!edits_.interpreter.empty()) lines.push_back("set the interpreter to " + edits_.interpreter);
    if (edits_.clear_executable_stack) lines.emplace_back("stop asking for an executable stack");
    return lines;
}

}  // namespace libdoctor
