#include "diagnose/search_entries.h"

#include <fmt/format.h>

#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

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

void add_lost_origins(std::string_view entry, const Launch& launch, std::vector<IntendedEntry>& guesses) {
    const size_t slash = std::min(entry.find('/'), entry.size());
    const std::string_view head = entry.substr(0, slash);
    const std::string meant = std::string(launch.origin_word()).append(entry.substr(slash));
    if (launch.is_macos()) {
        if (has_part(head, "RIGIN"))
            guesses.push_back({meant, "$ORIGIN is Linux's word, and plain text to dyld. On macOS it is @loader_path."});
        if (!is_absolute(entry) && !entry.starts_with('@'))
            guesses.push_back(
                {join_path("@loader_path", entry), "A relative entry counts from the working directory."});
        return;
    }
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

}  // namespace

std::vector<IntendedEntry> intended_entries(std::string_view entry, bool recorded, const Launch& launch) {
    const Environment& environment = launch.environment;
    std::vector<IntendedEntry> guesses;
    if (entry == "~" || entry.starts_with("~/"))
        guesses.push_back({std::string(value_of(environment, "HOME")).append(entry.substr(1)),
                           "Only a shell turns ~ into the home directory, and not inside quotes."});
    if (recorded) add_lost_origins(entry, launch, guesses);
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

}  // namespace libdoctor
