#include <fmt/format.h>

#include "report/formats.h"
#include "support/escape.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Longer than any run of backticks in the text, so that the text cannot end it.
std::string fence_for(std::string_view text, size_t least) {
    size_t run = 0;
    for (const char c : text) {
        run = c == '`' ? run + 1 : 0;
        least = std::max(least, run + 1);
    }
    return std::string(least, '`');  // NOLINT(modernize-return-braced-init-list): braces would make two characters.
}

std::string code_span(std::string_view text) {
    const std::string fence = fence_for(text, 1);
    return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || text.empty() ? " " : "", printable(text));
}

bool is_name_character(char c) { return is_word_character(c) || c == '-' || static_cast<unsigned char>(c) > 0x7f; }

std::string with_name_replaced(std::string_view text, std::string_view name, std::string_view replacement) {
    std::string result;
    for (size_t at = text.find(name); name.size() > 1 && at != std::string_view::npos; at = text.find(name)) {
        const size_t end = at + name.size();
        const bool is_whole =
            (at == 0 || !is_name_character(text[at - 1])) && (end == text.size() || !is_name_character(text[end]));
        result.append(text.substr(0, at)).append(is_whole ? replacement : name);
        text.remove_prefix(end);
    }
    return result.append(text);
}

std::string without_user_names(std::string text) {
    for (const std::string_view top : {"/home/", "/Users/", "\\Users\\"})
        for (size_t at = text.find(top); at != std::string::npos; at = text.find(top, at + 1)) {
            const size_t start = at + top.size();
            if (const size_t end = std::min(text.find_first_of("/\\ :,)'\"`\n", start), text.size()); end > start)
                text.replace(start, end - start, "USER");
        }
    return text;
}

std::set<std::string> packages_involved(const Report& report) {
    std::set<std::string> lines;
    const auto add = [&](const std::optional<Package>& package) {
        if (package)
            lines.insert(
                fmt::format("- {} ({})\n", code_span(package->name + " " + package->version), package->manager_name()));
    };
    for (const TargetReport& target : report.targets)
        for (const Finding& finding : target.findings) {
            if (finding.severity == Severity::note) continue;
            add(target.package);
            add(finding.package);
            for (const RelatedFile& related : finding.related) add(related.package);
        }
    return lines;
}

}  // namespace

std::string render_markdown(const Report& report, std::string_view text, const std::vector<Fact>& system,
                            const PrivateNames& names) {
    std::string page =
        fmt::format("## Report of libdoctor " LIBDOCTOR_VERSION "\n\n{0}text\n{1}\n{0}\n\n### System\n\n",
                    fence_for(text, 3), trim(text));
    for (const Fact& fact : system)
        page += fmt::format("- {}: {}\n",
                            std::ranges::all_of(fact.topic, [](char c) { return is_letter(c) || c == ' '; })
                                ? fact.topic
                                : code_span(fact.topic),
                            code_span(trim(fact.text)));
    if (const std::set<std::string> packages = packages_involved(report); !packages.empty()) {
        page += "\n### Packages\n\n";
        for (const std::string& line : packages) page += line;
    }
    return with_name_replaced(without_user_names(with_name_replaced(page, names.home, "~")), names.host, "HOST");
}

}  // namespace libdoctor
