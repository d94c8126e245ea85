#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/binary.h"

namespace libdoctor {

/// What a file may ask of the systems that it is to run on.
struct Policy {
    std::string name;
    std::optional<Libc> libc;                  ///< Nothing for macOS.
    std::vector<Architecture> processors;      ///< What its name promises. Empty allows any.
    std::vector<std::string> newest_versions;  ///< One for each family, such as "GLIBC_2.28". "ZLIB_" allows none.
    std::string other_versions;                ///< Patterns for the allowed tags that have no number.
    std::string libraries;                     ///< Patterns. Empty allows any.
    std::map<std::string, std::string, std::less<>> banned_symbols;  ///< By the system's library, or by "" for any.
    unsigned x86_level = 0;                                          ///< The highest that is allowed. 0 allows any.
    std::string minimum_macos;                                       ///< Such as "11.0".
    bool is_distribution = false;                                    ///< It speaks of the C and C++ runtimes alone.
    unsigned windows = 0;                                            ///< 7 or 10.
    unsigned android_level = 0;

    bool allows(std::string_view version) const;
};

/// For "manylinux_2_28", "manylinux2014", "musllinux_1_2" or "macosx_11_0", with or without a processor after it, and
/// for a distribution such as "rhel-8". The limits are those for a file of this architecture.
std::optional<Policy> find_policy(std::string_view name, const Architecture& architecture);

/// The strictest platform tag in a wheel's file name that is a policy. Empty if there is none.
std::string policy_of_wheel(std::string_view file_name);

/// The name of every policy, a line for each family.
std::string list_policies();

}  // namespace libdoctor
