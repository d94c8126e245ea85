#include "format/text/messages/known_messages.h"

#include <array>

#include "format/text/messages/tables.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// From the start of the line that lies so many before the one at `position`, to the end of that one.
std::string_view lines_up_to(std::string_view text, size_t position, size_t earlier) {
    constexpr size_t reach = 2000;
    text = text.substr(0, std::min(text.find_first_of("\r\n", position), position + reach));
    text.remove_prefix(position - std::min(position, reach));
    size_t start = text.size();
    for (size_t i = 0; i <= earlier && start != std::string_view::npos; ++i)
        start = start == 0 ? std::string_view::npos : text.rfind('\n', start - 1);
    return text.substr(start + 1);
}

std::string name_after(std::string_view lines, std::string_view marker) {
    // cuDNN lists several names. The last has no version, and only a development package has that.
    if (lines.ends_with(".so}")) lines = lines.substr(0, lines.rfind(marker));
    const size_t at = lines.rfind(marker);
    if (at == std::string_view::npos) return {};
    const bool is_quoted = has_part(marker, "'");
    std::string_view name = lines.substr(at + marker.size() - (marker.ends_with('/') ? 1 : 0));
    name = name.substr(0, name.find_first_of(is_quoted ? "'\n" : " ,}\r\n"));
    return std::string(name.substr(0, name.find_last_not_of('.') + 1));
}

struct Match {
    size_t at = std::string_view::npos;
    std::string name;
};

Match find_pattern(std::string_view text, std::string_view pattern) {
    constexpr size_t longest_name = 1000;
    constexpr int most_tries = 100;
    const size_t hole = pattern.find("{}");
    if (hole == std::string_view::npos) return {find_bytes(text, pattern)};
    const std::string_view tail = pattern.substr(hole + 2);
    size_t from = 0;
    for (int tries = 0; tries < most_tries; ++tries) {
        const size_t at = find_bytes(text.substr(from), pattern.substr(0, hole));
        if (at == std::string_view::npos) break;
        from += at + hole;
        std::string_view line = text.substr(from, longest_name);
        line = line.substr(0, line.find_first_of("\r\n"));
        const size_t end = tail.empty() ? std::min(line.find_first_of(" :,)'"), line.size()) : line.find(tail);
        if (end != 0 && end != std::string_view::npos) return {from - hole, std::string(line.substr(0, end))};
    }
    return {};
}

Match find_message(std::string_view text, const KnownMessage& known) {
    for (const std::string_view pattern : split(known.words, "|"))
        if (Match match = find_pattern(text, pattern); match.at != std::string_view::npos) return match;
    return {};
}

}  // namespace

std::span<const KnownMessage> known_messages() {
    static const std::vector<KnownMessage> all = [] {
        std::vector<KnownMessage> rows;
        for (const auto table :
             {gpu_messages(), host_messages(), system_messages(), windows_messages(), android_messages()})
            rows.insert(rows.end(), table.begin(), table.end());
        return rows;
    }();
    return all;
}

std::vector<LoggedFailure> find_known_messages(std::string_view text) {
    constexpr size_t lines_before = 3;
    std::vector<LoggedFailure> failures;
    for (const KnownMessage& known : known_messages()) {
        auto [at, name] = find_message(text, known);
        if (at == std::string_view::npos) continue;
        LoggedFailure& failure =
            failures.emplace_back(LoggedFailure{.code = known.code,
                                                .cause = known.cause,
                                                .line = std::string(trim(lines_up_to(text, at, 0))),
                                                .known = &known});
        failure.library = known.library;
        failure.searcher = known.searcher;
        if (!known.before_name.empty()) name = name_after(lines_up_to(text, at, lines_before), known.before_name);
        if (known.name != nullptr) failure.*known.name = std::move(name);
        // Node.js prints the file on the next line.
        if (known.host == "Windows")
            name_windows_file(failure, lines_up_to(text, std::min(text.find('\n', at), text.size() - 1) + 1, 1));
        if (const std::string folder = name_after(failure.line, "' in '");
            !failure.qt_platform.empty() && !folder.empty())
            failure.directories = {folder};
    }
    return failures;
}

}  // namespace libdoctor
