#include <array>
#include <utility>

#include "format/text/messages/loader_messages.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The one reason in a "tried:" list that is not "no such file" is the true one.
constexpr auto reasons = std::to_array<Complaint>({
    {"incompatible architecture", Code::library_not_found, Cause::wrong_architecture},
    {"missing compatible architecture", Code::library_not_found, Cause::wrong_architecture},
    {"but wrong architecture", Code::library_not_found, Cause::wrong_architecture},
    {"incompatible platform", Code::not_loadable, Cause::platform},
    {"duplicate LC_RPATH", Code::not_loadable, Cause::platform},
    {"code signature", Code::not_loadable, Cause::signature},
    {"extends beyond end of file", Code::bad_file, Cause::truncated},
    {"not valid mach-o file", Code::bad_file, Cause::unknown},
    {"not a mach-o file", Code::bad_file, Cause::unknown},
    {"cannot link against", Code::not_loadable, Cause::executable},
});

/// What follows a label, up to the next one or the end of the line, and without a <UUID>.
std::string field(std::string_view text, std::string_view label) {
    const size_t at = text.find(label);
    if (at == std::string_view::npos) return {};
    text = trim(text.substr(at + label.size()));
    if (text.starts_with('<') && has_part(text, "> ")) text.remove_prefix(text.find("> ") + 2);
    for (const std::string_view end :
         {"\n", "\r", " Referenced from:", " Reason:", " Expected ", " (built for", " (which was built"})
        text = text.substr(0, text.find(end));
    return std::string(trim(text));
}

/// Of a "tried:" list, the first entry that was there.
std::string telling_reason(std::string_view reason) {
    for (size_t start = 0; reason.starts_with("tried:") && start < reason.size();) {
        const size_t end = std::min(reason.find("), '", start), reason.size() - 1) + 1;
        if (const std::string_view entry = reason.substr(start, end - start); !has_part(entry, "(no such file"))
            return std::string(entry);
        start = end + 2;
    }
    return std::string(reason);
}

}  // namespace

std::optional<LoggedFailure> read_dyld_message(std::string_view line, std::string_view with_next_lines) {
    LoggedFailure failure{.line = std::string(trim(line)), .is_from_dyld = true};
    const std::string call = field(line, "dlopen(");
    failure.opened = call.substr(0, call.find(", "));
    // The lines that follow belong to this message only until another starts.
    std::string_view text = with_next_lines;
    for (const std::string_view start : {"dlopen(", "dyld[", "dyld:"})
        text = text.substr(0, text.find(start, line.size()));

    if (has_part(line, "Library not loaded: ")) {
        failure.library = replace_all(field(text, "Library not loaded: "), "'", "");
    } else if (has_part(line, "Symbol not found: ")) {
        const auto words = split_words(line.substr(line.find("Symbol not found: ") + 18), " ,()");
        if (!words.empty()) failure.symbols = {std::string(words[0])};
    } else if (has_part(line, "not found in flat namespace")) {
        const auto words = split_words(line.substr(line.find("flat namespace") + 14), " '()");
        if (!words.empty()) failure.symbols = {std::string(words[0])};
    } else if (has_part(line, "inserted dylib '")) {
        const std::string rest = field(line, "inserted dylib '");
        failure.library = rest.substr(0, rest.find('\''));
    } else if (matches_any(line, "*dlopen(*):?tried:* *dlopen(*):*image?not?found* *dlopen(*):?no?suitable?image*")) {
        failure.library = std::exchange(failure.opened, "");
    }
    if (failure.library.empty() && failure.symbols.empty()) return std::nullopt;

    failure.file = replace_all(field(text, "Referenced from: "), "'", "");

    failure.reason = telling_reason(field(text, "Reason: "));
    for (const std::string_view label : {"built for macOS ", "built for Mac OS X "})
        if (const std::string release = field(text, label); !release.empty())
            failure.built_for = release.substr(0, release.find_first_not_of("0123456789."));
    // "(have 'x86_64', need 'arm64e' or 'arm64')". Third-party programs are never arm64e.
    if (const std::string need = field(text, "need '"); need.starts_with("arm64") || need.starts_with("x86_64"))
        failure.architecture = need.starts_with("arm64") ? "arm64" : "x86_64";
    if (!failure.symbols.empty()) {
        failure.code = Code::undefined_symbol;
    } else if (const auto* reason =
                   std::ranges::find_if(reasons, [&](auto& each) { return has_part(text, each.words); });
               reason != reasons.end()) {
        failure.code = reason->code;
        failure.cause = reason->cause;
    }
    return failure;
}

}  // namespace libdoctor
