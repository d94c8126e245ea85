#include "jobs/ship/originals.h"

#include <set>

#include "format/elf/elf_file.h"
#include "jobs/check/check.h"
#include "jobs/diff/saved_reports.h"
#include "jobs/install/archives.h"
#include "knowledge/libraries.h"
#include "libdoctor/error.h"
#include "support/text.h"
#include "sweep/sweep.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

bool names_a_report(const std::string& word) {
    return open_disk()->is_file(word) &&
           (word.ends_with(".json") || open_disk()->read_start(word, 1).or_empty() == "{");
}

class OriginalFinder {
public:
    OriginalFinder(Session& session, const BundleOptions& options)
        : session_(session), files_(*session.sysroot.files()), options_(options) {}

    Originals find(const std::vector<std::string>& words) {
        std::vector<std::string> targets;
        std::vector<SavedReport> runs;
        for (const std::string& path : options_.run_reports) append(runs, load_saved_reports(path));
        for (const std::string& word : words) {
            if (is_not_installed(word, session_.sysroot))
                throw Error(word + " is not installed. Unpack or install it, and bundle its programs");
            names_a_report(word) ? append(runs, load_saved_reports(word)) : targets.push_back(word);
        }
        if (const std::string& host = session_.settings.host; !host.empty()) add_programs({host});
        check(targets, session_, listener_);
        for (SavedReport& run : runs) add_run(std::move(run), !targets.empty());
        // What is opened may open more, so the list grows.
        for (size_t next = 0; next < found_.report.targets.size();) add_opened_by_name(found_.report.targets[next++]);
        return std::move(found_);
    }

private:
    bool has(const std::string& path) const {
        return std::ranges::any_of(found_.report.targets,
                                   [&](const TargetReport& target) { return files_.is_same_file(target.path, path); });
    }

    void add_programs(const std::vector<std::string>& paths) {
        Settings alone = session_.settings;
        alone.host.clear();
        alone.after.clear();
        Session session(alone, session_.sysroot);
        check(paths, session, listener_);
    }

    void add_run(SavedReport run, bool has_targets) {
        // A report of release 0.2.0 lists only the command, and the programs that opened something.
        if (run.programs.empty()) {
            run.programs = {run.targets.at(0).path};
            for (const TargetReport& target : run.targets)
                if (target.call && !target.call->failed) add_once(run.programs, target.host);
        }
        // What ran before the first target only led up to it.
        const auto first = has_targets
                               ? std::ranges::find_if(run.programs, [&](const std::string& path) { return has(path); })
                               : run.programs.begin();
        std::vector<std::string> programs;
        for (const std::string& path : std::span(first, run.programs.end())) {
            if (!files_.is_file(path)) throw Error(path + " was started in that run, and is gone");
            if (!has(path))
                (files_.read_start(path, 4).or_empty() == "\177ELF" ? programs : found_.scripts).push_back(path);
        }
        for (size_t i = found_.report.targets.empty() ? 1 : 0; i < programs.size(); ++i)
            found_.children.push_back(programs[i]);
        add_programs(programs);
        for (TargetReport& opened : run.targets) {
            opened.findings.clear();
            if (opened.call && !opened.call->failed && has(opened.host))
                found_.report.targets.push_back(std::move(opened));
        }
    }

    std::vector<Dependency> opened_by_glibc(const LoadedObject& object, const std::string& program) {
        const FilePointer file = session_.loader.store().open(files_, object.path).or_empty();
        if (!options_.standalone || program.empty() || !file || elf_of(*file) == nullptr ||
            is_part_of_libc(object.path))
            return {};
        std::vector<Dependency> opened;
        for (const std::string_view name : libraries_that_glibc_opens_for(*file->any_binary())) {
            Launch launch = session_.base;
            launch.program = program;
            launch.opens = {{std::string(name)}};
            const Process process = session_.loader.load(launch, {.only_finds_files = true});
            if (const MaybeObject id = target_of(launch, process);
                id != no_object && process.runtime->libc == Libc::glibc)
                opened.push_back({.name = std::string(name), .path = process[id.value()].path, .optional = true});
        }
        return opened;
    }

    void add_opened_by_name(const TargetReport& user) {
        const std::string program = user.kind == TargetKind::program ? user.path : user.host;
        std::vector<Dependency> opens;
        for (const LoadedObject& object : user.objects) {
            append(opens, object.opens);
            append(opens, opened_by_glibc(object, program));
        }
        for (const Dependency& open : opens) {
            if (open.path.empty() || !opened_.insert(open.name).second) continue;
            const auto take = [&](TargetReport report) {
                if (open.optional && report.verdict == Verdict::fails) return;
                report.target = open.name;
                report.call = Call();
                found_.report.targets.push_back(std::move(report));
            };
            sweep(session_, {{{.word = open.path, .host = program}}}, {take});
        }
    }

    Session& session_;
    const FileTree& files_;
    const BundleOptions& options_;
    Originals found_;
    std::set<std::string> opened_;
    const Listener listener_{[this](TargetReport target) { found_.report.targets.push_back(std::move(target)); }};
};

}  // namespace

Originals find_originals(const std::vector<std::string>& words, Session& session, const BundleOptions& options) {
    return OriginalFinder(session, options).find(words);
}

}  // namespace libdoctor
