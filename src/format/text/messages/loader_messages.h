#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libdoctor/codes.h"

namespace libdoctor {

struct KnownMessage;

/// Words in a loader's message, and what they prove.
struct Complaint {
    std::string_view words;
    Code code;
    Cause cause;
};

/// Who looked for a library. All but the loader have folders and spellings of their own.
enum class Searcher : uint8_t { loader, java, jna, dotnet, lua, perl, find_library, linker };

/// A failure that a log reports. Whatever the text does not say is empty.
struct LoggedFailure {
    Code code = Code::library_not_found;
    Cause cause = Cause::unknown;  ///< Only where the words prove it.
    std::string line;              ///< Without colour codes.
    std::string program;
    std::string opened;   ///< The file that a language's runtime says it tried to open.
    std::string file;     ///< The file with the unmet need.
    std::string library;  ///< The file or name that the loader complains of.
    std::string version;
    std::vector<std::string> symbols;
    bool is_from_dyld = false;
    std::string architecture;  ///< The one that dyld needed.
    std::string qt_platform;   ///< Such as "xcb".
    std::string reason;        ///< What dyld gave as its reason.
    std::string built_for;     ///< The release of macOS that dyld says the file was built for.
    std::string package;       ///< A module or package of the message's host.
    Searcher searcher = Searcher::loader;
    std::vector<std::string> directories;  ///< Where the host looked.
    bool was_got_over = false;             ///< The line itself shows that the program went on.
    bool is_from_windows = false;
    const KnownMessage* known = nullptr;  ///< Set unless it has a loader's usual form.
};

/// dyld's messages run over several lines. `with_next_lines` starts with `line`.
std::optional<LoggedFailure> read_dyld_message(std::string_view line, std::string_view with_next_lines);

/// Finds glibc's, musl's and dyld's messages, in whatever wrapping, and then the known ones of others. Repeats, and
/// symbols of one file, are folded.
std::vector<LoggedFailure> find_failures(std::string_view log);

}  // namespace libdoctor
