#include "format/static_archive.h"

#include "format/bytes.h"
#include "support/text.h"

namespace libdoctor {

// The index is the first member: a count, that many offsets, then that many names.
std::vector<std::string_view> archive_symbols(std::string_view bytes) {
    if (!bytes.starts_with("!<arch>\n") && !bytes.starts_with("!<thin>\n")) return {};
    std::vector<std::string_view> names;
    try {
        const Bytes file(bytes, std::endian::big);
        const std::string_view header = file.slice(8, 60, "a member's header").text();
        const bool wide = header.starts_with("/SYM64/");
        if (!wide && !header.starts_with("/ ")) return {};
        const Bytes index = file.slice(68, leading_number(header.substr(48, 10)), "the index");
        const uint64_t count = index.word(0, wide);
        if (count > index.size()) return {};
        for (uint64_t offset = (count + 1) * (wide ? 8 : 4); names.size() < count; offset += names.back().size() + 1)
            names.push_back(index.string(offset, "a name"));
    } catch (const Malformed&) {
        return {};
    }
    return names;
}

}  // namespace libdoctor
