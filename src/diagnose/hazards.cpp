#include "diagnose/hazards.h"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/dyld_advice.h"
#include "diagnose/faults.h"
#include "diagnose/hazard_rules.h"
#include "support/text.h"

namespace libdoctor {

namespace {

// The rules that know most go first, and take their pairs away from the general ones.
constexpr std::array conflict_rules{find_rival_runtimes, find_duplicates,     find_split_apis, find_twins,
                                    find_hijacks,        find_resized_copies, find_stubs};
constexpr std::array habit_rules{find_borrowed_symbols, find_unsafe_paths, find_unused_libraries,
                                 find_executable_stacks, find_dyld_hazards};

/// "app -> libgui.so -> libz.so.1". Of a long way, only the two ends.
std::string way_to(const Inquiry& inquiry, ObjectId id) {
    constexpr size_t shown_at_each_end = 6;
    const std::vector<ObjectId> chain = chain_to(inquiry.process, id);
    std::vector<std::string> names;
    for (size_t i = 0; i < chain.size(); ++i) {
        if (i < shown_at_each_end || i + shown_at_each_end >= chain.size())
            names.push_back(inquiry.name(chain[i]));
        else if (i == shown_at_each_end)
            names.emplace_back("...");
    }
    return fmt::to_string(fmt::join(names, " -> "));
}

}  // namespace

Scope::Scope(const Inquiry& the_inquiry)
    : inquiry(the_inquiry),
      process(inquiry.process),
      members(process.stages.back().scope),
      overlap(inquiry, members),
      of_target_(process.objects.size()) {
    for (const ObjectId id : process.stages.back().members) of_target_[id] = true;
}

bool Scope::claim(ObjectId one, ObjectId other) {
    constexpr size_t most_conflicts = 200;
    return drafts.size() < most_conflicts && claimed_.insert(std::minmax(one, other)).second &&
           (concerns_target(one) || concerns_target(other));
}

bool Scope::is_claimed(ObjectId one, ObjectId other) const { return claimed_.contains(std::minmax(one, other)); }

Draft& Scope::warn(Code code, Cause cause, ObjectId file, std::string message) {
    return drafts.emplace_back(Finding{.code = code,
                                       .cause = cause,
                                       .severity = Severity::warning,
                                       .file = process[file].path,
                                       .message = std::move(message)});
}

void Scope::introduce(Draft& draft, const std::vector<ObjectId>& rivals) const {
    for (const ObjectId id : rivals) {
        if (id != main_program)
            draft.explain(fmt::format("{} comes in by {}.", inquiry.where(id),
                                      inquiry.is_preloaded(id) ? "a preload" : way_to(inquiry, id)));
        draft.relate(process[id].path, id == rivals[0] ? Role::winner : Role::shadowed);
    }
}

void Scope::list_symbols(Draft& draft, ObjectId owner, const std::vector<std::string_view>& names) const {
    constexpr size_t most_listed = 500;
    for (size_t i = 0; i < std::min(names.size(), most_listed); ++i)
        draft.finding.symbols.push_back(describe_symbol(*process[owner].binary, names[i], ""));
}

Drafts find_hazards(const Inquiry& inquiry, bool has_errors) {
    Scope scope(inquiry);
    find_mixed_layers(scope);
    if (has_errors) return std::move(scope.drafts);
    for (const auto rule : conflict_rules) rule(scope);
    for (const auto rule : habit_rules) rule(scope);
    return std::move(scope.drafts);
}

Drafts find_conflicts(const Inquiry& inquiry) {
    Scope scope(inquiry);
    find_mixed_layers(scope);
    for (const auto rule : conflict_rules) rule(scope);
    return std::move(scope.drafts);
}

bool is_conflict(const Finding& finding) {
    return contains(
        std::array{Code::runtime_conflict, Code::duplicate_library, Code::symbol_conflict, Code::stub_library},
        finding.code);
}

}  // namespace libdoctor
