#include "format/text/messages/loader_messages.h"

#include <array>
#include <optional>
#include <utility>

#include "format/text/messages/known_messages.h"
#include "format/text/messages/translations.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t longest_line = 16'384;
constexpr size_t most_failures = 1000;

/// Messages of the form "FILE: words".
constexpr auto complaints = std::to_array<Complaint>({
    {": cannot open shared object file: Permission denied", Code::library_not_found, Cause::permission},
    {": cannot open shared object file", Code::library_not_found, Cause::unknown},
    {": wrong ELF class", Code::library_not_found, Cause::wrong_architecture},
    {": ELF file data encoding not", Code::bad_file, Cause::wrong_architecture},
    {": invalid ELF header", Code::bad_file, Cause::unknown},
    {": file too short", Code::bad_file, Cause::unknown},
    {": cannot read file data", Code::bad_file, Cause::unknown},
    {": object file has no", Code::bad_file, Cause::unknown},
    {": only ET_DYN and ET_EXEC", Code::bad_file, Cause::wrong_format},
    {": ELF load command address/offset not page-aligned", Code::not_loadable, Cause::page_size},
    {": ELF load command alignment not page-aligned", Code::not_loadable, Cause::page_size},
    {": ELF load command", Code::bad_file, Cause::corrupt},
    {": ELF file OS ABI invalid", Code::not_loadable, Cause::platform},
    {": ELF file", Code::bad_file, Cause::corrupt},
    {": nonzero padding in e_ident", Code::bad_file, Cause::corrupt},
    {": cannot dynamically load", Code::not_loadable, Cause::executable},
    {": shared object cannot be dlopen", Code::not_loadable, Cause::no_dlopen},
    {": cannot allocate memory in static TLS", Code::not_loadable, Cause::static_tls},
    {": cannot enable executable stack", Code::not_loadable, Cause::executable_stack},
    {": CPU ISA level is lower", Code::not_loadable, Cause::cpu_level},
    {": failed to map segment", Code::not_loadable, Cause::unknown},
    {": cannot map zero-fill pages", Code::not_loadable, Cause::unknown},
    {": DT_RELR without GLIBC_ABI_DT_RELR", Code::not_loadable, Cause::unknown},
    {": unexpected reloc type", Code::not_loadable, Cause::unknown},
    {": unexpected PLT reloc type", Code::not_loadable, Cause::unknown},
    {": cannot restore segment prot after reloc", Code::not_loadable, Cause::unknown},
    {": cannot make segment writable for relocation", Code::not_loadable, Cause::unknown},
    {": cannot apply additional memory protection", Code::not_loadable, Cause::unknown},
    {": cannot change memory protections", Code::not_loadable, Cause::unknown},
    {": cannot stat shared object", Code::bad_file, Cause::unknown},
    {" of Verneed record", Code::bad_file, Cause::corrupt},
    {" of Verdef record", Code::bad_file, Cause::corrupt},
    {": cannot execute: required file not found", Code::interpreter_not_found, Cause::unknown},
    {": cannot execute binary file", Code::bad_file, Cause::unknown},
    {": exec format error", Code::bad_file, Cause::unknown},
    {": Exec format error", Code::bad_file, Cause::unknown},
});

/// As replace_all, but in place, since a log may be large.
void shorten_all(std::string& text, std::string_view old_part, char replacement) {
    size_t kept = std::min(text.find(old_part), text.size());
    for (size_t at = kept; at < text.size(); ++kept) {
        const bool is_it = text[at] == old_part[0] && std::string_view(text).substr(at).starts_with(old_part);
        text[kept] = is_it ? replacement : text[at];
        at += is_it ? old_part.size() : 1;
    }
    text.resize(kept);
}

/// Removes colour codes and other terminal commands, and undoes the line breaks of a log inside JSON.
std::string plain_text(std::string_view log) {
    std::string text;
    text.reserve(log.size());
    for (size_t at = 0; at < log.size(); ++at) {
        if (log.substr(at).starts_with("\x1b[")) {
            for (at += 2; at < log.size() && !is_letter(log[at]) && log[at] != '\n';) ++at;
        } else if (log[at] != '\0') {
            text += log[at];
        }
    }
    for (const std::string_view quote : {"‘", "’", "`", "“", "”", "\\\"", "\""}) shorten_all(text, quote, '\'');
    shorten_all(text, "\\n", '\n');
    shorten_all(text, "\\t", ' ');
    shorten_all(text, "\xc2\xa0", ' ');
    return text;
}

std::string_view before(std::string_view text, std::string_view marker) { return text.substr(0, text.find(marker)); }

std::string_view after(std::string_view text, std::string_view marker) {
    const size_t at = text.find(marker);
    return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

std::string first_word(std::string_view text) {
    text = trim(text);
    return std::string(text.substr(0, text.find_first_of(" \t,:;)'")));
}

/// Removes the file name at the end of the text, with the ": " before it, and returns it. Timestamps and the like may
/// precede a name, and a path may hold spaces.
std::string take_file_name(std::string_view& text) {
    text = trim(text);
    const size_t colon = text.rfind(": ");
    std::string_view name = colon == std::string_view::npos ? text : text.substr(colon + 2);
    text = text.substr(0, colon == std::string_view::npos ? 0 : colon);
    name.remove_prefix(name.find_last_of("'\t") + 1);
    for (size_t start = 0;; ++start) {
        const std::string_view rest = name.substr(start);
        const bool is_path = rest.starts_with('/') || rest.starts_with("./") || rest.starts_with("../");
        if (is_path && !matches(rest, "* /*")) return std::string(rest);
        start = name.find_first_of(" (", start);
        if (start == std::string_view::npos) return std::string(rest);
    }
}

/// The text up to the parenthesis that ends "(required by FILE)".
std::string up_to_closing(std::string_view text) {
    int depth = 0;
    size_t end = 0;
    for (; end < text.size() && (text[end] != ')' || depth-- > 0); ++end)
        if (text[end] == '(') ++depth;
    return std::string(text.substr(0, end));
}

/// Reads one line. `lead` is left holding what stands before the loader's own words.
class LineReader {
public:
    explicit LineReader(std::string_view line) : line_(line), lead_(line) { failure_.line = trim(line); }

    std::optional<LoggedFailure> read(std::string_view previous_line) {
        if (!read_musl() && !read_symbol() && !read_version() && !read_complaint() && !read_others())
            return std::nullopt;
        for (const std::string_view marker :
             {": error while loading shared libraries", ": symbol lookup error", ": relocation error"}) {
            if (std::string_view head = before(lead_, marker); head.size() < lead_.size())
                failure_.program = take_file_name(head);
        }
        if (failure_.program.empty() && failure_.opened.empty()) failure_.opened = wrapped_file(previous_line);
        failure_.was_got_over = has_part(line_, " NCCL INFO ") || line_.starts_with("NCCL INFO ");
        return std::move(failure_);
    }

private:
    bool starts_at(std::string_view marker) {
        if (!has_part(line_, marker)) return false;
        lead_ = before(line_, marker);
        rest_ = after(line_, marker);
        return true;
    }

    bool read_musl() {
        if (starts_at("Error loading shared library ")) {
            failure_.library = before(rest_, ": ");
            failure_.file = up_to_closing(after(rest_, "(needed by "));
            if (!has_part(rest_, "No such file")) failure_.code = Code::bad_file;
            return true;
        }
        if (!starts_at("Error relocating ")) return false;
        failure_.file = before(rest_, ": ");
        failure_.code = has_part(rest_, "symbol not found") ? Code::undefined_symbol : Code::not_loadable;
        if (failure_.code == Code::undefined_symbol) failure_.symbols = {first_word(after(rest_, ": "))};
        if (has_part(rest_, "initial-exec TLS")) failure_.cause = Cause::static_tls;
        return true;
    }

    bool read_symbol() {
        // The linker says "undefined symbol" too, and that is another matter.
        if (matches_any(line_, "*ld.lld:* *mold:* *ld:?error*")) return false;
        const bool is_old_form = has_part(line_, "with link time reference") && starts_at(": symbol ");
        if (!is_old_form && !starts_at(": undefined symbol: ")) return false;
        failure_.code = Code::undefined_symbol;
        failure_.file = take_file_name(lead_);
        failure_.symbols = {first_word(rest_)};
        if (failure_.symbols[0].ends_with('.')) failure_.symbols[0].pop_back();
        if (matches_any(rest_.substr(std::min(failure_.symbols[0].size(), rest_.size())), ",?version?* ?version?*"))
            failure_.version = first_word(after(rest_, " version "));
        return true;
    }

    bool read_version() {
        if (!has_part(line_, "' not found") || !starts_at(": version '")) return false;
        failure_.code = Code::version_not_found;
        failure_.version = before(rest_, "'");
        failure_.file = up_to_closing(after(rest_, "(required by "));
        failure_.library = take_file_name(lead_);
        // At start-up the program's name comes first, with no words of the loader's to mark it.
        std::string_view lead = lead_;
        if (std::string name = take_file_name(lead);
            (has_slash(name) || name == failure_.file) && !is_library_name(name))
            failure_.program = std::move(name);
        return true;
    }

    bool read_complaint() {
        const auto* complaint =
            std::ranges::find_if(complaints, [&](const Complaint& each) { return starts_at(each.words); });
        if (complaint == complaints.end()) return false;
        failure_.code = complaint->code;
        failure_.cause = complaint->cause;
        if (!complaint->words.starts_with(':')) lead_ = lead_.substr(0, lead_.rfind(": "));
        failure_.library = take_file_name(lead_);
        return true;
    }

    void read_java() {
        failure_.searcher = Searcher::java;
        failure_.is_from_windows = has_part(rest_, ";") || has_part(rest_, ":/Windows") || matches(rest_, "*: ?:/*") ||
                                   matches(rest_, "*[?:/*");
        failure_.library = failure_.is_from_windows ? first_word(rest_) + ".dll" : "lib" + first_word(rest_) + ".so";
        for (const std::string_view entry :
             split_words(after(rest_, "java.library.path: "), failure_.is_from_windows ? ";,[]" : ":,[]"))
            if (!trim(entry).empty()) failure_.directories.emplace_back(trim(entry));
    }

    bool read_others() {
        if (has_part(line_, "cannot be preloaded") && starts_at("object '")) {
            failure_.library = before(rest_, "'");
        } else if (starts_at(": bad interpreter")) {
            failure_.code = Code::interpreter_not_found;
            failure_.library = take_file_name(lead_);
            failure_.program = take_file_name(lead_);
        } else if (matches(line_, "*exec /*: no such file or directory*") && starts_at("exec /")) {
            failure_.code = Code::interpreter_not_found;
            failure_.program = "/" + std::string(before(rest_, ": "));
        } else if (has_part(line_, " in java.library.path") && starts_at(": no ")) {
            read_java();
        } else if (starts_at("ASan runtime does not come first")) {
            failure_.code = Code::not_loadable;
            failure_.cause = Cause::sanitizer_order;
        } else {
            return false;
        }
        return true;
    }

    /// Java puts the file first, Ruby puts it last, and Lua, R, Perl, PHP and PostgreSQL quote it.
    std::string wrapped_file(std::string_view previous_line) const {
        const auto is_library_path = [](std::string_view text) { return has_slash(text) && is_library_name(text); };
        std::string_view lead = lead_;
        if (lead.ends_with(':')) lead.remove_suffix(1);
        if (std::string name = take_file_name(lead); is_library_path(name)) return name;
        if (const std::string last = first_word(after(rest_, " - ")); is_library_path(last)) return last;
        for (const std::string_view text : {lead_, trim(previous_line).ends_with(':') ? previous_line : ""})
            for (const std::string_view piece : split_words(text, "'"))
                if (is_library_path(piece) && !has_part(piece, ": ")) return std::string(piece);
        // Julia quotes it on the line before.
        if (const std::string_view quoted = before(after(previous_line, "could not load library '"), "'");
            is_library_path(quoted))
            return std::string(quoted);
        if (std::string tried = first_word(after(line_, "(tried: ")); is_library_path(tried)) return tried;
        return {};
    }

    std::string_view line_;
    std::string_view lead_;
    std::string_view rest_;
    LoggedFailure failure_;
};

void add_known_messages(std::vector<LoggedFailure>& failures, std::string_view text) {
    std::vector<LoggedFailure> vague;
    for (LoggedFailure& known : find_known_messages(text)) {
        // A host that tries several spellings prints the loader's error for guesses that never existed.
        const auto is_guess = [&](const LoggedFailure& other) {
            return known.searcher != Searcher::loader && other.code == Code::library_not_found &&
                   other.cause == Cause::unknown && library_family(other.library) == library_family(known.library);
        };
        std::erase_if(failures, [&](const LoggedFailure& other) {
            return is_guess(other) || (!known.known->is_vague && other.line == known.line && other.code == known.code);
        });
        (known.known->is_vague ? vague : failures).push_back(std::move(known));
    }
    if (failures.empty() && !vague.empty()) failures.push_back(std::move(vague[0]));
}

}  // namespace

std::vector<LoggedFailure> find_failures(std::string_view log) {
    const std::string text = plain_text(log);
    std::vector<LoggedFailure> failures;
    std::string_view previous;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = rest.substr(
            0, static_cast<size_t>(std::ranges::find_if(rest, [](char c) { return c == '\r' || c == '\n'; }) -
                                   rest.begin()));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (line.empty()) continue;
        const std::string_view before_it = std::exchange(previous, line);
        if (failures.size() >= most_failures || (!has_part(line, ": ") && !has_part(line, "ASan"))) continue;
        const std::string_view onwards =
            std::string_view(text).substr(static_cast<size_t>(line.data() - text.data()), longest_line);
        std::optional<LoggedFailure> failure = read_dyld_message(line.substr(0, longest_line), onwards);
        const std::string_view start = line.substr(0, longest_line);
        if (!failure) failure = LineReader(start).read(before_it);
        if (!failure) {
            failure = LineReader(in_english(start)).read(before_it);
            if (failure) failure->line = trim(start);
        }
        if (!failure) continue;
        const auto same = std::ranges::find_if(failures, [&](const LoggedFailure& other) {
            return std::tie(other.code, other.file, other.library) ==
                   std::tie(failure->code, failure->file, failure->library);
        });
        if (same == failures.end()) {
            failures.push_back(std::move(*failure));
            continue;
        }
        for (const std::string& symbol : failure->symbols)
            if (same->symbols.size() < most_failures) add_once(same->symbols, symbol);
        if (same->opened.empty()) same->opened = failure->opened;
        same->was_got_over = same->was_got_over && failure->was_got_over;
        if (same->code == Code::version_not_found && version_less(same->version, failure->version))
            same->version = failure->version;
    }
    add_known_messages(failures, text);
    return failures;
}

}  // namespace libdoctor
