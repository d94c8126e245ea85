#pragma once

#include "judge/error_boundary.h"
#include "judge/examiner.h"

namespace libdoctor {

/// Owns what one command reads once for all its targets. A job makes one, and hands each step only the parts it needs.
struct Session {
    /// Throws Error if the settings make no sense.
    explicit Session(const Settings& given, ExaminerOptions options = {})
        : Session(given, Sysroot(given), std::move(options)) {}
    Session(Settings given, Sysroot files, ExaminerOptions options = {})
        : settings(files.with_own_environment(std::move(given))),
          sysroot(std::move(files)),
          examiner(settings, sysroot, loader, packages, std::move(options)) {}

    /// A `host` goes before that of the settings.
    Target resolve(const std::string& word, const std::string& host = {}) {
        return resolve_target(word, host, base, settings, sysroot, loader);
    }

    /// Whatever host and libraries the settings name.
    Launch launch_of_program(const std::string& path) {
        return resolve_target(path, {}, base, {.environment = settings.environment, .arch = settings.arch}, sysroot,
                              loader)
            .launch;
    }

    CommandSite command_site() const {
        return {*sysroot.files(), settings.environment, loader.machine().user != 0 && !sysroot.is_root()};
    }

    const Settings settings;
    const Sysroot sysroot;
    const Launch base = base_launch(settings, sysroot);
    Loader loader{this_machine()};
    const ErrorBoundary boundary{*sysroot.files(), loader.store()};
    const InstalledPackages packages{*sysroot.files()};
    Examiner examiner;
};

}  // namespace libdoctor
