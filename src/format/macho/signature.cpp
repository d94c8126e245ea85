#include "format/macho/signature.h"

#include <array>

#include "format/digest_module.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr uint32_t ad_hoc_flag = 0x2;
constexpr uint32_t restrict_flag = 0x800;
constexpr uint32_t validation_flag = 0x2000;
constexpr uint32_t hardened_flag = 0x10000;
constexpr uint32_t entitlements_slot = 5;
constexpr uint32_t first_version_with_team = 0x20200;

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

bool is_entitled(std::string_view entitlements, std::string_view name) {
    const std::string key = "com.apple.security.cs." + std::string(name) + "</key>";
    const size_t at = entitlements.find(key);
    return at != std::string_view::npos && trim(entitlements.substr(at + key.size())).starts_with("<true");
}

struct PageHashes {
    std::string_view stored;
    std::string fresh;
};

PageHashes page_hashes(const MachoLayout& layout, const Bytes& directory, std::string_view code) {
    constexpr auto kinds = std::to_array<std::pair<const char*, uint64_t>>(
        {{"", 0}, {"SHA1", 20}, {"SHA256", 32}, {"SHA256", 20}, {"SHA384", 48}});
    const auto kind = directory.read<uint8_t>(37);
    if (kind == 0 || kind >= kinds.size() || directory.read<uint8_t>(36) != kinds.at(kind).second)
        throw Malformed("its signature uses an unknown hash");
    const auto [algorithm, hash_size] = kinds.at(kind);

    const uint64_t limit = directory.read<uint32_t>(32);
    const uint64_t pages = directory.read<uint32_t>(28);
    const unsigned page_bits = directory.read<uint8_t>(39);
    const uint64_t page_size = page_bits == 0 ? limit : uint64_t{1} << std::min(page_bits, 32U);
    const auto signature_offset = static_cast<uint64_t>(layout.signature.text().data() - layout.bytes.text().data());
    if (limit != signature_offset || page_size < 4096 || pages != (limit + page_size - 1) / page_size)
        throw Malformed("its signature does not cover the file");
    return {directory.slice(directory.read<uint32_t>(16), pages * hash_size, "the pages' hashes").text(),
            digest_module().hash_pages(algorithm, code.substr(0, limit), page_size, hash_size)};
}

MachoSignature::State compare_pages(const MachoLayout& layout, const Bytes& directory) {
    try {
        const PageHashes hashes = page_hashes(layout, directory, layout.bytes.text());
        return hashes.stored == hashes.fresh ? MachoSignature::State::valid : MachoSignature::State::stale;
    } catch (const MissingModule&) {
        return MachoSignature::State::unchecked;
    }
}

}  // namespace

MachoSignature read_signature(const MachoLayout& layout) {
    if (layout.signature.empty()) return {};
    try {
        const Blobs blobs = read_blobs(layout);
        const Bytes& directory = blobs.directories.back();  // Alternates come last, and have the better hash.
        const auto flags = directory.read<uint32_t>(12);
        const auto is_hardened_without = [&](std::string_view entitlement) {
            return (flags & hardened_flag) != 0 && !is_entitled(blobs.entitlements, entitlement);
        };
        const uint32_t team = directory.read<uint32_t>(8) >= first_version_with_team ? directory.read<uint32_t>(48) : 0;
        return {
            .state = compare_pages(layout, directory),
            .is_ad_hoc = (flags & ad_hoc_flag) != 0,
            .ignores_environment =
                (flags & restrict_flag) != 0 || is_hardened_without("allow-dyld-environment-variables"),
            .validates_libraries = (flags & validation_flag) != 0 || is_hardened_without("disable-library-validation"),
            .team = std::string(team == 0 ? "" : directory.string(team, "the team"))};
    } catch (const Malformed&) {
        return {.state = MachoSignature::State::stale};
    }
}

void renew_page_hashes(const MachoLayout& layout, std::span<char> slice) {
    for (const Bytes& directory : read_blobs(layout).directories) {
        const PageHashes hashes = page_hashes(layout, directory, {slice.data(), slice.size()});
        std::ranges::copy(hashes.fresh, slice.begin() + (hashes.stored.data() - layout.bytes.text().data()));
    }
}

}  // namespace libdoctor
