#include "report/page.h"

#include <array>

#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::array<std::string_view, 7> ink_codes{"",           "\x1b[1m",    "\x1b[2m", "\x1b[1;32m",
                                                    "\x1b[1;31m", "\x1b[1;33m", "\x1b[36m"};

size_t characters_in(std::string_view utf8) {
    return static_cast<size_t>(
        std::ranges::count_if(utf8, [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; }));
}

}  // namespace

Page& Page::write(std::string_view text, Ink ink) {
    const std::string safe = printable(text);
    const bool inked = options_.color && ink != Ink::plain && !safe.empty();
    if (inked) text_ += ink_codes.at(static_cast<size_t>(ink));
    text_ += safe;
    if (inked) text_ += "\x1b[0m";
    column_ += characters_in(safe);
    return *this;
}

Page& Page::pad_to(size_t column) { return write(std::string(column > column_ ? column - column_ : 0, ' ')); }

Page& Page::end_line() {
    text_ += '\n';
    column_ = 0;
    return *this;
}

Page& Page::flow(std::string_view text, size_t indent, Ink ink) {
    pad_to(indent);
    // A command at the end is for pasting, and stays on one line.
    const size_t command = text.find(": libdoctor ");
    const bool has_command = command != std::string_view::npos && !has_part(text.substr(command), ". ");
    std::vector<std::string_view> words = split_words(has_command ? text.substr(0, command + 1) : text, " ");
    if (has_command) words.push_back(text.substr(command + 2));
    for (const std::string_view whole : words) {
        const std::string word = shortened(whole);
        // A long path stays beside its label.
        constexpr size_t label_width = 8;
        if (column_ > std::max(indent, label_width) && column_ + 1 + characters_in(word) > options_.width)
            end_line().pad_to(indent);
        if (column_ > indent) write(" ");
        write(word, ink);
    }
    return *this;
}

Page& Page::write_at_right(std::string_view text, Ink ink) {
    if (column_ + 2 + text.size() > options_.width) end_line();
    return pad_to(options_.width - std::min(text.size(), options_.width)).write(text, ink);
}

std::string Page::shortened(std::string_view word) const {
    if (word.starts_with("(/")) return "(" + shortened(word.substr(1));
    if (!is_absolute(word)) return std::string(word);
    // A path that ends in .. would swallow the punctuation after it.
    const size_t end = word.rfind('/');
    std::string path =
        has_part(word, "/../") ? join_path(normalize(word.substr(0, end)), word.substr(end + 1)) : std::string(word);
    if (options_.directory.size() > 1 && path.starts_with(options_.directory + "/"))
        path.replace(0, options_.directory.size(), ".");
    return path;
}

void Page::new_paragraph() {
    if (!text_.empty() && !text_.ends_with("\n\n")) end_line();
}

}  // namespace libdoctor
