#pragma once

#include <string>

#include "diagnose/surroundings.h"
#include "knowledge/hosts.h"
#include "loader/loader.h"

namespace libdoctor {

using BinaryPointer = std::shared_ptr<const Binary>;

/// All that a rule may look at.
struct Inquiry {
    Loader& loader;
    Surroundings& surroundings;
    const Launch& launch;
    const Process& process;
    const HostKind* plugin_of = nullptr;  ///< Set where the target is known to be a plugin.
    bool is_trial = false;                ///< The launch is libdoctor's own idea, so a preload in it shows no intent.

    const FileTree& files() const { return *launch.files; }
    const Runtime& runtime() const { return *process.runtime; }
    std::string_view variable(std::string_view name) const { return value_of(launch.environment, name); }

    /// The object that was asked about, or no_object if it could not be loaded.
    ObjectId target() const;

    bool is_preloaded(ObjectId id) const;
    /// Whether the user has put an object before all others, and so wants it to win.
    bool is_preloaded_on_purpose(ObjectId id) const { return is_preloaded(id) && !is_trial; }

    /// Whether the user has said that something else supplies this library at run time.
    bool is_provided(std::string_view library) const;

    /// For sentences: an object's file name, and its path without "..".
    std::string name(ObjectId id) const;
    std::string where(ObjectId id) const { return files().tidy(process[id].path); }

    /// The file at `path`, if this process could load it as a library. Else null.
    BinaryPointer usable_library(const std::string& path) const;

    /// "sudo " unless the user needs none.
    std::string_view as_root() const { return loader.machine().user == 0 || launch.in_root ? "" : "sudo "; }
};

/// One entry of LD_LIBRARY_PATH, or of a loaded object's own search path.
struct SearchEntry {
    ObjectId owner;  ///< no_object for LD_LIBRARY_PATH.
    std::string_view text;
    std::string directory;
};

std::vector<SearchEntry> search_entries(const Inquiry& inquiry);

/// The name of a search rule in reports, such as "RUNPATH".
std::string_view name_of(Via via);

/// The rule that brought an object in, by its name in reports.
std::string_view rule_of(const Inquiry& inquiry, ObjectId id);

/// Completes "... through ": "LD_LIBRARY_PATH", "the RUNPATH of libfoo.so".
std::string describe_rule(const Inquiry& inquiry, const Attempt& attempt);

}  // namespace libdoctor
