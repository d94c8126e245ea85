#include "diagnose/hazards/hazard_case.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/core/unresolved.h"
#include "knowledge/libraries.h"
#include "libdoctor/error.h"
#include "support/text.h"

namespace libdoctor {

namespace {

/// "app -> libgui.so -> libz.so.1". Of a long way, only the two ends.
std::string way_to(const Context& context, ObjectId id) {
    constexpr size_t shown_at_each_end = 6;
    const std::vector<ObjectId> chain = chain_to(context.process, id);
    std::vector<std::string> names;
    for (size_t i = 0; i < chain.size(); ++i) {
        if (i < shown_at_each_end || i + shown_at_each_end >= chain.size())
            names.push_back(context.name(chain[i]));
        else if (i == shown_at_each_end)
            names.emplace_back("...");
    }
    return fmt::to_string(fmt::join(names, " -> "));
}

}  // namespace

HazardCase::HazardCase(const Context& the_context, Hazards the_wanted)
    : context(the_context),
      wanted(the_wanted),
      target(context.target().value()),
      process(context.process),
      members(process.stages.back().scope),
      interposition(context, members),
      of_target_(process.objects.size()) {
    for (const ObjectId id : process.stages.back().members) of_target_[id] = true;
}

bool HazardCase::claim(ObjectId one, ObjectId other) {
    // Their number can grow with the square of that of the libraries. Leaving some out could let a gate pass.
    constexpr size_t most_conflicts = 10'000;
    if (drafts.size() >= most_conflicts)
        throw Error(fmt::format("{} has more than the limit of {} conflicts", context.name(target), most_conflicts));
    return claimed_.insert(std::minmax(one, other)).second && (concerns_target(one) || concerns_target(other));
}

bool HazardCase::is_claimed(ObjectId one, ObjectId other) const {
    return claimed_.contains(std::minmax(one, other)) ||
           (is_front_end(process[one].name) && is_front_end(process[other].name));
}

Draft& HazardCase::warn(Code code, Cause cause, ObjectId file, std::string message) {
    return drafts.emplace_back(Finding{.code = code,
                                       .cause = cause,
                                       .severity = Severity::warning,
                                       .file = process[file].path,
                                       .message = std::move(message)});
}

void HazardCase::introduce(Draft& draft, const std::vector<ObjectId>& rivals) const {
    for (const ObjectId id : rivals) {
        if (id != main_program)
            draft.explain(fmt::format("{} comes in by {}.", context.shown(id),
                                      context.is_preloaded(id) ? "a preload" : way_to(context, id)));
        draft.relate(process[id].path, id == rivals[0] ? Role::winner : Role::shadowed);
    }
}

bool HazardCase::excuse_same_code(Draft& draft, ObjectId winner, ObjectId loser,
                                  const std::set<std::string_view>& names) const {
    // A program's part of a static archive keeps its own state, apart from the rest in the library.
    if (winner == main_program || !interposition.have_same_code(winner, loser, names)) return false;
    draft.finding.severity = Severity::note;
    draft.explain("Both have the same code for these, so it should not matter which one wins.");
    return true;
}

bool HazardCase::excuse_stable_copy(Draft& draft, ObjectId winner, ObjectId loser) const {
    constexpr size_t beyond_chance = 5;  // A function of one's own may happen to be called crc32 or compress.
    if (!has_stable_interface(process[winner].true_name()) ||
        interposition.shared_names(winner, loser).mixable.size() < beyond_chance)
        return false;
    draft.finding.severity = Severity::note;
    draft.explain(fmt::format("{} contains a copy of {}, whose releases are interchangeable.", context.name(loser),
                              context.name(winner)));
    return true;
}

bool HazardCase::intercepts(ObjectId id) const {
    return is_interposer(process[id].name) || context.is_preloaded_on_purpose(id);
}

bool HazardCase::is_idle(ObjectId id) const {
    return std::ranges::none_of(members, [&](ObjectId user) { return interposition.imports_from(user, id); });
}

void HazardCase::list_symbols(Draft& draft, ObjectId owner, const std::vector<std::string_view>& names) const {
    constexpr size_t most_listed = 500;
    for (size_t i = 0; i < std::min(names.size(), most_listed); ++i)
        draft.finding.symbols.push_back(describe_symbol(*process[owner].binary, names[i], ""));
}

}  // namespace libdoctor
