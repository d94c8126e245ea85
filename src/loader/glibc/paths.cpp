#include "loader/glibc/paths.h"

#include <unordered_set>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The length of $NAME or ${NAME} at the front of the text, or 0.
size_t token_length(std::string_view text, std::string_view name) {
    const bool braced = text.starts_with("${");
    const size_t start = braced ? 2 : 1;
    if (!text.starts_with('$') || !text.substr(start).starts_with(name)) return 0;
    const std::string_view rest = text.substr(start + name.size());
    if (braced) return rest.starts_with('}') ? name.size() + 3 : 0;
    return rest.empty() || !is_word_character(rest[0]) ? name.size() + 1 : 0;
}

}  // namespace

Expansion GlibcPaths::expand(std::string_view text, ObjectId owner) const {
    if (!has_part(text, "$")) return {std::string(text)};
    Expansion result;
    bool had_origin = false;
    const auto substitute = [&](std::string_view name, const std::string& value) {
        const size_t length = token_length(text, name);
        if (length == 0) return false;
        if (value.empty()) result.ignored = Outcome::ignored_for_token;
        result.text += value.empty() ? text.substr(0, length) : value;
        result.had_token = true;
        text.remove_prefix(length);
        return true;
    };
    while (!text.empty()) {
        const bool at_start = result.text.empty();
        if (substitute("ORIGIN", process_[owner].origin)) {
            had_origin = true;
            const bool leads = at_start && (text.empty() || text[0] == '/');
            if (process_.secure && !leads) result.ignored = Outcome::ignored_for_privilege;
        } else if (!substitute("LIB", process_.runtime->lib_token) && !substitute("PLATFORM", platform_)) {
            const std::string_view plain = text.substr(0, text.find('$', 1));
            result.text += plain;
            text.remove_prefix(plain.size());
        }
    }
    // Anyone can make a hard link to a setuid program, so its own directory is not to be trusted.
    if (process_.secure && had_origin && owner == main_program && !is_under_default_directory(normalize(result.text)))
        result.ignored = Outcome::ignored_for_privilege;
    return result;
}

std::vector<Place> GlibcPaths::places(std::string_view list, Via via, ObjectId owner) const {
    std::vector<Place> places;
    if (list.empty()) return places;
    const bool is_one = list.find_first_of(":;") == std::string_view::npos;
    std::unordered_set<std::string> seen;
    for (const std::string_view entry : split(list, via == Via::library_path ? ":;" : ":")) {
        Expansion directory = expand(entry.empty() ? "." : entry, owner);
        while (directory.text.size() > 1 && directory.text.ends_with('/')) directory.text.pop_back();
        if (via == Via::library_path && process_.secure) directory.ignored = Outcome::ignored_for_privilege;
        if (is_one || directory.ignored || seen.insert(directory.text).second)
            places.push_back({std::move(directory.text), via, owner, std::string(entry), directory.ignored});
    }
    return places;
}

bool GlibcPaths::is_under_default_directory(std::string_view path) const {
    return std::ranges::any_of(process_.runtime->default_directories,
                               [&](const std::string& directory) { return is_within(path, directory); });
}

}  // namespace libdoctor
