#include "knowledge/releases.h"

#include <fmt/format.h>

#include "knowledge/distributions.h"
#include "support/text.h"

namespace libdoctor {
namespace {

// From the libstdc++ manual, "ABI Policy and Guidelines". The position is the N of GLIBCXX_3.4.N or CXXABI_1.3.N.
constexpr std::string_view gcc_by_glibcxx =
    "3.4.0 3.4.1 3.4.2 3.4.3 4.0.0 4.0.1 4.0.2 4.0.3 4.1.1 4.2.0 4.3.0 4.4.0 4.4.1 4.4.2 4.5.0 4.6.0 4.6.1 4.7.0 4.8.0 "
    "4.8.3 4.9.0 5.1 6.1 7.1 7.2 8.1 9.1 9.2 9.3 11.1 12.1 13.1 13.2 14.1 15.1 16.1 16.2";
constexpr std::string_view gcc_by_cxxabi =
    "3.4.0 4.0.0 4.3.0 4.4.0 4.5.0 4.6.0 4.7.0 4.8.0 4.9.0 5.1 6.1 7.1 9.1 11.1 13.1 14.1 15.1 16.1";

void add_distributions(std::vector<std::string>& sentences, unsigned DistributionRelease::* newest,
                       unsigned long wanted) {
    std::vector<std::string> firsts;
    std::string_view family;
    for (const DistributionRelease& distribution : known_distributions()) {
        if (!matches_any(distribution.family, "Debian Ubuntu RHEL Fedora") || distribution.family == family ||
            distribution.*newest < wanted)
            continue;
        family = distribution.family;
        firsts.push_back(fmt::format("{} {}", family, distribution.release));
    }
    if (!firsts.empty()) sentences.push_back(fmt::format("{} have it, as do later releases.", listed(firsts, 4)));
}

}  // namespace

unsigned long first_gcc_with(std::string_view version) {
    for (const auto& [prefix, table] : {std::pair<std::string_view, std::string_view>("GLIBCXX_3.4.", gcc_by_glibcxx),
                                        {"CXXABI_1.3.", gcc_by_cxxabi}}) {
        if (!version.starts_with(prefix)) continue;
        const std::vector<std::string_view> releases = split_words(table);
        const unsigned long number = leading_number(version.substr(prefix.size()));
        return leading_number(number < releases.size() ? releases[number] : releases.back());
    }
    return matches_any(version, "GCC_* GFORTRAN_*") ? leading_number(version.substr(version.find('_') + 1)) : 0;
}

std::vector<std::string> version_history(std::string_view version) {
    std::vector<std::string> sentences;
    const auto number_after = [&](std::string_view prefix) { return leading_number(version.substr(prefix.size())); };
    const auto add_gcc = [&](std::string_view table, unsigned long number, unsigned DistributionRelease::* newest) {
        const auto releases = split_words(table);
        sentences.push_back(number < releases.size()
                                ? fmt::format("{} first came with the libstdc++ of GCC {}.", version, releases[number])
                                : fmt::format("{} is newer than the libstdc++ of GCC {}.", version, releases.back()));
        add_distributions(sentences, newest, number);
    };
    if (version.starts_with("GLIBCXX_3.4."))
        add_gcc(gcc_by_glibcxx, number_after("GLIBCXX_3.4."), &DistributionRelease::glibcxx);
    if (version.starts_with("CXXABI_1.3."))
        add_gcc(gcc_by_cxxabi, number_after("CXXABI_1.3."), &DistributionRelease::cxxabi);
    if (version.starts_with("GCC_") && number_after("GCC_") >= 7)
        sentences.push_back(fmt::format("{} first came with the libgcc of GCC {}.", version, number_after("GCC_")));
    if (version.starts_with("GLIBC_2.") || version == "GLIBC_ABI_DT_RELR") {
        const unsigned long release = version.starts_with("GLIBC_2.") ? number_after("GLIBC_2.") : 36;
        sentences.push_back(fmt::format("{} needs glibc 2.{} or newer.", version, release));
        add_distributions(sentences, &DistributionRelease::glibc, release);
    }
    return sentences;
}

}  // namespace libdoctor
