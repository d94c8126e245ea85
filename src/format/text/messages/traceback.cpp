#include "format/text/messages/traceback.h"

#include <ranges>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void keep_if_early(std::vector<std::string>& list, std::string_view entry) {
    constexpr size_t most_kept = 8;
    if (!entry.empty() && list.size() < most_kept) add_once(list, entry);
}

std::string_view leading_identifier(std::string_view text) {
    return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

void read_frame_path(Traceback& traceback, std::string_view path) {
    constexpr std::string_view site_end = "-packages/";
    if (const size_t at = path.find("/python3"); at != std::string_view::npos)
        keep_if_early(traceback.libraries, path.substr(0, path.find('/', at + 1)));
    if (const size_t at = lowercase(path).find("/lib/site-packages/"); at != std::string_view::npos)
        keep_if_early(traceback.libraries, path.substr(0, at + 4));
    if (const size_t at = path.find(site_end); at != std::string_view::npos) {
        keep_if_early(traceback.sites, path.substr(0, at + site_end.size() - 1));
        keep_if_early(traceback.packages, leading_identifier(path.substr(at + site_end.size())));
    }
}

void read_node_frame(Traceback& traceback, std::string_view line) {
    constexpr std::string_view marker = "/node_modules/";
    const size_t at = line.rfind(marker);
    if (at == std::string_view::npos) return;
    const size_t space = line.find_last_of(" ('", at);
    std::string_view path = line.substr(space == std::string_view::npos ? 0 : space + 1);
    if (path.starts_with("file://")) path.remove_prefix(std::string_view("file://").size());
    const size_t name = path.rfind(marker) + marker.size();
    if (!is_absolute(path) || name >= path.size()) return;
    keep_if_early(traceback.node_packages,
                  path.substr(0, path.find('/', path[name] == '@' ? path.find('/', name) + 1 : name)));
    if (const size_t end = path.find(".asar/"); end != std::string_view::npos)
        keep_if_early(traceback.archives, path.substr(0, path.find('/', end)));
}

}  // namespace

Traceback read_traceback(std::string_view log) {
    Traceback traceback;
    const auto is_separator = [](char c) { return c == '"' || c == '\r' || c == '\n'; };
    while (!log.empty()) {
        const auto length =
            static_cast<size_t>(std::ranges::find_if(std::views::reverse(log), is_separator) - log.rbegin());
        const std::string_view piece = log.substr(log.size() - length);
        log.remove_suffix(std::min(length + 1, log.size()));
        if (is_absolute(piece) || is_windows_path(piece)) read_frame_path(traceback, piece);
        read_node_frame(traceback, piece);
        for (const std::string_view start : {"    import ", "    from "})
            if (piece.starts_with(start) && has_part(piece, " import "))
                keep_if_early(traceback.packages, leading_identifier(piece.substr(start.size())));
    }
    return traceback;
}

}  // namespace libdoctor
