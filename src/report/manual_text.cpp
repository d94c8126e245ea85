#include <fmt/format.h>

#include "report/text.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void write_entry(Page& page, const ManualEntry& entry) {
    page.new_paragraph();
    page.write(entry.cause.empty() ? std::string(entry.code) : fmt::format("{}: {}", entry.code, entry.cause),
               Ink::strong)
        .end_line();
    std::string paragraph;
    const auto end_paragraph = [&] {
        if (!paragraph.empty()) page.flow(replace_all(replace_all(paragraph, "`", ""), "**", ""), 2).end_line();
        paragraph.clear();
    };
    page.end_line();
    for (const std::string_view line : split(entry.text, "\n")) {
        if (line.empty() || line.starts_with("    ")) {
            end_paragraph();
            page.write(line, Ink::literal).end_line();
        } else {
            paragraph.append(line).append(" ");
        }
    }
    end_paragraph();
}

}  // namespace

std::string render_manual(const std::vector<ManualEntry>& entries, const TextOptions& options) {
    Page page(options);
    for (const ManualEntry& entry : entries) write_entry(page, entry);
    return page.take();
}

std::string render_manual_index(const std::vector<ManualEntry>& entries, const TextOptions& options) {
    constexpr size_t causes_column = 25;
    Page page(options);
    page.flow("Give explain an error message, a log (- reads it from stdin), or one of these codes and causes:", 0)
        .end_line();
    for (const ManualEntry& entry : entries) {
        if (entry.cause.empty())
            page.end_line().write(entry.code, Ink::strong);
        else
            page.flow(entry.cause, causes_column);
    }
    return page.end_line().take();
}

}  // namespace libdoctor
