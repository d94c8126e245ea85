#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loader/bindings.h"
#include "loader/runtime.h"
#include "support/optional_id.h"

// What a loader did, as plain data. Unlike a real loader the model goes on after a failure, and keeps every decision.
namespace libdoctor {

class ElfFile;

using RequestId = uint32_t;
using MaybeRequest = OptionalId<struct Request>;
constexpr MaybeRequest no_request;
constexpr ObjectId main_program = 0;

/// The rule that led the loader to a place.
enum class Via : uint8_t {
    path,
    interpreter,
    rpath,
    library_path,
    runpath,
    cache,
    default_directory,
    path_file,
    lc_rpath,
    dyld_path,
    dyld_fallback,
    shared_cache,
    program_folder,
    own_folder,
    added_folder,
    system_folder,
    working_directory,
    path_variable,
    manifest
};

enum class Outcome : uint8_t {
    taken,
    unopened,  ///< Attempt::error says why.
    wrong_architecture,
    wrong_kernel,  ///< By its ABI note.
    refused,
    ignored_for_privilege,  ///< Secure mode.
    ignored_for_token,      ///< The entry holds a $ word that has no value.
    ignored_for_flag,       ///< -z nodefaultlib.
};

/// One candidate of a search.
struct Attempt {
    std::string path;
    Via via = Via::path;
    MaybeObject owner;  ///< Whose RPATH or RUNPATH it is.
    std::string entry;  ///< The list's entry, as written.
    Outcome outcome = Outcome::unopened;
    Errno error = Errno::none;
    bool differs_in_case = false;  ///< `path` is the file's own spelling, which only a Mac's volume finds.
};

/// `auxiliary` is any need that may go unmet. `insert` is dyld's preload, which may not. A `delayed` DLL is looked for,
/// but not loaded.
enum class Purpose : uint8_t { needed, auxiliary, preload, insert, open, stand_in, delayed };

/// One asking for a library by name.
struct Request {
    std::string name;
    ObjectId requester = main_program;
    Purpose purpose = Purpose::needed;
    size_t stage = 0;
    std::vector<Attempt> attempts;  ///< None if a loaded object answered to the name.
    MaybeObject object;
    bool is_needed_late = false;  ///< A weak library of macOS that is absent, and to which only lazy calls lead.

    bool is_optional() const {
        return purpose != Purpose::needed && purpose != Purpose::insert && purpose != Purpose::open;
    }
    /// The file that was found and turned down, if the search ended without a better one.
    const Attempt* refused() const;
};

inline bool is_unmet(const Request& request) { return request.object == no_object && !request.is_optional(); }

enum class Flaw : uint8_t {
    not_a_file,
    wrong_format,
    wrong_architecture,
    truncated,
    corrupt,
    broken_by_strip,
    misaligned,
    not_executable,
    debug_only,
    object_file,
    core_dump,
    bytecode,
    other_system,
    executable,
    no_dlopen,
    executable_stack,
    noexec_mount,
    cpu_level,
    static_tls,
    token_in_privileged_program,
    copied_protected_symbol,
    unsupported_feature,
    sanitizer_not_first,
    missing_signature,
    stale_signature,
    other_team,
    duplicate_rpath,
    strict_structure,
};

/// A file was found, and the loader will not have it.
struct Refusal {
    Flaw flaw = Flaw::corrupt;
    std::string loader_says;
    std::string detail;
    uint64_t amount = 0;  ///< For static_tls: the bytes asked for.
    std::string path;
    MaybeRequest request;
};

struct Object {
    std::string name;    ///< As it was first asked for.
    std::string path;    ///< Absolute, in the loader's own spelling. Empty for the stand-in program.
    std::string origin;  ///< What $ORIGIN means in it.
    FilePointer file;
    const Binary* binary = nullptr;
    Via via = Via::path;
    MaybeRequest request;  ///< The first that it answered.
    MaybeObject parent;    ///< Whose dependency it was first.
    size_t stage = 0;
    bool wants_executable_stack = false;  ///< Set only by glibc, for what is opened.
    bool is_lazy = false;                 ///< Its calls are bound when they are first made.
    std::vector<RequestId> needs;         ///< In the file's order.
    Bindings bindings;                    ///< One for each of binary->references().

    std::string_view true_name() const { return binary->true_name(path); }

    /// For the Linux loaders. Throws std::logic_error for any other format.
    const ElfFile& elf() const;
};

struct VersionMiss {
    ObjectId requester = main_program;
    ObjectId library = main_program;
    std::string_view needed_name;
    std::string_view version;
    bool fatal = true;
};

/// The start of the program, or one dlopen.
struct Stage {
    MaybeRequest request;
    std::vector<ObjectId> members;  ///< What was asked for and all that it needs, in the loader's order.
    std::vector<ObjectId> scope;    ///< Where the symbols of new members are looked up, in order.
};

/// How far the kernel got with the program.
enum class Start : uint8_t { dynamic, static_program, refused, no_interpreter, unknown_interpreter };

struct Process {
    Start start = Start::dynamic;
    Errno interpreter_error = Errno::none;
    std::shared_ptr<const Runtime> runtime;  ///< Set where the start is dynamic.
    bool secure = false;
    bool has_unchecked_signatures = false;  ///< This build cannot compute checksums.

    std::deque<Object> objects;
    std::deque<Request> requests;
    std::vector<Stage> stages;
    std::vector<Refusal> refusals;
    std::vector<VersionMiss> version_misses;

    const Object& operator[](ObjectId id) const { return objects.at(id); }
    /// Only where the last stage is a dlopen.
    const Request& last_open() const { return requests.at(stages.back().request.value()); }
    /// The first request that an object answered. Null for the program, and for a loader that nobody asked for.
    const Request* request_for(ObjectId id) const;
    /// The candidate at which an object was found. Null if no search led to it.
    const Attempt* attempt_for(ObjectId id) const;
};

/// Only the Linux loaders heed these.
struct LoadOptions {
    std::function<void(const Process&)> after_each_open;
    bool only_finds_files = false;  ///< Nothing is checked or bound, which is most of the work.
    /// If set, it gets each library that is found, and no file's relocations are read or held against it.
    std::function<void(const FilePointer&)> instead_of_relocations;
};

/// For loaders: if the request is the first that its object answers, gives the object its name and parent.
void note_answer(Process& process, RequestId id);

/// The libraries that an object's own needs led to.
std::vector<ObjectId> direct_dependencies(const Process& process, ObjectId id);

/// The object with all that it needs, breadth first.
std::vector<ObjectId> closure_of(const Process& process, ObjectId id);

/// Who brought the object in, from the top down, ending with the object itself.
std::vector<ObjectId> chain_to(const Process& process, ObjectId id);

/// For loaders: the program at `path` does not start.
void refuse_start(Process& process, Refusal refusal, std::string path);

}  // namespace libdoctor
