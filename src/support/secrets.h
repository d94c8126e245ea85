#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace libdoctor {

// Reports get passed on, so passwords and tokens stay out of them.

/// An address without its password or token, conda's /t/TOKEN, and any query. The user of an SSH address is no secret.
std::string without_credentials(std::string_view address);

/// A command with "***" for every value. Any word may be a password, so only the names of options and variables stay,
/// and the words for which `is_public` is true.
std::vector<std::string> with_values_masked(const std::vector<std::string>& words,
                                            const std::function<bool(const std::string&)>& is_public);

}  // namespace libdoctor
