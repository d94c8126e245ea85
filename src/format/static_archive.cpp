#include "format/static_archive.h"

#include "format/bytes.h"
#include "support/parallel.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct ArchiveIndex {
    uint64_t count = 0;
    std::string_view names;  ///< Each ends with a NUL.
};

// The index is the first member: a count, that many offsets, then that many names.
ArchiveIndex index_of_archive(std::string_view bytes) {
    if (!bytes.starts_with("!<arch>\n") && !bytes.starts_with("!<thin>\n")) return {};
    try {
        const Bytes file(bytes, std::endian::big);
        const std::string_view header = file.slice(8, 60, "a member's header").text();
        const bool wide = header.starts_with("/SYM64/");
        if (!wide && !header.starts_with("/ ")) return {};
        const Bytes index =
            file.slice(archive_header_size, archive_index_end(bytes) - archive_header_size, "the index");
        const uint64_t count = index.word(0, wide);
        const uint64_t word_size = wide ? 8 : 4;
        if (count >= index.size() / word_size) return {};
        return {count, index.text().substr((count + 1) * word_size)};
    } catch (const Malformed&) {
        return {};
    }
}

/// Visits the names that start in a range of offsets.
template <class Visit>
void for_each_name(std::string_view names, size_t from, size_t to, Visit visit) {
    if (from > 0) from = std::min(names.substr(0, to).find('\0', from - 1), to) + 1;
    for (size_t end = 0; from < to && (end = names.find('\0', from)) != std::string_view::npos; from = end + 1)
        visit(names.substr(from, end - from));
}

}  // namespace

uint64_t archive_index_end(std::string_view header) {
    return header.size() < archive_header_size ? 0 : archive_header_size + leading_number(header.substr(56, 10));
}

std::vector<std::string_view> archive_symbols(std::string_view bytes) {
    const ArchiveIndex index = index_of_archive(bytes);
    std::vector<std::string_view> symbols;
    for_each_name(index.names, 0, index.names.size(), [&](std::string_view name) {
        if (symbols.size() < index.count) symbols.push_back(name);
    });
    if (symbols.size() < index.count) symbols.clear();
    return symbols;
}

ArchiveHashes archive_symbol_hashes(std::string_view bytes) {
    constexpr size_t piece_size = 1U << 20U;
    const std::string_view names = index_of_archive(bytes).names;
    ArchiveHashes pieces((names.size() + piece_size - 1) / piece_size);
    for_each_in_parallel(pieces.size(), 1, [&](size_t i) {
        std::vector<uint32_t> hashes;
        for_each_name(names, i * piece_size, (i + 1) * piece_size, [&](std::string_view name) {
            if (!name.empty()) hashes.push_back(hash_in_archive(name));
        });
        pieces[i] = std::move(hashes);
    });
    return pieces;
}

}  // namespace libdoctor
