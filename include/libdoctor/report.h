#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libdoctor/codes.h"
#include "libdoctor/settings.h"

// Every string here may hold any bytes that a file held. Escape them before showing them.
namespace libdoctor {

struct SymbolNeed {
    std::string name;
    std::string version;
    std::string demangled;
    std::optional<When> when;  ///< Set where the symbol is missing.
};

struct Package {
    std::string manager;  ///< "dpkg", "apk", "rpm", "conda", "pip", "npm", "r", "gem" or "brew".
    std::string name;
    std::string version;

    /// The manager, as prose spells it.
    std::string manager_name() const { return manager == "r" ? "R" : manager; }
    bool operator==(const Package&) const = default;
};

struct RelatedFile {
    std::string path;
    Role role = Role::candidate;
    std::optional<Package> package;
};

struct Fix {
    FixKind kind = FixKind::rebuild;
    std::string summary;
    std::string command;               ///< Safe to paste into a POSIX shell.
    std::string flags;                 ///< To add to a compiler's or linker's command line.
    std::vector<std::string> details;  ///< Further sentences.
    Environment env;                   ///< Whole new values. An empty one unsets.
    bool verified = false;             ///< The target was judged again with this fix, and passed.
    std::string prefix;                ///< For a workaround: `env` as words to put before one command.
};

struct Finding {
    Code code = Code::bad_file;
    Cause cause = Cause::none;
    Severity severity = Severity::error;
    std::string file;     ///< The file with the unmet need, or the offending file itself.
    std::string library;  ///< The needed name, where there is one.
    std::string message;
    std::vector<std::string> explanation;
    std::string loader_says;  ///< The loader's own words, where they are known.
    std::vector<SymbolNeed> symbols;
    std::vector<RelatedFile> related;
    std::vector<Fix> fixes;                  ///< Best first.
    std::vector<std::string> searched;       ///< Where libdoctor looked in vain.
    std::optional<Package> package;          ///< The owner of `file`.
    std::vector<std::string> architectures;  ///< In a fat Mach-O file: the slices that it is about.
    bool inactive = false;        ///< A note on an optional part of an installed package, which lacks a library.
    std::string shared_cause;     ///< Equal for a target's findings that have one cause, such as a directory.
    std::string headline;         ///< The cause in a few words, where it lies in a package or a setting.
    std::optional<Code> symptom;  ///< What the loader's own rules found, where a damaged package is the cause of that.
};

/// One library that an object asks for.
struct Dependency {
    std::string name;
    std::string path;       ///< Empty if nothing was found.
    bool refused = false;   ///< The file at `path` was found and cannot be loaded.
    bool optional = false;  ///< The loader goes on without it.
};

struct LoadedObject {
    std::string name;
    std::string path;
    std::string via;  ///< The rule that found it.
    std::string needed_by;
    std::vector<Dependency> needs;
    std::string build_id;  ///< In hexadecimal. For Mach-O, the UUID.
    std::uint64_t size = 0;
    std::vector<Dependency> opens;  ///< What it is known to open by name, and where that would be found.
};

struct SymbolBinding {
    std::string from;
    std::string symbol;
    std::string version;
    std::string to;  ///< Empty if unbound.
};

/// What `why` found out about one name.
struct Answer {
    struct Place {
        std::string path;  ///< Empty where the cache has no entry.
        std::string via;
        std::string owner;  ///< Whose RPATH or RUNPATH it is.
        std::string outcome;
    };
    struct Search {
        std::string library;
        std::vector<std::string> chain;  ///< From the target down to the file that asks.
        std::vector<Place> places;       ///< Empty if the library was loaded already.
        std::string path;
    };
    struct Use {
        SymbolNeed symbol;
        std::string from;
        std::string to;
        bool weak = false;
    };
    struct Provider {
        SymbolNeed symbol;
        std::string path;
        bool wins = false;
        bool in_scope = false;
    };

    std::string name;
    std::vector<Search> searches;
    std::vector<Use> uses;
    std::vector<Provider> providers;
};

/// What `fix` did, or would do.
struct Mending {
    std::vector<std::string> edits;
    std::string written;  ///< Empty after a dry run, and where the copy would still fail.
    std::string backup;
    std::string obstacle;  ///< Why nothing was kept.
};

/// Where a target was judged.
struct MachineReport {
    std::string name;
    std::string rank;
    Environment variables;  ///< Only those that a loader reads.
};

/// The dlopen that `run` saw for a target.
struct Call {
    std::uint64_t process = 0;
    std::string caller;
    std::vector<std::string> flags;  ///< Such as "RTLD_LAZY".
    bool failed = false;
    std::string error;  ///< What dlerror said, if that was seen.
};

/// An environment variable that a loaded library knows.
struct KnownVariable {
    std::string name;
    std::string library;
    std::optional<std::string> value;
    std::string source;  ///< The configuration file that sets it. Empty for the environment.
};

/// The import that a target was judged for.
struct ImportedFor {
    std::string name;
    bool is_certain = false;  ///< The import always loads it.
};

/// `logged` is a file whose failure only a log shows.
enum class TargetKind : std::uint8_t { library, program, static_program, script, missing, logged, archive };

struct TargetReport {
    std::string target;  ///< As it was given.
    std::string path;
    TargetKind kind = TargetKind::library;
    Verdict verdict = Verdict::loads;
    std::string host;
    std::vector<std::string> remarks;   ///< What was assumed, and what could not be seen.
    std::vector<LoadedObject> objects;  ///< In the loader's order, the target first.
    std::vector<Finding> findings;
    std::optional<std::vector<SymbolBinding>> bindings;
    std::optional<Answer> why;
    std::optional<Mending> mending;
    std::vector<std::string> architectures;  ///< Mach-O: the slices that were judged.
    std::size_t known_findings = 0;          ///< How many were left out for a baseline or an ignore rule.
    std::optional<MachineReport> machine;
    std::optional<Call> call;
    std::optional<std::vector<KnownVariable>> variables;
    std::optional<Package> package;  ///< Its owner, for a file that was found in a directory.
    std::optional<ImportedFor> imported_for;
};

/// How the command of `run` went.
struct RunReport {
    std::vector<std::string> command;  ///< With "***" for each value that might be a secret.
    int status = 0;                    ///< As a shell gives it.
    int signal = 0;                    ///< What killed it.
    std::string signal_name;
    std::size_t processes = 0;
    std::size_t calls = 0;
    std::vector<std::string> unwatched;  ///< The programs that were not watched from start to end.
    std::vector<std::string> programs;   ///< All programs and scripts that were started, and are still there.
};

enum class NotCheckedKind : std::uint8_t { archive, windows, android, other_system, excluded, backup, scratch };

/// A file in a directory or archive that may hold code, and was passed over.
struct NotChecked {
    std::string path;
    NotCheckedKind kind = NotCheckedKind::archive;
};

/// One line of a checkup, or of the description of a system.
struct Fact {
    std::string topic;
    std::string text;
};

struct Report {
    std::vector<TargetReport> targets;

    // The command line fills these four in.
    std::vector<std::string> stale_baseline_entries;
    std::optional<Severity> fail_on = Severity::error;
    std::string working_directory;
    std::optional<RunReport> run;

    std::vector<NotChecked> not_checked;
    std::vector<Fact> checkup;  ///< What a checkup looked at.
};

std::string_view name_of(TargetKind kind);
std::string_view name_of(NotCheckedKind kind);
std::size_t count_findings(const Report& report, Severity severity);

}  // namespace libdoctor
