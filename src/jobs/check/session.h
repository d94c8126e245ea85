#pragma once

#include "jobs/check/error_boundary.h"
#include "jobs/check/examiner.h"

namespace libdoctor {

/// Memory that is of no more use. Freeing it takes one thread a while, which a program that is about to end can spare.
using Remains = std::shared_ptr<const void>;

/// Owns what one command reads once for all its targets. A job makes one, and hands each step only the parts it needs.
struct Session {
    /// Throws Error if the settings make no sense.
    explicit Session(const Settings& given) : Session(given, Sysroot(given)) {}
    Session(Settings given, Sysroot files)
        : settings(files.with_own_environment(std::move(given))), sysroot(std::move(files)) {}

    /// A `host` goes before that of the settings.
    Target resolve(const std::string& word, const std::string& host = {}) {
        return resolve_target(word, host, base, settings, sysroot, loader);
    }

    const Settings settings;
    const Sysroot sysroot;
    const Launch base = base_launch(settings, sysroot);
    Loader loader{this_machine()};
    const ErrorBoundary boundary{*sysroot.files(), loader.store()};
    const InstalledPackages packages{*sysroot.files(), settings.jobs};
    Examiner examiner{settings, sysroot, loader, packages};
    Remains last_sweep;
};

}  // namespace libdoctor
