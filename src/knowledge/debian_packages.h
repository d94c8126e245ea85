#pragma once

#include <string>
#include <string_view>
#include <vector>

// Which package of Debian or Ubuntu has a library. Each answer is empty if there is none.
namespace libdoctor {

/// One of the packages that apt offers. Those must be sorted.
std::string debian_package_among(std::string_view soname, const std::vector<std::string>& offered);

/// From the table, which has the well-used packages and those that are not named by the usual rule.
std::string listed_debian_package(std::string_view soname);

/// By that rule: libfoo3 for libfoo.so.3. There may be no such package.
std::string usual_debian_package(std::string_view soname);

/// The one of them that has the unversioned link to a package's library: libssl-dev for libssl3.
std::string development_package_among(std::string_view package, const std::vector<std::string>& offered);

/// Whether, in the releases that have t64 names, more than one package provides this old name.
bool needs_t64_suffix(std::string_view package);

}  // namespace libdoctor
