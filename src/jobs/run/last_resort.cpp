#include "jobs/run/last_resort.h"

#include <ranges>

#include "findings/kinds.h"
#include "jobs/check/import_plan.h"
#include "jobs/check/imports.h"
#include "jobs/check/package_health.h"
#include "jobs/explain/entry_points.h"
#include "jobs/explain/host_search.h"
#include "jobs/run/crashes.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// A program may open a few more libraries only to print its error.
bool is_near_the_end(const TracedImage& image, size_t opens_before) {
    constexpr size_t most_opened_to_fail = 5;
    return image.opens.size() - opens_before <= most_opened_to_fail;
}

bool has_opened(const TracedImage& image, const std::string& family) {
    return std::ranges::any_of(image.opens,
                               [&](const TracedOpen& open) { return library_family(open.name) == family; });
}

class Search {
public:
    Search(const TraceLog& log, Session& session) : log_(log), session_(session), files_(*session.sysroot.files()) {}

    std::vector<TargetReport> damage(const Report& report) {
        for (TargetReport& fault : package_faults(session_, packages_touched(report), "/"))
            add(std::move(fault), "The command used this package and then failed.");
        return std::exchange(found_, {});
    }

    std::vector<TargetReport> failures_of_hosts() {
        for (const TracedImage& image : std::views::reverse(log_.images)) {
            if (found_.empty()) find_missed_entry_point(image);
            if (found_.empty()) check_last_scripts(image);
            if (found_.empty()) find_vain_search(image);
        }
        return std::move(found_);
    }

private:
    void add(TargetReport report, std::string_view evidence) {
        if (!is_loud(report)) return;
        report.findings[0].explanation.emplace_back(evidence);
        found_.push_back(std::move(report));
    }

    std::vector<const InstalledPackage*> packages_touched(const Report& report) const {
        std::set<std::string> paths;
        for (const TargetReport& target : report.targets) {
            paths.insert(target.path);
            for (const LoadedObject& object : target.objects)
                if (!is_part_of_libc(object.name)) paths.insert(object.path);
        }
        for (const TracedImage& image : log_.images) {
            paths.insert(image.program);
            for (const TracedTouch& touch : image.touches)
                if (touch.existed && !image.content.contains(touch.process)) paths.insert(touch.path);
        }
        std::vector<const InstalledPackage*> packages;
        for (const std::string& path : paths) {
            if (!is_absolute(path)) continue;
            const InstalledPackage* owner = base_name(path) == "package.json"
                                                ? session_.packages.npm_package_at(files_.resolved(directory_of(path)))
                                                : session_.packages.installed_owner_of(path);
            if (owner != nullptr) add_once(packages, owner);
        }
        return packages;
    }

    void find_missed_entry_point(const TracedImage& image) {
        const TracedError& error = image.last_error;
        if (image.content.contains(error.process) || !is_near_the_end(image, error.opens_before)) return;
        for (LoggedFailure& failure : find_failures(error.text)) {
            if (!has_opened(image, library_family(failure.file))) continue;
            failure.file = join_path(image.directory, failure.file);
            std::optional<TargetReport> report = missed_entry_point(failure, session_);
            // Hosts also ask for functions that they can do without.
            if (!report || (!error.was_read && report->findings[0].cause != Cause::c_linkage &&
                            !is_entry_point_name(failure.symbols[0])))
                continue;
            if (report->findings[0].cause != Cause::c_linkage && !is_entry_point_name(failure.symbols[0]))
                report->findings[0].severity = Severity::warning;
            add(std::move(*report), "The program asked dlsym for it, and then failed.");
        }
    }

    /// Python reads a script's source only to start it, to compile it, or to print a traceback.
    void check_last_scripts(const TracedImage& image) {
        constexpr size_t most_scripts = 4;
        if (!matches(base_name(image.program), "python*")) return;
        std::vector<std::string> scripts;
        for (const TracedTouch& touch : std::views::reverse(image.touches))
            if (touch.was_read && touch.existed && touch.path.ends_with(".py") && scripts.size() < most_scripts &&
                !image.content.contains(touch.process))
                add_once(scripts, touch.path);
        for (const std::string& script : scripts) {
            // The process's own search path is unknown, so a module that is merely absent proves nothing.
            const auto take = [&](TargetReport report) {
                if (found_.empty() && is_loud(report) && report.findings[0].cause != Cause::absent)
                    add(std::move(report), "The command failed in this import.");
            };
            if (found_.empty())
                check_import(session_, script, plan_python_script(session_, image.program, script), {take});
        }
    }

    void find_vain_search(const TracedImage& image) {
        const auto is_library = [](const TracedTouch& touch) {
            return touch.path.ends_with(".so") || touch.path.starts_with("-l");
        };
        const auto backwards = std::views::reverse(image.touches);
        const auto last = std::ranges::find_if(backwards, is_library);
        if (last == backwards.end() || image.content.contains(last->process) ||
            !is_near_the_end(image, last->opens_before))
            return;
        LoggedFailure failure{.library = std::string(base_name(last->path)), .searcher = searcher_in(image.program)};
        if (last->path.starts_with("-l"))
            failure = {.library = "lib" + last->path.substr(2) + ".so", .searcher = Searcher::find_library};
        const std::string family = library_family(failure.library);
        for (const TracedTouch& touch : image.touches) {
            if (!touch.path.ends_with(".so") || library_family(touch.path) != family) continue;
            if (touch.existed) return;
            add_once(failure.directories, normalize(directory_of(touch.path)));
        }
        if (failure.searcher == Searcher::loader || has_opened(image, family)) return;
        Reproducer reproducer(session_.settings, Sysroot(session_.settings), {});
        TargetReport report = explain_host_search(failure, reproducer);
        // It may have been a probe for something that was never installed.
        if (report.findings[0].related.empty()) report.findings[0].severity = Severity::warning;
        add(std::move(report), "The program looked for it, and then failed.");
    }

    const TraceLog& log_;
    Session& session_;
    const FileTree& files_;
    std::vector<TargetReport> found_;
};

}  // namespace

void look_beyond_loading(Report& report, const TraceLog& log, Session& session) {
    for (const TargetReport& target : report.targets)
        for (const Finding& finding : target.findings)
            if (finding.severity == Severity::error &&
                (finding.cause != Cause::absent || target.kind == TargetKind::missing))
                return;
    Search search(log, session);
    // A package that was removed explains the library that is absent.
    std::vector<TargetReport> damage = search.damage(report);
    const bool is_explained = !damage.empty() || count_findings(report, Severity::error) > 0;
    report.targets.insert(report.targets.begin() + 1, damage.begin(), damage.end());
    if (is_explained) return;
    append(report.targets, search.failures_of_hosts());
    std::vector<TargetReport> crashes = crash_reports(log, session);
    // A known conflict says more than the place of the crash.
    if (count_findings(report, Severity::warning) > 0)
        std::erase_if(crashes, [](const TargetReport& crash) { return crash.verdict != Verdict::fails; });
    append(report.targets, std::move(crashes));
}

}  // namespace libdoctor
