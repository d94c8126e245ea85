#include <map>

#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/hazards/rules.h"
#include "knowledge/families.h"
#include "knowledge/libraries.h"
#include "support/demangle.h"
#include "support/escape.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using Names = std::set<std::string_view>;

/// "fftw_" for fftw_execute. Empty where a name has no such prefix.
std::string_view prefix_of(std::string_view name) {
    const size_t end = name.find('_');
    return end == std::string_view::npos || end < 2 ? std::string_view() : name.substr(0, end + 1);
}

/// Two objects that both offer functions with one prefix.
struct Contest {
    ObjectId winner;
    ObjectId loser;
    std::string_view prefix;
    auto operator<=>(const Contest&) const = default;
};

/// What builds on a library, or is meant to intercept it, overrides its functions on purpose.
bool may_split(const HazardCase& hazard, ObjectId winner, ObjectId loser) {
    if (!hazard.concerns_target(winner) && !hazard.concerns_target(loser)) return false;
    const Interposition& interposition = hazard.interposition;
    const bool builds_on_loser =
        winner != main_program && (interposition.links_to(winner, loser) || interposition.imports_from(winner, loser));
    return !hazard.is_claimed(winner, loser) && !builds_on_loser && !interposition.links_to(loser, winner) &&
           !hazard.intercepts(winner);
}

/// A name may be listed more than once.
std::map<Contest, std::vector<std::string_view>> find_contests(const HazardCase& hazard) {
    std::map<Contest, std::vector<std::string_view>> contests;
    for (const auto& [pair, interposed_symbols] : hazard.interposition.interposed_symbols())
        if (may_split(hazard, pair.winner, pair.loser))
            for (const InterposedSymbol& interposed : interposed_symbols)
                if (const std::string_view prefix = prefix_of(interposed.name()); !prefix.empty())
                    contests[{pair.winner, pair.loser, prefix}].push_back(interposed.name());
    // A program calls its own functions without any relocation. It exports those that one of its libraries has too.
    if (!hazard.concerns_target(main_program)) return contests;
    std::vector<ObjectId> libraries = hazard.members;
    std::erase_if(libraries,
                  [&](ObjectId id) { return id == main_program || is_system_runtime(hazard.process[id].name); });
    if (libraries.empty()) return contests;
    const Binary& program = *hazard.process[main_program].binary;
    const std::vector<SymbolName> names = program.strong_exports(SIZE_MAX);
    for (const ObjectId library : libraries) {
        const Binary& rival = *hazard.process[library].binary;
        if (rival.count_exported(names) == 0 || !may_split(hazard, main_program, library)) continue;
        for (const SymbolName& name : names) {
            if (!rival.has_export(name) || prefix_of(name.text()).empty()) continue;
            for (const Definition& own : program.exports_named(name))
                if (own.is_function && hazard.interposition.is_telling(own))
                    contests[{main_program, library, prefix_of(own.name)}].push_back(own.name);
        }
    }
    return contests;
}

/// The functions of the prefix that still land in the loser. `outside` gets those that others than itself call.
Names left_to_loser(const HazardCase& hazard, const Contest& contest, Names& outside) {
    Names left;
    for (const ObjectId user : hazard.members) {
        const Object& object = hazard.process[user];
        if (!contains(object.bindings.providers(), contest.loser)) continue;
        for (size_t i = 0; i < object.bindings.size(); ++i) {
            if (object.bindings[i].provider != contest.loser) continue;
            const std::string_view name = object.binary->references()[i].name.text();
            if (!name.starts_with(contest.prefix)) continue;
            left.insert(name);
            if (user != contest.loser) outside.insert(name);
        }
    }
    return left;
}

void report_split(HazardCase& hazard, const Contest& contest, const Names& taken, const Names& outside) {
    const std::string winner = hazard.context.name(contest.winner);
    const std::string loser = hazard.context.name(contest.loser);
    Draft& draft = hazard.warn(
        Code::symbol_conflict, Cause::split_api, hazard.target,
        fmt::format("The {}* functions come partly from {} and partly from {}", contest.prefix, winner, loser));
    draft.explain(fmt::format("{} is loaded first and provides {} of them. {} provides {}.", winner, taken.size(),
                              loser,
                              outside.empty() ? "the rest, and its own calls are mixed up with the other's"
                                              : listed({outside.begin(), outside.end()})));
    hazard.introduce(draft, {contest.winner, contest.loser});
    hazard.list_symbols(draft, contest.winner, {taken.begin(), taken.end()});
    if (hazard.excuse_same_code(draft, contest.winner, contest.loser, taken)) return;
    draft.explain("Objects from one library are then passed to the other, which causes crashes or wrong results.");
    if (contest.winner == main_program) {
        draft.advise(
            FixKind::rebuild,
            fmt::format("Relink {} with {} before the static archives that have these functions too", winner, loser));
        return;
    }
    const auto flag = [&](ObjectId id) { return shell_word("-l:" + hazard.process[id].name); };
    draft.propose({.summary = fmt::format("Link {} first, so that it provides the whole interface", loser),
                   .flags = flag(contest.loser) + " " + flag(contest.winner)});
    propose_preload(draft, hazard.context.path_of(contest.loser),
                    fmt::format("Without rebuilding, load {} first", loser));
}

bool is_yielded_gladly(const HazardCase& hazard, const InterposedSymbol& interposed) {
    return std::ranges::any_of(layered_products(), [&](const LayeredProduct& product) {
        return matches_any(hazard.process[interposed.loser].binary->soname(), product.libraries) &&
               matches_any(interposed.name(), product.look_alikes);
    });
}

/// Programs, preloads and layered libraries override others on purpose.
bool overrides_on_purpose(const HazardCase& hazard, ObjectId winner, ObjectId loser) {
    return winner == main_program || hazard.intercepts(winner) || hazard.interposition.are_layered(winner, loser) ||
           hazard.interposition.imports_from(winner, loser);
}

bool is_hijack(const HazardCase& hazard, const InterposedSymbol& interposed, const std::vector<ObjectId>& runtimes) {
    const auto [user, winner, loser, reference] = interposed;
    const Interposition& interposition = hazard.interposition;
    if (user == main_program || !hazard.concerns_target(user)) return false;
    if (user == loser ? interposition.imports_from(loser, winner) : interposition.links_to(user, winner)) return false;
    // Many libraries carry a piece of the compiler's runtime, and it is the same code in all of them.
    const auto has_it = [&](ObjectId id) { return hazard.process[id].binary->has_export(interposed.reference->name); };
    return std::ranges::none_of(runtimes, has_it) && !is_yielded_gladly(hazard, interposed);
}

void report_hijack(HazardCase& hazard, ObjectId winner, ObjectId loser,
                   const std::vector<InterposedSymbol>& interposed_symbols) {
    Names names;
    for (const InterposedSymbol& interposed : interposed_symbols) names.insert(interposed.name());
    const ObjectId user = interposed_symbols[0].user;
    const std::string stranger = hazard.context.name(winner);
    const std::string owner = hazard.context.name(loser);
    const std::string what = mention(*names.begin(), names.size());
    Draft& draft = hazard.warn(
        Code::symbol_conflict, Cause::hijacked, user,
        user == loser
            ? fmt::format("{} uses {} of its own, but gets those of {}", owner, what, stranger)
            : fmt::format("{} uses {} of {}, but gets those of {}", hazard.context.name(user), what, owner, stranger));
    draft.explain(
        fmt::format("Both export the same name, and {} is loaded first. Unless both are the same code, the wrong "
                    "function is called.",
                    stranger));
    hazard.introduce(draft, {winner, loser});
    hazard.list_symbols(draft, loser, {names.begin(), names.end()});
    if (hazard.excuse_same_code(draft, winner, loser, names) || hazard.excuse_stable_copy(draft, winner, loser)) return;
    draft.propose({.summary = fmt::format(
                       "Make {} export only its interface: make the rest static, or compile it with this", stranger),
                   .flags = "-fvisibility=hidden",
                   .details = {"For what comes from a static archive, link with -Wl,--exclude-libs,ALL."}});
    if (user == loser)
        draft.propose({.summary = fmt::format("Link {} so that it prefers its own", owner), .flags = "-Wl,-Bsymbolic"});
    propose_preload(draft, hazard.context.path_of(loser), fmt::format("Without rebuilding, load {} first", owner));
}

}  // namespace

void find_split_apis(HazardCase& hazard) {
    constexpr size_t fewest_taken = 3;
    const auto makes_something = [](std::string_view name) {
        constexpr std::array verbs{"plan", "create", "new", "open", "init", "alloc"};
        return std::ranges::any_of(verbs,
                                   [lower = lowercase(name)](const char* verb) { return has_part(lower, verb); });
    };
    std::set<std::pair<ObjectId, std::string_view>> reported;
    for (const auto& [contest, names] : find_contests(hazard)) {
        const auto [winner, loser, prefix] = contest;
        if (names.size() < fewest_taken || hazard.is_claimed(winner, loser) ||
            std::ranges::none_of(names, makes_something))
            continue;
        const Names taken(names.begin(), names.end());
        if (taken.size() < fewest_taken) continue;
        Names outside;
        const Names left = left_to_loser(hazard, contest, outside);
        if ((outside.empty() && left.size() <= taken.size()) || !hazard.claim(winner, loser)) continue;
        // An API may come in several files, such as FFTW with its threads.
        if (reported.emplace(winner, prefix).second) report_split(hazard, contest, taken, outside);
    }
}

void find_hijacks(HazardCase& hazard) {
    if (hazard.interposition.interposed_symbols().empty()) return;
    std::vector<ObjectId> runtimes = hazard.members;
    std::erase_if(runtimes, [&](ObjectId id) { return !is_system_runtime(hazard.process[id].name); });
    for (const auto& [pair, interposed_symbols] : hazard.interposition.interposed_symbols()) {
        const auto [winner, loser] = pair;
        if (hazard.is_claimed(winner, loser) || overrides_on_purpose(hazard, winner, loser)) continue;
        std::vector<InterposedSymbol> hijacked;
        std::ranges::copy_if(interposed_symbols, std::back_inserter(hijacked), [&](const InterposedSymbol& interposed) {
            return is_hijack(hazard, interposed, runtimes);
        });
        if (!hijacked.empty() && !hazard.interposition.have_same_contents(winner, loser) && hazard.claim(winner, loser))
            report_hijack(hazard, winner, loser, hijacked);
    }
}

// A program may keep its own copy of a library's variable, sized when the program was linked. The library then uses
// that copy, and takes it to be as large as its own.
void find_resized_copies(HazardCase& hazard) {
    if (!hazard.concerns_target(main_program)) return;
    const Object& program = hazard.process[main_program];
    std::map<ObjectId, size_t> draft_of;
    for (size_t i = 0; i < program.bindings.size(); ++i) {
        const Reference& reference = program.binary->references()[i];
        if (reference.use != Use::copy || program.bindings[i].provider == no_object) continue;
        const ObjectId library = program.bindings[i].provider.value();
        const uint64_t then = program.binary->definition(reference.index).size;
        const uint64_t now = hazard.process[library].binary->definition(program.bindings[i].definition).size;
        if (then == now) continue;

        if (draft_of.try_emplace(library, hazard.drafts.size()).second) {
            Draft& draft = hazard.warn(Code::symbol_conflict, Cause::size_mismatch, main_program,
                                       fmt::format("{} was linked when variables of {} had another size", program.name,
                                                   hazard.context.name(library)));
            draft.explain("The program's own copy is used, so the two disagree on where the variable ends.");
            draft.relate(hazard.process[library].path, Role::provider);
            draft.advise(FixKind::rebuild,
                         fmt::format("Rebuild {} against {}", program.name, hazard.context.shown(library)));
        }
        Draft& draft = hazard.drafts[draft_of[library]];
        hazard.list_symbols(draft, library, {reference.name.text()});
        if (draft.finding.symbols.size() <= 3)
            draft.explain(
                fmt::format("{} had {} bytes, and now has {}.", readable_name(reference.name.text()), then, now));
    }
}

}  // namespace libdoctor
