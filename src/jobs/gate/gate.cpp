#include "jobs/gate/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "findings/identity.h"
#include "findings/kinds.h"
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

std::string entry_for(const FindingId& id, std::string_view last) {
    return fmt::format("{} {} {} {} {}", field(id.file), name_of(id.code), field(name_of(id.cause)), field(id.library),
                       field(last));
}

// A line for each name, so that one more missing symbol is a new finding.
std::vector<std::string> entries_for(const FindingId& id) {
    std::vector<std::string> entries;
    for (const std::string& name : id.names) entries.push_back(entry_for(id, name));
    if (!entries.empty()) return entries;

    // A library of the system goes by its name alone, as its directory differs between systems.
    std::set<std::string_view> parties;
    for (const std::string& path : id.parties)
        parties.insert(is_absolute(path) ? base_name(path) : std::string_view(path));
    return {entry_for(id, fmt::to_string(fmt::join(parties, ",")))};
}

/// "app-1.2/lib/libapp.so.1.2.0" gives "app-/lib/libapp.so.1". The first number of a library is its interface's.
std::string without_release(std::string_view path) {
    constexpr std::string_view number = "0123456789.";
    const auto without_numbers = [&](std::string_view name) {
        std::string plain;
        while (!name.empty()) {
            const std::string_view run = name.substr(0, std::max<size_t>(name.find_first_not_of(number), 1));
            const bool is_release = is_digit(run[0]) && matches_any(plain, "*- *_ *-v") && matches(run, "*.?*");
            if (!is_release) plain += run;
            name.remove_prefix(run.size());
        }
        return plain;
    };
    const size_t top = std::min(path.find('/'), path.size());
    const std::string_view name = base_name(path);
    const std::string_view folders = path.substr(0, path.size() - name.size());
    std::string plain =
        folders.empty() ? "" : without_numbers(folders.substr(0, top)) + std::string(folders.substr(top));
    if (!is_library_name(name)) return plain.append(name);
    if (const size_t suffix = name.find(".so."); suffix != std::string_view::npos)
        return plain + without_numbers(name.substr(0, name.find('.', suffix + 4)));
    const size_t first = name.find('.');
    if (name.ends_with(".dylib") && is_digit(name[first + 1]))
        return plain.append(name.substr(0, name.find('.', first + 1)));
    return plain + without_numbers(name);
}

/// What an entry has in common with the same one of another release. Where a library, version or symbol is missing, the
/// cause is only a diagnosis, which changes with the files nearby and with libdoctor's own release.
std::string in_any_release(const std::string& entry) {
    const std::vector<std::string_view> columns = split_words(entry);
    std::vector<std::string> parties;
    for (const std::string_view party : split(columns.at(4), ",")) parties.push_back(without_release(party));
    const bool is_missing = matches_any(columns[1], "library-not-found version-not-found undefined-symbol");
    return fmt::format("{} {} {} {} {}", without_release(columns[0]), columns[1], is_missing ? "-" : columns[2],
                       columns[3], fmt::join(parties, ","));
}

bool fits(std::string_view text, const std::string& pattern) { return pattern.empty() || matches(text, pattern); }

}  // namespace

Gate::Gate(const std::vector<std::string>& targets, const Settings& settings, std::vector<IgnoreRule> ignores,
           const std::string& baseline, bool writes_baseline)
    : ignores_(std::move(ignores)), has_baseline_(!baseline.empty() || writes_baseline) {
    if (!baseline.empty()) known_ = read_baseline(baseline);
    for (const std::string& entry : known_) accepted_.insert(in_any_release(entry));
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

bool Gate::is_ignored(const Finding& finding) const {
    const auto applies = [&](const IgnoreRule& rule) {
        return (fits(name_of(finding.code), rule.code) ||
                fits(name_of(finding.symptom.value_or(finding.code)), rule.code)) &&
               fits(name_of(finding.cause), rule.cause) && fits(finding.library, rule.library) &&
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

bool Gate::accepts(const std::string& entry) {
    return !accepted_.empty() && accepted_.contains(*matched_.insert(in_any_release(entry)).first);
}

FindingId Gate::identity(const Finding& finding) const {
    return identity_of(finding, [&](std::string_view path) { return portable(std::string(path)); });
}

bool Gate::accepts(const Finding& finding) {
    const FindingId id = identity(finding);
    // Release 0.1.0 filled the last column with symbols only, and "-" there accepts all of a kind.
    if (!is_about_symbols(finding) && accepts(entry_for(id, ""))) return true;
    // A release that read no package records wrote only what the damaged library did to its users.
    const auto names_library = [&](const std::string& entry) {
        return split_words(entry).at(3) == field(base_name(finding.file));
    };
    if (finding.cause == Cause::overwritten && finding.code == Code::package_damaged && !finding.symptom &&
        std::ranges::any_of(known_, names_library))
        return true;
    const std::vector<std::string> entries = entries_for(id);
    return std::ranges::count_if(entries, [&](const std::string& entry) { return accepts(entry); }) ==
           std::ssize(entries);
}

void Gate::filter(TargetReport& report) {
    report.known_findings += std::erase_if(report.findings, [&](const Finding& finding) {
        if (is_ignored(finding)) return true;
        if (finding.severity == Severity::note || !has_baseline_) return false;
        // The entries are written for the symptom, so that one more missing symbol is still a new finding.
        Finding symptom = finding;
        symptom.code = finding.symptom.value_or(finding.code);
        if (finding.symptom) symptom.cause = Cause::unknown;
        for (std::string& entry : entries_for(identity(symptom))) seen_.insert(std::move(entry));
        return accepts(symptom) || (finding.symptom && accepts(finding));
    });
}

std::vector<std::string> Gate::stale_entries(const std::vector<NotChecked>& skipped) const {
    const auto disk = open_disk();
    std::set<std::string, std::less<>> unseen;
    for (const NotChecked& file : skipped) unseen.insert(field(portable(disk->absolute(file.path))));
    std::vector<std::string> stale;
    for (const std::string& entry : known_)
        if (!seen_.contains(entry) && !matched_.contains(in_any_release(entry)) &&
            !unseen.contains(split_words(entry)[0]))
            stale.push_back(entry);
    return stale;
}

std::string Gate::new_baseline() const { return baseline_text(seen_); }

}  // namespace libdoctor
