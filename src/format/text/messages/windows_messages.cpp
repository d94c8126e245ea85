#include <array>

#include "format/text/messages/tables.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

// The numbers are from Microsoft's lists of system error codes and NTSTATUS values. Windows translates its words, but
// not the numbers, and hosts do not translate theirs.
constexpr auto messages_of_windows = std::to_array<KnownMessage>({
    {.host = "Windows",
     .words =
         "[WinError 126]|Win32 error 126|error code 126|0x8007007E|0xc0000135|0xC0000135|3221225781|-1073741515|The "
         "specified module could not be found|Module not found.|Can't find dependent libraries|(or one of its "
         "dependencies)|.dll was not found|.dll is missing",
     .code = Code::library_not_found,
     .cause = Cause::unknown,
     .meaning = "Windows did not find a DLL. That may be the file itself, or any DLL that it needs",
     .fix_kind = FixKind::install,
     .fix = "The most common gap is the Visual C++ Redistributable, so install that first"},
    {.host = "Windows",
     .words =
         "[WinError 127]|[WinError "
         "182]|0x8007007F|0xc0000139|0xC0000139|3221225785|-1073741511|0xc0000138|0xC0000138|3221225784|-1073741512|"
         "The specified procedure could not be found|The procedure entry point|The operating system cannot run %1",
     .code = Code::undefined_symbol,
     .cause = Cause::unknown,
     .meaning = "A DLL was found, but it lacks a function. Usually Windows found another release of it first",
     .fix_kind = FixKind::environment,
     .fix = "Look for a second copy of that DLL in System32 and on PATH"},
    {.host = "Windows",
     .words = "[WinError 193]|0x8007000B|0xc000007b|0xC000007B|3221225595|-1073741701|is not a valid Win32 "
              "application|bit .dll on a",
     .code = Code::bad_file,
     .cause = Cause::wrong_architecture,
     .meaning = "The file, or a DLL that it needs, is for another processor or is damaged",
     .fix_kind = FixKind::install,
     .fix = "Install the program and its DLLs for one architecture, such as x64"},
    {.host = "Windows",
     .words = "[WinError 1114]|0x8007045A|0xc0000142|0xC0000142|3221225794|-1073741502|initialization routine failed",
     .code = Code::crash,
     .cause = Cause::constructor,
     .meaning = "A DLL was loaded, and its start-up code failed. Often an older msvcp140.dll was loaded before it",
     .fix_kind = FixKind::install,
     .fix = "Update the Visual C++ Redistributable, and import the failing package first"},
    {.host = "Windows",
     .words = "[WinError 14001]|0xc0150002|0xC0150002|3222601730|-1072365566|side-by-side configuration is incorrect",
     .code = Code::library_not_found,
     .cause = Cause::manifest,
     .meaning = "A manifest names an assembly that is not installed, usually the runtime of Visual C++ 2005 or 2008",
     .fix_kind = FixKind::install,
     .fix = "Install that Visual C++ Redistributable, or reinstall the program"},
    {.host = "Windows",
     .words = "0xc06d007e|0xC06D007E|3228369022|-1066598274|0xc06d007f|0xC06D007F|3228369023|-1066598273",
     .code = Code::library_not_found,
     .cause = Cause::off_path,
     .meaning = "A DLL that is loaded at its first use was not found, or lacks a function",
     .fix_kind = FixKind::environment,
     .fix = "If the program is in a conda environment, activate that first. Otherwise put the DLL's folder on PATH"},
    {.host = "Windows",
     .words = "Module use of {} conflicts with this version of Python",
     .code = Code::not_loadable,
     .cause = Cause::host_version,
     .meaning = "The module was built for another release of Python",
     .fix_kind = FixKind::install,
     .fix = "Reinstall or rebuild its package with the Python that runs it"},
    {.host = "Windows",
     .words = "DLL load failed|LoadLibrary failed",
     .code = Code::library_not_found,
     .cause = Cause::unknown,
     .meaning = "Windows could not load a module. Usually a DLL that it needs is missing, or another release of it was "
                "found first",
     .fix_kind = FixKind::install,
     .fix = "The most common gap is the Visual C++ Redistributable, so install that first",
     .is_vague = true},
});

bool is_windows_file(std::string_view name) {
    return is_dll_name(name) || matches_any(lowercase(name), "*.node *.exe");
}

/// A path may contain spaces, so it ends at the name of a binary, or else at a sign that no name has.
size_t length_of_path(std::string_view text) {
    constexpr size_t longest = 1024;
    text = text.substr(0, longest);
    text = text.substr(0, text.find_first_of("\"\r\n:;<>|*?,]", text.starts_with("/UNC:") ? 5 : 3));
    for (size_t end = text.find_first_of(" )'"); end != std::string_view::npos;
         end = text.find_first_of(" )'", end + 1)) {
        const bool is_apostrophe = end + 1 < text.size() && is_letter(text[end + 1]);
        if (is_windows_file(text.substr(0, end)) || (text[end] == '\'' && !is_apostrophe)) return end;
    }
    return text.size();
}

}  // namespace

std::span<const KnownMessage> windows_messages() { return messages_of_windows; }

void name_windows_file(LoggedFailure& failure, std::string_view lines) {
    failure.is_from_windows = true;
    for (size_t slash = lines.find('/'); slash != std::string_view::npos; slash = lines.find('/')) {
        lines.remove_prefix(slash > 1 && lines[slash - 1] == ':' ? slash - 2 : slash);
        const std::string_view path = lines.substr(0, length_of_path(lines));
        if (is_windows_file(path)) failure.opened = path;
        lines.remove_prefix(std::max(path.size(), lines.find('/') + 1));
    }
    for (const std::string_view word : split_words(failure.line, " '"))
        if (failure.opened.empty() && failure.code == Code::library_not_found && is_dll_name(word))
            failure.library = word;
}

std::string with_windows_paths_found(std::string_view log, const std::function<std::string(std::string_view)>& find) {
    std::string text;
    for (size_t colon = log.find(":\\"); colon != std::string_view::npos; colon = log.find(":\\")) {
        const bool has_drive =
            colon > 0 && is_letter(log[colon - 1]) && (colon == 1 || !is_word_character(log[colon - 2]));
        const size_t start = has_drive ? colon - 1 : colon + 1;
        text += log.substr(0, start);
        log.remove_prefix(start);
        if (!has_drive) continue;
        if (text.ends_with(R"(\\?\)")) text.resize(text.size() - 4);
        // Python and JSON double each backslash.
        const std::string path = replace_all(log.substr(0, length_of_path(log)), "\\\\", "\\");
        const std::string found = find(path);
        text += found.empty() ? replace_all(path, "\\", "/") : found;
        log.remove_prefix(length_of_path(log));
    }
    return text.append(log);
}

}  // namespace libdoctor
