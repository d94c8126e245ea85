#include "jobs/check/check.h"
#include "jobs/fix/fix.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

Report fix_target(const std::string& word, const Settings& settings, const FixOptions& options) {
    std::vector<std::string> failing;
    {
        Session session(settings);
        if (!session.sysroot.files()->is_directory(session.sysroot.inside(word).value_or(word)))
            return {{fix_file(word, settings, options)}};
        if (!options.output.empty())
            throw Error(
                "a folder can only be fixed with --in-place or --dry-run. To keep the original, copy the folder first");
        const auto take = [&](const TargetReport& report) {
            if (report.verdict == Verdict::fails && session.sysroot.files()->is_file(report.path))
                add_once(failing, report.path);
        };
        check({word}, session, {take});
    }
    // Libraries go first, since fixing one can also fix the programs that use it.
    std::ranges::stable_partition(failing, [](const std::string& path) { return is_library_name(path); });
    Report report;
    for (const std::string& path : failing) report.targets.push_back(fix_file(path, settings, options));
    if (failing.empty()) report.targets.push_back({.target = word, .mending = Mending()});
    return report;
}

}  // namespace libdoctor
