#include "gate/gate.h"

#include <fmt/format.h>

#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

/// No blanks and never empty, so that an editor cannot harm the columns; and never a comment.
std::string field(std::string_view text) {
    return text.empty() ? "-" : replace_all(replace_all(printable(text), " ", "\\x20"), "#", "\\x23");
}

bool fits(std::string_view text, const std::string& pattern) { return pattern.empty() || matches(text, pattern); }

}  // namespace

Gate::Gate(const std::vector<std::string>& targets, const Settings& settings, std::vector<IgnoreRule> ignores,
           const std::string& baseline)
    : ignores_(std::move(ignores)) {
    if (!baseline.empty()) known_ = read_baseline(baseline);
    if (!settings.root.empty()) return;
    const auto disk = open_disk();
    for (const std::string& target : targets) {
        const std::string path = normalize(disk->absolute(target));
        add_once(tops_, disk->is_directory(path) ? path : directory_of(path));
    }
    const std::vector<std::string> given = tops_;
    for (const std::string& top : given) add_once(tops_, disk->resolved(top));
}

std::string Gate::portable(const std::string& path) const {
    if (!is_absolute(path)) return path;
    std::string plain = normalize(path);
    for (const std::string& top : tops_)
        if (is_within(plain, top)) return relative_path(top, plain);
    // A program's libraries often lie beside its directory.
    for (const std::string& top : tops_)
        if (const std::string above = directory_of(top); above != "/" && above != "/usr" && is_within(plain, above))
            return relative_path(top, plain);
    return plain;
}

// A line for each symbol, so that one more missing symbol is a new finding.
std::vector<std::string> Gate::entries_for(const Finding& finding) const {
    const std::string start = fmt::format("{} {} {} {} ", field(portable(finding.file)), name_of(finding.code),
                                          field(name_of(finding.cause)), field(portable(finding.library)));
    std::vector<std::string> entries;
    if (finding.code == Code::undefined_symbol || finding.cause == Cause::symbol_version)
        for (const SymbolNeed& symbol : finding.symbols) entries.push_back(start + field(symbol.name));
    if (entries.empty()) entries.push_back(start + "-");
    return entries;
}

bool Gate::is_ignored(const Finding& finding) const {
    const auto applies = [&](const IgnoreRule& rule) {
        return fits(name_of(finding.code), rule.code) && fits(name_of(finding.cause), rule.cause) &&
               fits(finding.library, rule.library) &&
               (fits(portable(finding.file), rule.file) || matches(normalize(finding.file), "*/" + rule.file));
    };
    const auto is_covered = [&](const SymbolNeed& symbol) {
        return std::ranges::any_of(ignores_, [&](const IgnoreRule& rule) {
            return applies(rule) && (fits(symbol.name, rule.symbol) || fits(symbol.demangled, rule.symbol));
        });
    };
    return finding.symbols.empty()
               ? std::ranges::any_of(ignores_, [&](auto& rule) { return applies(rule) && rule.symbol.empty(); })
               : std::ranges::all_of(finding.symbols, is_covered);
}

void Gate::filter(TargetReport& report) {
    report.known_findings += std::erase_if(report.findings, [&](const Finding& finding) {
        if (is_ignored(finding)) return true;
        if (finding.severity == Severity::note) return false;
        const std::vector<std::string> entries = entries_for(finding);
        seen_.insert(entries.begin(), entries.end());
        return std::ranges::all_of(entries, [&](const std::string& entry) { return known_.contains(entry); });
    });
}

std::vector<std::string> Gate::stale_entries() const {
    std::vector<std::string> stale;
    std::ranges::set_difference(known_, seen_, std::back_inserter(stale));
    return stale;
}

std::string Gate::new_baseline() const { return baseline_text(seen_); }

}  // namespace libdoctor
