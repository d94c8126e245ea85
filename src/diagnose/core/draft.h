#pragma once

#include <functional>
#include <vector>

#include "diagnose/core/context.h"
#include "libdoctor/report.h"

namespace libdoctor {

/// What a fix would do, in terms that the model can try.
using Change = std::function<void(Launch&)>;

/// How far a fix goes to the root. Their order in a report depends on who reads it.
enum class Remedy : uint8_t { cure, edit, workaround, for_packager };

struct Proposal {
    Fix fix;
    Change change;     ///< Empty for advice that cannot be tried here.
    std::string path;  ///< What its command needs on disk, if anything.
    Remedy remedy = Remedy::cure;

    // For diagnose/fixes/unsafe_fixes.h:
    std::string brings;    ///< The library, or its directory, that it leads the loader to.
    std::string as_name;   ///< The name of the link by which it does so.
    std::string replaces;  ///< The file that it removes, replaces or edits.
};

/// How `fix` could end a finding by editing the target. Empty parts ask for nothing.
struct Repair {
    std::string needed;            ///< The target should ask for this name,
    std::string in_place_of;       ///< and no longer for this one.
    std::string directory;         ///< It should search here,
    std::string wrong_entry;       ///< and no longer here.
    bool must_come_first = false;  ///< The directory has to win over the others.
    bool sign_again = false;
    bool needs_new_controls = false;  ///< Its manifest should ask for version 6 of comctl32.dll.
    std::string interpreter;          ///< The loader that it should name.
};

/// A finding whose fixes have not been tried yet. Of its environment fixes, only the first that works is kept.
struct Draft {
    Finding finding;
    std::vector<Proposal> proposals;
    std::optional<Repair> repair;

    void explain(std::string sentence);
    void relate(std::string path, Role role);
    /// Adds a fix, which is tried if it comes with a change.
    void propose(Fix fix, Change change = {});
    void advise(FixKind kind, std::string summary, std::string command = {});
    /// Advises a command that works on a file or directory.
    void advise_on(std::string path, std::string summary, std::string command);
    /// Advises to remove a file, or to put another release in its place.
    void advise_replacing(std::string path, std::string summary);
};

using Drafts = std::vector<Draft>;

/// Errors first, and otherwise in the order given.
void sort_by_severity(Drafts& drafts);

}  // namespace libdoctor
