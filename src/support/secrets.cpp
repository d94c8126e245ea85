#include "support/secrets.h"

#include <algorithm>

#include "support/text.h"

namespace libdoctor {
namespace {

std::string masked(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    const bool is_name = std::ranges::all_of(name, [](char c) { return is_word_character(c) || c == '-'; });
    // A short option may have its value joined to it, as mysql's -pPASSWORD does.
    if (word.starts_with('-') && !word.starts_with("--"))
        return std::string(word.substr(0, 2)) + (word.size() > 2 ? "***" : "");
    if (is_name && name.size() == word.size() && word.starts_with("--")) return std::string(word);
    // The = may also be the padding of a token in base64.
    const bool has_value = word.find_first_not_of('=', name.size()) != std::string_view::npos;
    return is_name && has_value && !name.empty() ? std::string(name) + "=***" : "***";
}

}  // namespace

std::string without_credentials(std::string_view address) {
    const size_t scheme_end = address.find("://");
    if (scheme_end == std::string_view::npos) return std::string(address);
    std::string result(address.substr(0, scheme_end + 3));
    std::string_view rest = address.substr(result.size());
    if (result == "file://") return std::string(address);
    if (const size_t at = rest.substr(0, rest.find('/')).rfind('@'); at != std::string_view::npos) {
        if (has_part(result, "ssh")) result.append(rest.substr(0, rest.find_first_of(":@"))).append("@");
        rest.remove_prefix(at + 1);
    }
    rest = rest.substr(0, rest.find('?'));
    if (const size_t token = rest.find("/t/"); token != std::string_view::npos) {
        result += rest.substr(0, token);
        rest.remove_prefix(std::min(rest.find('/', token + 3), rest.size()));
    }
    return result.append(rest);
}

std::vector<std::string> with_values_masked(const std::vector<std::string>& words,
                                            const std::function<bool(const std::string&)>& is_public) {
    std::vector<std::string> result;
    for (const std::string& word : words) result.push_back(is_public(word) ? word : masked(word));
    return result;
}

}  // namespace libdoctor
