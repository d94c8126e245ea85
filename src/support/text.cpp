#include "support/text.h"

#include <charconv>
#include <cstring>
#include <numeric>

namespace libdoctor {
namespace {

/// Removes the digits at the front of `text` and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

/// Nearly all texts that do not match show it in their first or last byte.
bool may_match_at_ends(std::string_view text, std::string_view pattern) {
    const auto fits = [](char byte, char wanted) { return wanted == byte || wanted == '*' || wanted == '?'; };
    return text.empty() ||
           (!pattern.empty() && fits(text.front(), pattern.front()) && fits(text.back(), pattern.back()));
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    pieces.reserve(8);
    for (;;) {
        const size_t end = separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
        pieces.push_back(text.substr(0, end));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::vector<std::string_view> split_words(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> words = split(text, separators);
    std::erase(words, std::string_view());
    return words;
}

std::string_view trim(std::string_view text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string lowercase(std::string_view text) {
    std::string result(text);
    for (char& c : result)
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    return result;
}

std::string replace_all(std::string_view text, std::string_view old_part, std::string_view new_part) {
    std::string result;
    result.reserve(text.size() + new_part.size());
    for (size_t at = text.find(old_part); at != std::string_view::npos; at = text.find(old_part)) {
        result.append(text.substr(0, at)).append(new_part);
        text.remove_prefix(at + old_part.size());
    }
    return result.append(text);
}

std::string hexadecimal(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text(2 * bytes.size(), '0');
    for (size_t i = 0; i < bytes.size(); ++i) {
        const unsigned byte = static_cast<unsigned char>(bytes[i]);
        text[2 * i] = digits[byte >> 4U];
        text[(2 * i) + 1] = digits[byte & 0xfU];
    }
    return text;
}

size_t edit_distance(std::string_view one, std::string_view other) {
    std::vector<size_t> row(other.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<size_t> above = row;
    std::vector<size_t> two_above = row;
    for (size_t i = 1; i <= one.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (size_t j = 1; j < row.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
                row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

size_t find_bytes(std::string_view bytes, std::string_view wanted) {
#ifndef __GLIBC__
    return bytes.find(wanted);
#else
    // It is several times as fast, on the large files that are searched.
    const void* found = bytes.empty() ? nullptr : ::memmem(bytes.data(), bytes.size(), wanted.data(), wanted.size());
    return found == nullptr ? std::string_view::npos
                            : static_cast<size_t>(static_cast<const char*>(found) - bytes.data());
#endif
}

bool matches(std::string_view text, std::string_view pattern) {
    size_t in_text = 0;
    size_t in_pattern = 0;
    size_t after_star = std::string_view::npos;
    size_t retry_from = 0;
    while (in_text < text.size()) {
        if (in_pattern < pattern.size() && pattern[in_pattern] == '*') {
            after_star = ++in_pattern;
            retry_from = in_text;
        } else if (in_pattern < pattern.size() &&
                   (pattern[in_pattern] == '?' || pattern[in_pattern] == text[in_text])) {
            ++in_pattern;
            ++in_text;
        } else if (after_star != std::string_view::npos) {
            in_pattern = after_star;
            in_text = ++retry_from;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

bool matches_any(std::string_view text, std::string_view patterns) {
    while (!patterns.empty()) {
        // Patterns are short, so that a call of memchr would cost more than it saves.
        const std::string_view pattern(patterns.begin(), std::ranges::find(patterns, ' '));
        if (may_match_at_ends(text, pattern) && matches(text, pattern)) return true;
        patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
    }
    return false;
}

bool matches_any(std::string_view text, const std::vector<std::string_view>& patterns) {
    return std::ranges::any_of(
        patterns, [&](std::string_view pattern) { return may_match_at_ends(text, pattern) && matches(text, pattern); });
}

std::strong_ordering take_and_compare_numbers(std::string_view& left, std::string_view& right) {
    const std::string_view a = take_number(left);
    const std::string_view b = take_number(right);
    return a.size() != b.size() ? a.size() <=> b.size() : a <=> b;
}

bool version_less(std::string_view left, std::string_view right) {
    while (!left.empty() && !right.empty()) {
        if (is_digit(left[0]) && is_digit(right[0])) {
            if (const auto order = take_and_compare_numbers(left, right); std::is_neq(order)) return std::is_lt(order);
        } else if (left[0] != right[0]) {
            return left[0] < right[0];
        } else {
            left.remove_prefix(1);
            right.remove_prefix(1);
        }
    }
    return left.size() < right.size();
}

unsigned long leading_number(std::string_view text) {
    unsigned long number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

std::string counted(size_t count, std::string_view noun) {
    std::string result = std::to_string(count) + " ";
    if (count == 1) return result.append(noun);
    if (noun.ends_with('y')) return result.append(noun.substr(0, noun.size() - 1)).append("ies");
    return result.append(noun).append("s");
}

std::string listed(const std::vector<std::string>& items, size_t most) {
    const size_t shown = std::min(items.size(), most);
    std::string result;
    for (size_t i = 0; i < shown; ++i) {
        if (i > 0) result += i + 1 == items.size() ? " and " : ", ";
        result += items[i];
    }
    if (shown < items.size()) result += " and " + std::to_string(items.size() - shown) + " more";
    return result;
}

std::string_view first_repeat(std::vector<std::string_view> texts) {
    std::ranges::sort(texts);
    const auto repeat = std::ranges::adjacent_find(texts);
    return repeat == texts.end() ? std::string_view() : *repeat;
}

}  // namespace libdoctor
