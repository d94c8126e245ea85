#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace libdoctor {

/// Splits at any of the separators. Empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// As split, without the empty pieces.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators = " \t\r\n");

/// All of it, if it has no NUL.
inline std::string_view up_to_nul(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::string replace_all(std::string_view text, std::string_view old_part, std::string_view new_part);

std::string hexadecimal(std::string_view bytes);

/// How many bytes must be added, dropped, changed or swapped with the next to turn one text into the other.
size_t edit_distance(std::string_view one, std::string_view other);

/// As string_view::find, but quick over megabytes.
size_t find_bytes(std::string_view bytes, std::string_view wanted);

inline bool has_part(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_word_character(char c) { return is_digit(c) || is_letter(c) || c == '_'; }

/// Matches a pattern in which * stands for any text and ? for one byte.
bool matches(std::string_view text, std::string_view pattern);

/// Matches any of several patterns that are separated by spaces.
bool matches_any(std::string_view text, std::string_view patterns);

/// The same, for patterns that are used often enough to be split beforehand.
bool matches_any(std::string_view text, const std::vector<std::string_view>& patterns);

/// Removes the digits at the front of both, and compares them as numbers of any size. No digits count as 0.
std::strong_ordering take_and_compare_numbers(std::string_view& left, std::string_view& right);

/// Orders names as people do: "2.9" comes before "2.10".
bool version_less(std::string_view left, std::string_view right);

/// The number that the text starts with, or 0.
unsigned long leading_number(std::string_view text);

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Element, class Value>
void add_once(std::vector<Element>& list, const Value& value) {
    if (!contains(list, value)) list.emplace_back(value);
}

template <class Element>
void append(std::vector<Element>& list, std::vector<Element> more) {
    list.insert(list.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// The first in order of those that stand twice in a list, or nothing.
std::string_view first_repeat(std::vector<std::string_view> texts);

/// "1 symbol", "2 symbols", "2 libraries".
std::string counted(std::size_t count, std::string_view noun);

/// "a", "a and b", "a, b, c and 4 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 3);

}  // namespace libdoctor
