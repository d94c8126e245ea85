#include "cli/commands.h"
#include "cli/terminal.h"
#include "jobs/explain/logs.h"
#include "libdoctor/error.h"
#include "report/json.h"
#include "report/text.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

std::string text_to_explain(const Arguments& arguments) {
    std::string text;
    for (const std::string& word : arguments.targets) text += (text.empty() ? "" : " ") + word;
    return text == "-" || (text.empty() && !is_terminal(Stream::input)) ? read_user_text("-", end_of_log) : text;
}

std::string advice_for_unknown(std::string_view text) {
    constexpr size_t most_typos = 2;
    for (const ManualEntry& entry : manual_entries())
        if (const std::string_view name = entry.cause.empty() ? entry.code : entry.cause;
            text.size() <= name.size() + most_typos && edit_distance(text, name) <= most_typos)
            return "Did you mean " + std::string(name) + "?";
    return "To list the finding codes: libdoctor explain";
}

}  // namespace

int run_explain(const Arguments& arguments) {
    std::string text = text_to_explain(arguments);
    const bool is_json = arguments.format == Format::json;
    if (text.empty() && arguments.targets.empty()) {
        print(is_json ? render_json(manual_entries()) : render_manual_index(manual_entries(), arguments.text));
        return status_clean;
    }
    if (const std::vector<ManualEntry> entries = look_up_in_manual(text); !entries.empty()) {
        print(is_json ? render_json(entries) : render_manual(entries, arguments.text));
        return status_clean;
    }
    if (open_disk()->is_file(text)) text = read_user_text(text);
    return explain_text(text, arguments);
}

int explain_text(const std::string& text, const Arguments& arguments) {
    Report report = explain_log(text, arguments.settings);
    if (report.targets.empty())
        throw Error(
            "no loader error was recognised in this text. To diagnose the command directly, run: libdoctor run -- "
            "COMMAND. " +
            advice_for_unknown(text));
    return deliver(report, arguments, render_text);
}

}  // namespace libdoctor
