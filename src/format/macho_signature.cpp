#include "format/macho_signature.h"

#include <mbedtls/md.h>

#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr uint32_t ad_hoc_flag = 0x2;
constexpr uint32_t restrict_flag = 0x800;
constexpr uint32_t hardened_flag = 0x10000;
constexpr uint32_t entitlements_slot = 5;

struct Blobs {
    std::vector<Bytes> directories;
    std::string_view entitlements;
};

Blobs read_blobs(const MachoLayout& layout) {
    const Bytes all(layout.signature.text(), std::endian::big);
    if (all.read<uint32_t>(0) != 0xfade0cc0) throw Malformed("its signature has an unknown format");
    Blobs blobs;
    for (uint64_t i = 0; i < std::min<uint64_t>(all.read<uint32_t>(8), 16); ++i) {
        const auto slot = all.read<uint32_t>(12 + (8 * i));
        const Bytes rest = all.from(all.read<uint32_t>(16 + (8 * i)), "a part of the signature");
        const Bytes blob = rest.slice(0, rest.read<uint32_t>(4), "a part of the signature");
        if (slot == 0 || (slot >= 0x1000 && slot < 0x1005)) blobs.directories.push_back(blob);
        if (slot == entitlements_slot) blobs.entitlements = blob.text();
    }
    if (blobs.directories.empty()) throw Malformed("its signature lists no pages");
    return blobs;
}

const mbedtls_md_info_t* hash_of_kind(uint8_t kind) {
    constexpr std::array kinds{MBEDTLS_MD_NONE, MBEDTLS_MD_SHA1, MBEDTLS_MD_SHA256, MBEDTLS_MD_SHA256,
                               MBEDTLS_MD_SHA384};
    const mbedtls_md_info_t* hash = kind < kinds.size() ? mbedtls_md_info_from_type(kinds.at(kind)) : nullptr;
    if (hash == nullptr) throw Malformed("its signature uses an unknown hash");
    return hash;
}

/// Calls `visit(stored, fresh)` with the two hashes of each page, until it returns false.
template <class Visit>
bool all_pages(const MachoLayout& layout, const Bytes& directory, std::string_view code, Visit visit) {
    const uint64_t limit = directory.read<uint32_t>(32);
    const uint64_t hash_size = directory.read<uint8_t>(36);
    const unsigned page_bits = directory.read<uint8_t>(39);
    const uint64_t page_size = page_bits == 0 ? limit : uint64_t{1} << std::min(page_bits, 32U);
    const mbedtls_md_info_t* hash = hash_of_kind(directory.read<uint8_t>(37));
    const auto signature_offset = static_cast<uint64_t>(layout.signature.text().data() - layout.bytes.text().data());
    if (limit != signature_offset || page_size < 4096 || hash_size == 0 || hash_size > mbedtls_md_get_size(hash) ||
        directory.read<uint32_t>(28) != (limit + page_size - 1) / page_size)
        throw Malformed("its signature does not cover the file");

    std::array<unsigned char, MBEDTLS_MD_MAX_SIZE> fresh{};
    for (uint64_t page = 0; page * page_size < limit; ++page) {
        const std::string_view bytes = code.substr(0, limit).substr(page * page_size, page_size);
        mbedtls_md(hash, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), fresh.data());
        const Bytes stored =
            directory.slice(directory.read<uint32_t>(16) + (page * hash_size), hash_size, "a page's hash");
        if (!visit(stored.text(), std::string_view(reinterpret_cast<const char*>(fresh.data()), hash_size)))
            return false;
    }
    return true;
}

}  // namespace

MachoSignature read_signature(const MachoLayout& layout) {
    if (layout.signature.empty()) return {};
    try {
        const Blobs blobs = read_blobs(layout);
        const Bytes& directory = blobs.directories.back();  // Alternates come last, and have the better hash.
        const auto flags = directory.read<uint32_t>(12);
        const bool allows_variables =
            has_part(blobs.entitlements, "com.apple.security.cs.allow-dyld-environment-variables");
        return {
            .state = all_pages(layout, directory, layout.bytes.text(), std::equal_to()) ? MachoSignature::State::valid
                                                                                        : MachoSignature::State::stale,
            .is_ad_hoc = (flags & ad_hoc_flag) != 0,
            .ignores_environment = (flags & restrict_flag) != 0 || ((flags & hardened_flag) != 0 && !allows_variables)};
    } catch (const Malformed&) {
        return {.state = MachoSignature::State::stale};
    }
}

void renew_page_hashes(const MachoLayout& layout, std::string& slice) {
    for (const Bytes& directory : read_blobs(layout).directories)
        all_pages(layout, directory, slice, [&](std::string_view stored, std::string_view fresh) {
            fresh.copy(&slice[static_cast<size_t>(stored.data() - layout.bytes.text().data())], fresh.size());
            return true;
        });
}

}  // namespace libdoctor
