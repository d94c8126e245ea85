#include "jobs/gate/baseline.h"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "libdoctor/error.h"
#include "support/text.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

constexpr std::string_view heading = "libdoctor-baseline 1";
constexpr size_t fields_per_entry = 5;

}  // namespace

BaselineEntries read_baseline(const std::string& path) { return parse_baseline(read_user_text(path), path); }

BaselineEntries parse_baseline(std::string_view text, const std::string& path) {
    BaselineEntries entries;
    bool has_heading = false;
    size_t number = 0;
    for (const std::string_view line : split(text, "\n")) {
        ++number;
        const auto words = split_words(line);
        if (words.empty() || words[0].starts_with('#')) continue;
        std::string entry = fmt::to_string(fmt::join(words, " "));
        if (!std::exchange(has_heading, true)) {
            if (entry != heading)
                throw Error(fmt::format(
                    "{} does not start with \"{}\". It is not a baseline, or a later release wrote it", path, heading));
        } else if (words.size() != fields_per_entry) {
            throw Error(fmt::format("{}, line {}: an entry has five columns: file, code, cause, library and symbol",
                                    path, number));
        } else {
            entries.insert(std::move(entry));
        }
    }
    if (!has_heading) throw Error(path + " is empty, so it is not a baseline");
    return entries;
}

bool looks_like_baseline(std::string_view start) {
    for (const std::string_view line : split_words(start, "\r\n"))
        if (!trim(line).empty() && !trim(line).starts_with('#')) return trim(line).starts_with("libdoctor-baseline");
    return false;
}

std::string baseline_text(const BaselineEntries& entries) {
    std::string text = fmt::format("{}\n# file code cause library symbol\n", heading);
    for (const std::string& entry : entries) text += entry + "\n";
    return text;
}

}  // namespace libdoctor
