#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace libdoctor {

enum class Ink : uint8_t { plain, strong, faint, good, bad, caution, literal };

struct TextOptions {
    bool color = false;
    bool verbose = false;  ///< Show notes, and cut no list short.
    bool quiet = false;    ///< Show nothing of what is healthy.
    size_t width = 100;
    std::string directory;  ///< Paths below it are shown relative to it. Empty for none.
};

/// Text for a terminal. All that is written is escaped first, so no file can send the terminal a command.
class Page {
public:
    explicit Page(TextOptions options) : options_(std::move(options)) {}

    const TextOptions& options() const { return options_; }

    Page& write(std::string_view text, Ink ink = Ink::plain);
    Page& pad_to(size_t column);
    Page& end_line();

    /// Writes words from the current column on, breaking lines to go on at `indent`. Paths are shortened.
    Page& flow(std::string_view text, size_t indent, Ink ink = Ink::plain);

    /// At the right edge, on the next line if there is no room.
    Page& write_at_right(std::string_view text, Ink ink);
    /// A path without "..", and relative to the working directory if it is below that. Other words stay as they are.
    std::string shortened(std::string_view word) const;
    /// Makes sure that one empty line comes before whatever follows.
    void new_paragraph();

    /// True the first time that it is asked of a text, so that a remark on many targets is made once.
    bool is_news(const std::string& text) { return said_.insert(text).second; }

    std::string take() { return std::move(text_); }

private:
    TextOptions options_;
    std::string text_;
    size_t column_ = 0;
    std::set<std::string> said_;
};

}  // namespace libdoctor
