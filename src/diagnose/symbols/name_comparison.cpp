#include "diagnose/symbols/name_comparison.h"

#include <array>

#include <fmt/format.h>

#include "support/cxx_name.h"
#include "support/demangle.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// A C name without the underscores and numbers that builds append: "dgemm" for dgemm_64_, "ucnv_open" for
/// ucnv_open_72.
std::string_view bare_name(std::string_view name) {
    if (name.starts_with("scipy_")) name.remove_prefix(6);  // The OpenBLAS in NumPy's and SciPy's wheels.
    if (name.ends_with("64_") && !name.ends_with("_64_")) name.remove_suffix(3);
    for (;;) {
        name = name.substr(0, name.find_last_not_of('_') + 1);
        std::string_view head = name.substr(0, name.find_last_not_of("0123456789") + 1);
        if (head.size() < name.size() && head.ends_with("_v")) head.remove_suffix(1);
        if (!head.ends_with('_')) return name;
        name = head;
    }
}

std::optional<NameDifference> between_c_names(std::string_view wanted, std::string_view offered) {
    const std::string_view ours = bare_name(wanted);
    const std::string_view theirs = bare_name(offered);
    const auto is_upper = [](std::string_view name) {
        return std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    };
    if (ours.size() < 3 || (ours != theirs && !is_upper(ours) && !is_upper(theirs))) return std::nullopt;
    const std::string_view our_suffix = wanted.substr(wanted.find(ours) + ours.size());
    const std::string_view their_suffix = offered.substr(offered.find(theirs) + theirs.size());

    const auto only_underscores = [](std::string_view suffix) {
        return suffix.find_first_not_of('_') == std::string_view::npos;
    };
    const auto is_wide = [](std::string_view suffix) { return matches_any(suffix, "64_ _64 _64_"); };
    if ((is_wide(our_suffix) && only_underscores(their_suffix)) ||
        (is_wide(their_suffix) && only_underscores(our_suffix)))
        return NameDifference{Cause::name_variant,
                              "A 64 at the end marks a build for 64-bit integers (ILP64), which cannot replace one for "
                              "32-bit integers (LP64).",
                              "Use the build of the library that has the same integer size"};
    if (only_underscores(our_suffix) && only_underscores(their_suffix) &&
        wanted.starts_with("scipy_") == offered.starts_with("scipy_"))
        return NameDifference{Cause::name_variant,
                              "Fortran compilers differ in case and in the underscores that they append "
                              "(-fno-underscoring, -fsecond-underscore).",
                              "Build both with the same convention, or give the routine its name with bind(C)"};
    if (ours != theirs) return std::nullopt;
    return NameDifference{Cause::name_variant,
                          "The library puts its version or build into its names, and the headers came from another.",
                          "Rebuild it with the headers of the library that is loaded"};
}

/// A C++ name with everything taken out that differs between builds of the standard library.
std::string without_library_abi(std::string text) {
    constexpr auto equals = std::to_array<std::pair<std::string_view, std::string_view>>({
        {" ", ""},
        {"[abi:cxx11]", ""},
        {"__cxx11::", ""},
        {"std::__1::", "std::"},
        {"std::__debug::", "std::"},
        {"std::basic_string<char,std::char_traits<char>,std::allocator<char>>", "std::string"},
        {"std::basic_ostream<char,std::char_traits<char>>", "std::ostream"},
        {"std::basic_istream<char,std::char_traits<char>>", "std::istream"},
    });
    for (const auto& [one, other] : equals) text = replace_all(text, one, other);
    return text;
}

NameDifference other_library_abi(const CxxName& wanted, const CxxName& offered) {
    const auto differ_in = [&](std::string_view part) {
        return has_part(wanted.text, part) != has_part(offered.text, part);
    };
    if (differ_in("std::__1::"))
        return {Cause::cxx_abi, "One side was built with LLVM's libc++ (std::__1), and the other with GCC's libstdc++.",
                "Recompile it with the same choice as the library",
                has_part(offered.text, "std::__1::") ? "-stdlib=libc++" : "-stdlib=libstdc++"};
    if (differ_in("std::__debug::"))
        return {Cause::cxx_abi, "Only one side was built with _GLIBCXX_DEBUG, which changes the containers.",
                "Recompile it with the same choice as the library",
                has_part(offered.text, "__debug") ? "-D_GLIBCXX_DEBUG" : "-U_GLIBCXX_DEBUG"};
    const bool is_new = has_part(offered.text, "cxx11");
    return {Cause::cxx_abi,
            fmt::format("The library was built with the {} std::string, and its user with the {} one.",
                        is_new ? "new" : "old", is_new ? "old" : "new"),
            "Recompile it with the same choice as the library",
            fmt::format("-D_GLIBCXX_USE_CXX11_ABI={}", is_new ? 1 : 0)};
}

/// Whether the two differ only in a namespace that one has more, or that bears a version.
bool differ_in_namespace(const CxxName& one, const CxxName& other) {
    const auto without_digits = [](std::string part) {
        std::erase_if(part, is_digit);
        return part;
    };
    const auto [ours, theirs] = std::ranges::mismatch(one.parts, other.parts);
    if (one.parts.end() - ours < 2 || theirs == other.parts.end() || (*ours)[0] < '_')
        return false;  // A capital suggests a class.
    if (one.parts.size() == other.parts.size())
        return without_digits(*ours) == without_digits(*theirs) &&
               replace_all(one.text, *ours + "::", *theirs + "::") == other.text;
    const bool is_plausible = ours != one.parts.begin() || without_digits(*ours) != *ours;
    return is_plausible && replace_all(one.text, *ours + "::", "") == other.text;
}

NameDifference other_signature(const CxxName& wanted, const std::vector<std::string>& ours, const CxxName& offered,
                               const std::vector<std::string>& theirs) {
    NameDifference result{
        Cause::signature, "",
        "Rebuild it with the headers of the library that is loaded, or install the release that it was built for"};
    const auto [our, their] = std::ranges::mismatch(ours, theirs);
    const auto position = our - ours.begin() + 1;
    if (our != ours.end() && their != theirs.end())
        result.reason =
            fmt::format("Parameter {} is {} in the call, and {} in the definition.", position, *our, *their);
    else if (ours.size() != theirs.size())
        result.reason = fmt::format("The call has {}, and the definition has {}.", counted(ours.size(), "parameter"),
                                    theirs.size());
    else if (wanted.qualifiers != offered.qualifiers)
        result.reason = fmt::format("Only one of them is{}.", std::max(wanted.qualifiers, offered.qualifiers));
    else
        result.reason = "They differ in their return type.";
    for (size_t i = 0; i < std::max(ours.size(), theirs.size()); ++i)
        if (i >= ours.size() || i >= theirs.size() || ours[i] != theirs[i]) ++result.distance;
    return result;
}

std::optional<NameDifference> between_cxx_names(const CxxName& wanted, const CxxName& offered) {
    if (wanted.text == offered.text) return std::nullopt;  // Two flavours of one constructor.
    if (without_library_abi(wanted.text) == without_library_abi(offered.text))
        return other_library_abi(wanted, offered);
    if (differ_in_namespace(wanted, offered) || differ_in_namespace(offered, wanted))
        return NameDifference{Cause::name_variant,
                              "They differ only in a namespace, which libraries use to tell their versions apart.",
                              "Rebuild it with the headers of the library that is loaded"};
    if (wanted.parameters && offered.parameters && wanted.parts == offered.parts)
        return other_signature(wanted, *wanted.parameters, offered, *offered.parameters);
    return std::nullopt;
}

}  // namespace

std::string comparison_key(std::string_view name) {
    if (!is_mangled(name)) return lowercase(bare_name(name));
    const std::vector<std::string_view> identifiers = leading_identifiers(name);
    return identifiers.empty() ? std::string() : lowercase(bare_name(identifiers.back()));
}

std::optional<NameDifference> compare_names(std::string_view wanted, std::string_view offered) {
    if (wanted == offered) return std::nullopt;
    if (!is_mangled(wanted) && !is_mangled(offered)) return between_c_names(wanted, offered);
    const std::optional<CxxName> ours = parse_cxx_name(wanted);
    const std::optional<CxxName> theirs = parse_cxx_name(offered);
    if (ours && theirs) return between_cxx_names(*ours, *theirs);
    if (ours && ours->parameters && ours->parts.back() == offered && ours->parts.size() == 1)
        return NameDifference{Cause::c_linkage, "A C header was read as C++, so the call asks for a C++ name.",
                              "Put extern \"C\" { ... } around the declaration or the #include, and recompile it"};
    if (theirs && theirs->parameters && theirs->parts.back() == wanted && theirs->parts.size() == 1)
        return NameDifference{Cause::c_linkage, "The definition was compiled as C++, so it has a C++ name.",
                              "Declare it extern \"C\" where it is defined, and recompile that"};
    return std::nullopt;
}

}  // namespace libdoctor
