#include "knowledge/manual.h"

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view manual =
#include "findings_manual.inc"
    ;

}  // namespace

std::vector<ManualEntry> manual_entries() {
    std::vector<ManualEntry> entries;
    std::string_view code;
    for (size_t start = manual.find("\n##"); start != std::string_view::npos;) {
        const size_t body = manual.find('\n', start + 1);
        const size_t end = manual.find("\n##", body);
        const auto heading = split_words(manual.substr(start, body - start));
        const bool is_code = heading[0] == "##";
        if (is_code) code = heading[1];
        entries.push_back({code, is_code ? "" : heading[1], trim(manual.substr(body, end - body))});
        start = end;
    }
    return entries;
}

std::vector<ManualEntry> look_up_in_manual(std::string_view words) {
    constexpr size_t longest = 4096;  // The words of a whole log would take several times its size.
    if (words.size() > longest) return {};
    const auto names = split_words(words, "[]:/ \t\r\n");
    std::vector<ManualEntry> entries = manual_entries();
    std::erase_if(entries, [&](const ManualEntry& entry) {
        if (names.size() == 1) return names[0] != entry.cause && names[0] != entry.code;
        return names.size() != 2 || names[0] != entry.code || names[1] != entry.cause;
    });
    return entries;
}

}  // namespace libdoctor
