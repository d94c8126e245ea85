#include "diagnose/nearby/nearby_results.h"

#include <unordered_set>

#include <fmt/format.h>

#include "diagnose/core/context.h"
#include "support/parallel.h"
#include "support/text.h"

namespace libdoctor {

void NearbyResults::note_cut_short(const std::string& sentence) {
    if (!contains(places, sentence)) places.insert(places.begin() + static_cast<long>(places_cut_short_++), sentence);
}

std::vector<NearbyResults::File> NearbyResults::gather(
    const std::function<std::vector<uint32_t>(const LibraryIndex&)>& ask) const {
    std::vector<std::vector<uint32_t>> answers(indexes_.size());
    for_each_in_parallel(indexes_.size(), 2, [&](size_t i) { answers[i] = ask(*indexes_[i].first); });
    std::vector<File> files;
    std::unordered_set<std::string_view> seen;
    for (size_t i = 0; i < indexes_.size(); ++i)
        for (const auto& [index, distance] = indexes_[i]; const uint32_t position : answers[i])
            if (const std::string& path = index->paths()[position]; seen.insert(path).second)
                files.push_back({path, distance});
    return files;
}

std::vector<NearbyResults::File> NearbyResults::starting_with(std::string_view start) const {
    return gather([&](const LibraryIndex& index) { return index.starting_with(start); });
}

std::vector<NearbyResults::File> NearbyResults::libraries_with(const Context& context,
                                                               std::span<const SymbolName> symbols) {
    std::vector<File> files = gather([&](const LibraryIndex& index) { return index.libraries_with(context, symbols); });
    if (std::ranges::any_of(indexes_, [&](const auto& each) { return each.first->has_unread_libraries(context); }))
        note_cut_short(
            fmt::format("(the search stopped after {} libraries of one place)", LibraryIndex::most_libraries_read));
    return files;
}

std::vector<NearbyResults::File> NearbyResults::archives_with(const Context& context,
                                                              std::span<const SymbolName> symbols) const {
    return gather([&](const LibraryIndex& index) { return index.archives_with(context, symbols); });
}

}  // namespace libdoctor
