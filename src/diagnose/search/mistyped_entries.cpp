#include <fmt/format.h>

#include "diagnose/core/search_paths.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/search/rules.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

/// What a mistyped entry of a search path may have been meant to be.
struct IntendedEntry {
    std::string entry;   ///< May hold $ORIGIN.
    std::string reason;  ///< A sentence on why the loader reads it otherwise.
};

/// Replaces $NAME, ${NAME} and $(NAME), as a shell or make would have.
std::string with_variables(std::string_view entry, const Environment& environment) {
    std::string result;
    for (size_t dollar = entry.find('$'); dollar != std::string_view::npos; dollar = entry.find('$')) {
        result += entry.substr(0, dollar);
        entry.remove_prefix(dollar + 1);
        const size_t start = entry.starts_with('{') || entry.starts_with('(') ? 1 : 0;
        size_t end = start;
        while (end < entry.size() && is_word_character(entry[end])) ++end;
        const std::string_view name = entry.substr(start, end - start);
        result += name == "ORIGIN" ? "$ORIGIN" : value_of(environment, name);
        entry.remove_prefix(std::min(end + start, entry.size()));
    }
    return result.append(entry);
}

void add_lost_loader_paths(std::string_view entry, std::vector<IntendedEntry>& guesses) {
    const size_t slash = std::min(entry.find('/'), entry.size());
    if (has_part(entry.substr(0, slash), "RIGIN"))
        guesses.push_back({std::string("@loader_path").append(entry.substr(slash)),
                           "$ORIGIN is Linux's word, and plain text to dyld. On macOS it is @loader_path."});
    if (!is_absolute(entry) && !entry.starts_with('@'))
        guesses.push_back({join_path("@loader_path", entry), "A relative entry counts from the working directory."});
}

void add_lost_origins(std::string_view entry, std::vector<IntendedEntry>& guesses) {
    const size_t slash = std::min(entry.find('/'), entry.size());
    const std::string_view head = entry.substr(0, slash);
    const std::string meant = std::string("$ORIGIN").append(entry.substr(slash));
    if (head == "RIGIN")
        guesses.push_back(
            {meant, "make took the $O of $ORIGIN for one of its own variables. In a makefile, write '$$ORIGIN'."});
    else if (matches_any(head, "@loader_path @executable_path"))
        guesses.push_back({meant, fmt::format("{} is macOS's word. On Linux it is $ORIGIN.", head)});
    else if (has_part(lowercase(head), "origin") && head != "$ORIGIN" && head != "${ORIGIN}")
        guesses.push_back(
            {meant, "The loader knows only $ORIGIN, in just that spelling. It was quoted too much or too little."});
    else if (entry.empty() || entry.starts_with("/..") || matches_any(entry, "/ /lib /lib64 /libs"))
        guesses.push_back({meant, "The shell replaced $ORIGIN by nothing. Put it in single quotes."});
    else if (!is_absolute(entry) && !entry.starts_with('$'))
        guesses.push_back(
            {join_path("$ORIGIN", entry),
             "A relative entry counts from the working directory. To count from the file, start it with $ORIGIN."});
}

/// Only guesses. `recorded` means that the entry is in a file, and not in a variable.
std::vector<IntendedEntry> intended_entries(std::string_view entry, bool recorded, const Launch& launch) {
    const Environment& environment = *launch.environment;
    std::vector<IntendedEntry> guesses;
    if (entry == "~" || entry.starts_with("~/"))
        guesses.push_back({std::string(value_of(environment, "HOME")).append(entry.substr(1)),
                           "Only a shell turns ~ into the home directory, and not inside quotes."});
    if (recorded) {
        switch (launch.platform().format) {
            case BinaryFormat::elf: add_lost_origins(entry, guesses); break;
            case BinaryFormat::mach_o: add_lost_loader_paths(entry, guesses); break;
            case BinaryFormat::pe: break;
        }
    }
    if (std::string expanded = with_variables(entry, environment); expanded != entry)
        guesses.push_back({std::move(expanded), "The loader does not replace variables in a search path."});
    if (is_library_name(entry))
        guesses.push_back({directory_of(entry), "An entry must name the directory, not the file in it."});
    if (entry.find_first_of("\"'") != std::string_view::npos)
        guesses.push_back({replace_all(replace_all(entry, "\"", ""), "'", ""), "The quotes became part of the name."});
    if (trim(entry) != entry)
        guesses.push_back({std::string(trim(entry)), "A space or a Windows line ending became part of the name."});
    if (const auto parts = split_words(entry, " ,;"); parts.size() > 1)
        for (const std::string_view part : parts)
            guesses.push_back({std::string(part), "Entries must be separated by colons."});
    return guesses;
}

}  // namespace

void blame_mistyped_entry(FailedSearch& search) {
    for (const Attempt& attempt : search.request.attempts) {
        const bool recorded = attempt.owner != no_object && attempt.via != Via::library_path;
        if (!recorded && attempt.via != Via::library_path && attempt.via != Via::dyld_path) continue;
        const std::string& origin = search.context.process[recorded ? attempt.owner.value() : main_program].origin;
        for (const IntendedEntry& guess : intended_entries(attempt.entry, recorded, search.context.launch)) {
            const std::string path =
                join_path(search.context.platform().with_origin(guess.entry, origin), search.tail());
            if (!search.context.usable_library(path)) continue;
            search.conclude(Cause::bad_search_path,
                            fmt::format("but {} holds \"{}\" where {} was meant",
                                        describe_rule(search.context, attempt), attempt.entry, guess.entry));
            search.draft.explain(guess.reason);
            if (!recorded)
                search.draft.propose(
                    {FixKind::environment, "Correct the entry"},
                    [wrong = attempt.entry, right = directory_of(search.files().tidy(path))](Launch& launch) {
                        remove_from_library_path(wrong)(launch);
                        prepend_to(std::string(launch.platform().library_path_variable), right)(launch);
                    });
            search.point_to(search.files().tidy(path), attempt.owner == search.context.target() ? attempt.entry : "");
            return;
        }
    }
}

}  // namespace libdoctor
