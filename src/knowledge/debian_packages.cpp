#include "knowledge/debian_packages.h"

#include <vector>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

// A line has a package and patterns for its sonames, or just a well-used package that has the usual name.
// scripts/debian-packages writes it.
constexpr std::string_view debian_table =
#include "debian_packages.inc"
    ;

struct DebianRow {
    std::string_view package;
    std::string_view pattern;
};

const std::vector<DebianRow>& debian_rows() {
    static const std::vector<DebianRow> rows = [] {
        std::vector<DebianRow> all;
        for (const std::string_view line : split_words(debian_table, "\n")) {
            const std::vector<std::string_view> words = split_words(line, " ");
            for (size_t i = 1; i < words.size() && words[0] != "#"; ++i) all.push_back({words[0], words[i]});
        }
        return all;
    }();
    return rows;
}

std::string_view before_suffix(std::string_view soname) { return soname.substr(0, soname.rfind(".so")); }

std::string_view after_suffix(std::string_view soname) {
    return soname.substr(std::min(before_suffix(soname).size() + 4, soname.size()));
}

std::string letters_of(std::string_view name) {
    std::string letters = lowercase(name.ends_with("t64") ? name.substr(0, name.size() - 3) : name);
    std::erase_if(letters, [](char c) { return !is_letter(c); });
    return letters;
}

std::string digits_of(std::string_view name) {
    std::string digits(name);
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    return digits;
}

/// The table's packages for this very soname, and then those for another version of it, renamed.
std::vector<std::string> listed_candidates(std::string_view soname) {
    std::vector<std::string> exact;
    std::vector<std::string> renamed;
    for (const auto& [package, pattern] : debian_rows()) {
        if (!matches(before_suffix(soname), before_suffix(pattern))) continue;
        const std::string_view version = after_suffix(pattern);
        if (version == after_suffix(soname))
            exact.emplace_back(package);
        else if (!version.empty() && !after_suffix(soname).empty() && package.ends_with(version))
            renamed.push_back(
                std::string(package.substr(0, package.size() - version.size())).append(after_suffix(soname)));
    }
    // Such as libnss3.so, whose number is a part of its name.
    if (const std::string stem(before_suffix(soname)); after_suffix(soname).empty() && !stem.empty() &&
                                                       is_digit(stem.back()) &&
                                                       has_part(debian_table, "\n" + stem + "\n"))
        exact.push_back(stem);
    append(exact, std::move(renamed));
    return exact;
}

/// The package that has taken the place of one in the table: it differs only in numbers that the soname has.
std::string successor_of_listed(std::string_view soname, const std::vector<std::string>& offered) {
    const auto without_numbers = [](std::string_view name) {
        std::string rest(before_suffix(name));
        std::erase_if(rest, [](char c) { return is_digit(c) || c == '.'; });
        return rest;
    };
    const auto numbers_of = [](std::string_view name) {
        return split_words(name.ends_with("t64") ? name.substr(0, name.size() - 3) : name,
                           "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.+-_");
    };
    const std::string stem = without_numbers(soname);
    for (const auto& [package, pattern] : debian_rows()) {
        if (!pattern.starts_with(soname.substr(0, 4)) || !matches(stem, without_numbers(pattern))) continue;
        const std::string start(package.substr(0, package.find_first_of("0123456789")));
        const auto is_accounted_for = [&](std::string_view number) {
            return contains(numbers_of(soname), number) || number == digits_of(after_suffix(soname)) ||
                   (contains(numbers_of(package), number) && !contains(numbers_of(pattern), number));
        };
        for (auto name = std::ranges::lower_bound(offered, start); name != offered.end() && name->starts_with(start);
             ++name)
            if (*name != package && *name != std::string(package) + "t64" && letters_of(*name) == letters_of(package) &&
                std::ranges::all_of(numbers_of(*name), is_accounted_for))
                return *name;
    }
    return {};
}

/// A package that is named for the start of the library's name and for its version, as libabsl20230802 is.
std::string package_named_alike(std::string_view soname, const std::vector<std::string>& offered) {
    constexpr size_t shortest_start = 6;
    const std::string letters = letters_of(before_suffix(soname));
    const std::string own_digits = digits_of(before_suffix(soname));
    const std::string version = digits_of(after_suffix(soname));
    const std::string start = lowercase(soname.substr(0, 5));
    std::string best;
    for (auto name = std::ranges::lower_bound(offered, start); name != offered.end() && name->starts_with(start);
         ++name) {
        const std::string its_letters = letters_of(*name);
        const std::string its_digits = digits_of(name->ends_with("t64") ? name->substr(0, name->size() - 3) : *name);
        const bool has_version = its_digits == own_digits + version || its_digits == version ||
                                 (its_digits == own_digits && (own_digits.size() > 1 || version.empty()));
        if (has_version && !its_digits.empty() && letters.starts_with(its_letters) &&
            its_letters.size() >= std::min(shortest_start, letters.size()) &&
            its_letters.size() > letters_of(best).size())
            best = *name;
    }
    return best;
}

}  // namespace

std::string usual_debian_package(std::string_view soname) {
    if (!soname.starts_with("lib") || !has_part(soname, ".so") || is_bundled_name(soname)) return {};
    const std::string stem = replace_all(lowercase(before_suffix(soname)), "_", "-");
    const std::string version = lowercase(after_suffix(soname));
    if (version.empty()) return library_stem(soname) == before_suffix(soname) ? "" : stem;
    return stem + (is_digit(stem.back()) ? "-" : "") + version;
}

std::string listed_debian_package(std::string_view soname) {
    const std::vector<std::string> candidates = listed_candidates(soname);
    if (!candidates.empty()) return candidates[0];
    const std::string usual = usual_debian_package(soname);
    return !usual.empty() && has_part(debian_table, "\n" + usual + "\n") ? usual : "";
}

std::string debian_package_among(std::string_view soname, const std::vector<std::string>& offered) {
    std::vector<std::string> candidates = listed_candidates(soname);
    const std::string usual = usual_debian_package(soname);
    if (!usual.empty()) candidates.push_back(usual);
    // A package gets a suffix when its ABI changes and the soname does not.
    for (const std::string& name : candidates)
        for (const char* suffix : {"", "t64", "v5", "a", "b", "d", "g"})
            if (std::ranges::binary_search(offered, name + suffix)) return name + suffix;
    if (usual.empty()) return {};
    const std::string successor = successor_of_listed(soname, offered);
    return successor.empty() ? package_named_alike(soname, offered) : successor;
}

std::string development_package_among(std::string_view package, const std::vector<std::string>& offered) {
    if (package.ends_with("t64")) package.remove_suffix(3);
    // The name keeps a part of the version, as libglib2.0-dev does for libglib2.0-0, or none of it.
    for (; package.size() > 1; package.remove_suffix(1)) {
        if (std::string name = std::string(package) + "-dev"; std::ranges::binary_search(offered, name)) return name;
        if (is_letter(package.back()) && !is_digit(package[package.size() - 2])) break;
    }
    return {};
}

// In Ubuntu 24.04, liboss4-salsa-asound2 provides this name too.
bool needs_t64_suffix(std::string_view package) { return package == "libasound2"; }

}  // namespace libdoctor
