#include <fmt/format.h>

#include "format/pe/pe_file.h"

namespace libdoctor {
namespace {

/// The offset that an entry of a resource folder leads to, or 0. An ID of 0 takes the first entry.
uint32_t resource_entry(const Bytes& resources, uint64_t folder, uint32_t id) {
    const uint64_t named = resources.read<uint16_t>(folder + 12);
    for (uint64_t i = named; i < named + resources.read<uint16_t>(folder + 14); ++i)
        if (id == 0 || resources.read<uint32_t>(folder + 16 + (i * 8)) == id)
            return resources.read<uint32_t>(folder + 20 + (i * 8)) & 0x7fffffffU;
    return 0;
}

}  // namespace

std::string_view PeFile::resource(uint32_t type, uint32_t id) const {
    try {
        const Bytes resources = directory(Directory::resources, "the resources");
        uint32_t offset = 0;
        // The three levels are type, ID and language.
        for (const uint32_t wanted : {type, id, 0U}) {
            offset = resources.empty() ? 0 : resource_entry(resources, offset, wanted);
            if (offset == 0) return {};
        }
        return at(resources.read<uint32_t>(offset), "a resource")
            .slice(0, resources.read<uint32_t>(offset + 4), "a resource")
            .text();
    } catch (const Malformed&) {
        return {};
    }
}

std::string_view PeFile::manifest() const { return resource(24, is_dll_ ? 2 : 1); }

std::string PeFile::file_version() const {
    const Bytes version(resource(16, 0), std::endian::little);
    const size_t fixed = version.text().find("\xbd\x04\xef\xfe");
    if (!version.holds(fixed, 16)) return {};
    const auto part = [&](uint64_t offset) { return version.read<uint16_t>(fixed + offset); };
    return fmt::format("{}.{}.{}.{}", part(10), part(8), part(14), part(12));
}

}  // namespace libdoctor
