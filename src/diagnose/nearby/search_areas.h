#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader/process.h"

// Where to look for a library that the loader did not pick.
namespace libdoctor {

struct Context;

/// How far a search for a fix goes.
enum class Reach : uint8_t {
    likely,      ///< --search, the neighbours, the search paths, the cache and the toolkits' homes.
    everywhere,  ///< Also the other places where software is installed.
};

struct Area {
    std::string directory;
    unsigned depth = 0;  ///< 0 means its own files only.
};

struct SearchStop {
    std::optional<Area> area;  ///< Nothing stands for the libraries in the loader's cache.
    size_t distance = 0;
};

/// Around `needy`, the object with the unmet need, and around the target. The nearest come first, and a directory comes
/// again only to be read deeper.
std::vector<SearchStop> search_stops(const Context& context, ObjectId needy, Reach reach,
                                     const std::vector<std::string>& named_directories);

}  // namespace libdoctor
