#pragma once

#include <functional>
#include <string>
#include <vector>

#include "diagnose/nearby/library_index.h"

namespace libdoctor {

/// The places that a search came across. It gives their files nearest first, and each path once.
class NearbyResults {
public:
    struct File {
        std::string path;
        size_t distance = 0;  ///< 0 for --search, 1 for neighbours, and so on.
    };

    void add(const LibraryIndex& index, size_t distance) { indexes_.emplace_back(&index, distance); }
    void note_cut_short(const std::string& sentence);

    /// By the file's name, in any letter case.
    std::vector<File> starting_with(std::string_view start) const;
    // These two may name more than have any of the symbols.
    std::vector<File> libraries_with(const Context& context, std::span<const SymbolName> symbols);
    std::vector<File> archives_with(const Context& context, std::span<const SymbolName> symbols) const;

    std::vector<std::string>
        places;  ///< For the report. Those where a bound cut the search short come first, and say so.

private:
    std::vector<File> gather(const std::function<std::vector<uint32_t>(const LibraryIndex&)>& ask) const;

    std::vector<std::pair<const LibraryIndex*, size_t>> indexes_;
    size_t places_cut_short_ = 0;
};

}  // namespace libdoctor
