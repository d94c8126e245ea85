#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace libdoctor {

/// The symbols that an `ar` archive's index lists. Empty if it has none, or is damaged.
std::vector<std::string_view> archive_symbols(std::string_view bytes);

constexpr size_t archive_header_size = 68;

/// How much of an archive those take, by its header.
uint64_t archive_index_end(std::string_view header);

/// Not ELF's hash, which would take five times as long over a toolkit's megabytes of names.
inline uint32_t hash_in_archive(std::string_view symbol) {
    return static_cast<uint32_t>(std::hash<std::string_view>()(symbol));
}

/// In pieces, each worth a thread: an archive of CUDA's has millions of symbols.
using ArchiveHashes = std::vector<std::vector<uint32_t>>;

/// The hash of each of those symbols, and maybe more.
ArchiveHashes archive_symbol_hashes(std::string_view bytes);

}  // namespace libdoctor
