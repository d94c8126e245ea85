#include "format/ld_cache.h"

#include "support/numbers.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view old_magic = "ld.so-1.7.0";
constexpr std::string_view new_magic = "glibc-ld.so.cache1.1";
constexpr uint64_t old_header_size = 16;
constexpr uint64_t old_entry_size = 12;
constexpr uint64_t new_header_size = 48;
constexpr uint64_t new_entry_size = 24;
constexpr uint32_t extension_magic = 0xeaa42174;
constexpr uint32_t subdirectories_tag = 1;

std::string_view string_or_empty(const Bytes& strings, uint64_t offset) {
    return offset < strings.size() ? up_to_nul(strings.text().substr(offset)) : std::string_view();
}

/// ldconfig's order: runs of digits compare as numbers, and a digit is above any other character.
std::strong_ordering compare_names(std::string_view left, std::string_view right) {
    const auto first = [](std::string_view text) { return text.empty() ? '\0' : text[0]; };
    const auto digits = [](std::string_view text) {
        return static_cast<size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    };
    while (!left.empty() || !right.empty()) {
        const char a = first(left);
        const char b = first(right);
        if (is_digit(a) != is_digit(b)) return is_digit(a) ? std::strong_ordering::greater : std::strong_ordering::less;
        const auto order = is_digit(a) ? leading_number(left) <=> leading_number(right) : a <=> b;
        if (order != 0 || left.empty() || right.empty()) return order;
        left.remove_prefix(is_digit(a) ? digits(left) : 1);
        right.remove_prefix(is_digit(b) ? digits(right) : 1);
    }
    return std::strong_ordering::equal;
}

}  // namespace

LdCache::LdCache(MappedFile file, std::endian order) : file_(std::move(file)), order_(order) {
    try {
        read_header(Bytes(file_.bytes(), order));
        count_ = table_.size() / entry_size_;
    } catch (const Malformed&) {
        damaged_ = true;
    }
}

void LdCache::read_header(const Bytes& file) {
    if (file.text().starts_with(new_magic)) return read_new_header(file, 0);
    if (!file.text().starts_with(old_magic)) throw Malformed("no cache");

    table_ = file.slice(old_header_size, file.read<uint32_t>(12) * old_entry_size, "the entries");
    const uint64_t end = old_header_size + table_.size();
    const uint64_t new_start = round_up(end, 8);
    if (file.holds(new_start, new_header_size) && file.text().substr(new_start).starts_with(new_magic))
        return read_new_header(file, new_start);
    entry_size_ = old_entry_size;
    strings_ = file.from(end, "the strings");
}

void LdCache::read_new_header(const Bytes& file, uint64_t start) {
    strings_ = file.from(start, "the header");
    const unsigned stated_order = strings_.read<uint8_t>(28) & 3U;
    if (stated_order != 0 && stated_order != (order_ == std::endian::little ? 2U : 3U))
        throw Malformed("another byte order");
    table_ = strings_.slice(new_header_size, strings_.read<uint32_t>(20) * new_entry_size, "the entries");
    read_subdirectories(file, strings_.read<uint32_t>(32));
}

void LdCache::read_subdirectories(const Bytes& file, uint64_t extension) {
    if (extension == 0 || !file.holds(extension, 8) || file.read<uint32_t>(extension) != extension_magic) return;
    const uint64_t sections = file.read<uint32_t>(extension + 4);
    for (uint64_t i = 0; i < sections && file.holds(extension + 8 + (16 * i), 16); ++i) {
        const Bytes section = file.from(extension + 8 + (16 * i), "a section");
        const uint64_t names = section.read<uint32_t>(8);
        const uint64_t size = section.read<uint32_t>(12);
        if (section.read<uint32_t>(0) != subdirectories_tag || !file.holds(names, size)) continue;
        // The loader counts these offsets from the start of the file, although in a combined
        // cache ldconfig counts them from the new header. There they name nothing that it knows.
        for (uint64_t at = 0; at + 4 <= size; at += 4)
            subdirectories_.push_back(string_or_empty(file, file.read<uint32_t>(names + at)));
        return;
    }
}

CacheEntry LdCache::entry(uint64_t index) const {
    const Bytes record = table_.slice(index * entry_size_, entry_size_, "an entry");
    CacheEntry entry{.name = string_or_empty(strings_, record.read<uint32_t>(4)),
                     .path = string_or_empty(strings_, record.read<uint32_t>(8)),
                     .flags = record.read<uint32_t>(0)};
    if (entry_size_ == old_entry_size) return entry;

    const auto hwcaps = record.read<uint64_t>(16);
    constexpr uint64_t level_bits = 0x3ff;
    entry.in_subdirectory = (hwcaps >> 32U & ~level_bits) == 1U << 30U;
    if (!entry.in_subdirectory) {
        entry.legacy_hwcaps = hwcaps;
        return entry;
    }
    entry.x86_level = static_cast<uint32_t>(hwcaps >> 32U & level_bits);
    if (const auto name = static_cast<uint32_t>(hwcaps); name < subdirectories_.size())
        entry.subdirectory = subdirectories_[name];
    return entry;
}

std::vector<CacheEntry> LdCache::entries() const {
    std::vector<CacheEntry> all;
    all.reserve(count_);
    for (uint64_t index = 0; index < count_; ++index) all.push_back(entry(index));
    return all;
}

const std::vector<CacheEntry>& LdCache::entries_named(std::string_view name) const {
    return answers_->get(name, [&] { return search(name); });
}

std::vector<CacheEntry> LdCache::search(std::string_view name) const {
    const auto is_match = [&](uint64_t index) { return compare_names(name, entry(index).name) == 0; };
    for (uint64_t low = 0, high = count_; low < high;) {
        uint64_t middle = (low + high - 1) / 2;
        const auto order = compare_names(name, entry(middle).name);
        if (order < 0) {  // The entries descend.
            low = middle + 1;
        } else if (order > 0) {
            high = middle;
        } else {
            while (middle > 0 && is_match(middle - 1)) --middle;
            std::vector<CacheEntry> found;
            for (; middle < high && is_match(middle); ++middle) found.push_back(entry(middle));
            return found;
        }
    }
    return {};
}

std::string write_ld_cache(std::vector<CacheEntry> entries, std::endian order) {
    std::erase_if(entries, [](const CacheEntry& entry) { return entry.in_subdirectory || entry.legacy_hwcaps != 0; });
    std::ranges::stable_sort(entries, [](auto& left, auto& right) { return compare_names(left.name, right.name) > 0; });
    const auto word = [&](uint64_t value) {
        std::string bytes;
        for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
        if (order == std::endian::big) std::ranges::reverse(bytes);
        return bytes;
    };
    const uint64_t strings_start = new_header_size + (entries.size() * new_entry_size);
    std::string table;
    std::string strings;
    for (const CacheEntry& entry : entries) {
        table += word(entry.flags);
        for (const std::string_view text : {entry.name, entry.path}) {
            table += word(strings_start + strings.size());
            strings.append(text).push_back('\0');
        }
        table.append(new_entry_size - 12, '\0');
    }
    std::string header = std::string(new_magic) + word(entries.size()) + word(strings.size());
    header.resize(new_header_size);
    return header + table + strings;
}

}  // namespace libdoctor
