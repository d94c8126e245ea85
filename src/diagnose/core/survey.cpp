#include "diagnose/core/survey.h"

#include <unordered_set>

#include <fmt/format.h>

#include "diagnose/core/context.h"
#include "diagnose/core/nearby_files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace libdoctor {

void Survey::note_cut_short(const std::string& sentence) {
    if (!contains(places, sentence)) places.insert(places.begin() + static_cast<long>(places_cut_short_++), sentence);
}

std::vector<Survey::File> Survey::gather(const std::function<std::vector<uint32_t>(const Shelf&)>& ask,
                                         unsigned jobs) const {
    std::vector<std::vector<uint32_t>> answers(shelves_.size());
    for_each_in_parallel(shelves_.size(), jobs, [&](size_t i) { answers[i] = ask(*shelves_[i].first); });
    std::vector<File> files;
    std::unordered_set<std::string_view> seen;
    for (size_t i = 0; i < shelves_.size(); ++i)
        for (const auto& [shelf, distance] = shelves_[i]; const uint32_t position : answers[i])
            if (const std::string& path = shelf->paths()[position]; seen.insert(path).second)
                files.push_back({path, distance});
    return files;
}

std::vector<Survey::File> Survey::starting_with(std::string_view start) const {
    return gather([&](const Shelf& shelf) { return shelf.starting_with(start); }, 1);
}

std::vector<Survey::File> Survey::libraries_with(const Context& context, std::span<const SymbolName> symbols) {
    std::vector<File> files = gather([&](const Shelf& shelf) { return shelf.libraries_with(context, symbols); },
                                     jobs_for(context, &Shelf::are_libraries_new));
    if (std::ranges::any_of(shelves_, [&](const auto& each) { return each.first->has_unread_libraries(context); }))
        note_cut_short(fmt::format("(the search stopped after {} libraries of one place)", Shelf::most_libraries_read));
    return files;
}

std::vector<Survey::File> Survey::archives_with(const Context& context, std::span<const SymbolName> symbols) const {
    return gather([&](const Shelf& shelf) { return shelf.archives_with(context, symbols); },
                  jobs_for(context, &Shelf::are_archives_new));
}

// Once its files have been read, a shelf answers sooner than a thread wakes.
unsigned Survey::jobs_for(const Context& context, bool (Shelf::*is_new)() const) const {
    const auto count = std::ranges::count_if(shelves_, [&](const auto& each) { return (each.first->*is_new)(); });
    return threads_for(static_cast<uint64_t>(count) / 2, context.nearby.jobs());
}

}  // namespace libdoctor
