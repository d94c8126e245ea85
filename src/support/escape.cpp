#include "support/escape.h"

#include <array>

#include <fmt/format.h>

#include "support/text.h"

namespace libdoctor {
namespace {

bool is_harmless(char32_t code) {
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    const bool invalid = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return !control && !reorders && !invalid;
}

/// The length of the first character, or 0 if it is not well-formed, harmless UTF-8.
size_t harmless_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return is_harmless(lead) ? 1 : 0;
    if (lead < 0xc0 || lead >= 0xf8) return 0;
    const size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
    if (text.size() < length) return 0;

    char32_t code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; ++i) {
        const auto next = static_cast<unsigned char>(text[i]);
        if ((next & 0xc0U) != 0x80) return 0;
        code = code << 6U | (next & 0x3fU);
    }
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    return code >= smallest.at(length) && is_harmless(code) ? length : 0;
}

template <class Escape>
std::string escape_harmful(std::string_view text, Escape escape) {
    std::string result;
    while (!text.empty()) {
        const size_t length = harmless_length(text);
        if (length > 0)
            result += text.substr(0, length);
        else
            result += escape(static_cast<unsigned char>(text[0]));
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

}  // namespace

std::string printable(std::string_view text) {
    return escape_harmful(text, [](unsigned byte) { return fmt::format("\\x{:02x}", byte); });
}

std::string shell_word(std::string_view text) {
    const auto is_plain = [](char c) { return is_word_character(c) || contains(std::string_view("@%+=:,./-"), c); };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);

    const auto by_substitution = [](unsigned byte) -> std::string {
        // Command substitution drops trailing newlines, so a newline is cut from the default IFS instead.
        if (byte == '\n') return R"sh('"${IFS#??}"')sh";
        return fmt::format(R"sh('"$(printf '\{:03o}')"')sh", byte);
    };
    return "'" + escape_harmful(replace_all(text, "'", R"('\'')"), by_substitution) + "'";
}

std::string shell_path(std::string_view path) {
    return shell_word(path.starts_with('-') ? "./" + std::string(path) : std::string(path));
}

}  // namespace libdoctor
