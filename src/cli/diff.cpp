#include "cli/commands.h"
#include "cli/terminal.h"
#include "jobs/diff/groups.h"
#include "jobs/ship/releases.h"
#include "libdoctor/error.h"
#include "report/json.h"
#include "support/text.h"
#include "system/disk_tree.h"

namespace libdoctor {

namespace {

int diff_releases(const Arguments& arguments, bool is_json) {
    const std::vector<std::string>& words = arguments.targets;
    for (const std::string& word : words)
        if (!open_disk()->status(word)) throw Error(word + " does not exist");
    if (words.size() != 2 || !std::ranges::all_of(words, names_a_release))
        throw Error("diff takes either saved reports, or two libraries, folders or packages");
    const std::vector<ReleaseChange> changes = compare_releases(words[0], words[1], arguments.settings);
    print(is_json ? render_json(changes) : render_changes(changes, arguments.text), arguments.format);
    return std::ranges::any_of(changes, &ReleaseChange::can_break) && arguments.fail_on ? status_findings
                                                                                        : status_clean;
}

}  // namespace

int run_diff(const Arguments& arguments) {
    const bool is_json = wants_json(arguments, "diff");
    if (std::ranges::any_of(arguments.targets, names_a_release)) return diff_releases(arguments, is_json);
    std::vector<SavedReport> reports;
    for (const std::string& path : arguments.targets) append(reports, load_saved_reports(path));
    const Comparison comparison = compare(std::move(reports));
    print(is_json ? render_json(comparison) : render_comparison(comparison, arguments.text), arguments.format);
    return comparison.size() > 1 && arguments.fail_on ? status_findings : status_clean;
}

}  // namespace libdoctor
