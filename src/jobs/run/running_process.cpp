#include "jobs/run/running_process.h"

#include <ranges>
#include <set>

#include <fmt/format.h>

#include "findings/kinds.h"
#include "format/elf/elf_file.h"
#include "jobs/env/variables.h"
#include "jobs/run/link_map.h"
#include "jobs/run/replay.h"
#include "judge/session.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

struct LiveFile {
    CodeMapping mapping;
    FilePointer file;  ///< Null if it is deleted, and this user may not get at it.
    LinkedObject link;
};

class LiveExaminer {
public:
    LiveExaminer(const LiveProcess& process, Session& session)
        : process_(process),
          session_(session),
          on_disk_(*session.sysroot.files()),
          as_loaded_(std::make_shared<LayeredTree>(session.sysroot.files())) {
        launch_ = {.files = as_loaded_,
                   .in_root = process.has_own_root,
                   .environment = session.settings.environment,
                   .program = process.program};
    }

    TargetReport examine(const std::string& word) {
        read_files();
        put_in_order();
        for (const LiveFile& live : files_) restore(live);
        add_opens();

        Launch start = launch_;
        start.opens.clear();
        TargetReport report =
            session_.examiner.judge(session_.examiner.load({word, TargetKind::program, process_.program, start}))
                .report;
        // It runs, so whatever the model misses of how it started is no fault of its own.
        std::erase_if(report.findings, [](const Finding& finding) { return !is_conflict(finding); });
        if (report.verdict == Verdict::fails) {
            report.verdict = Verdict::unknown;
            report.remarks.emplace_back("It could not be started again as it was, so conflicts in it are unknown.");
        }
        if (report.verdict == Verdict::loads)
            for (TargetReport& opened : replay(session_.loader, session_.examiner, launch_, 0))
                merge(report, std::move(opened));
        for (const LiveFile& live : files_)
            if (auto finding = staleness_of(live)) report.findings.push_back(std::move(*finding));
        sort_by_severity(report.findings);
        if (!has_link_map_ && !launch_.opens.empty())
            report.remarks.emplace_back(
                "Its memory cannot be read, so what it opened was assumed to be opened with RTLD_LOCAL.");
        return report;
    }

    const FileTree& files() const { return *as_loaded_; }

private:
    void read_files() {
        const auto disk = open_disk();
        FileStore& store = session_.loader.store();
        for (const CodeMapping& mapping : std::views::reverse(process_.mappings)) {
            const bool is_in_place = !mapping.is_deleted && on_disk_.is_file(mapping.path);
            const std::string handle = mapping.path == process_.program ? process_.directory + "/exe" : mapping.handle;
            const FilePointer file =
                (is_in_place ? store.open(on_disk_, mapping.path) : store.open(*disk, handle)).or_empty();
            const bool is_code = file ? elf_of(*file) != nullptr : is_library_name(mapping.path);
            if (is_code) files_.push_back({mapping, file});
        }
    }

    /// Without the loader's own list, the order is that of falling addresses, as the kernel hands them out.
    void put_in_order() {
        const auto at = [&](uint64_t address) {
            return std::ranges::find_if(files_, [&](const LiveFile& live) {
                return live.mapping.start <= address && address < live.mapping.end;
            });
        };
        const auto loader = at(process_.loader_base);
        if (loader == files_.end() || !loader->file) return;
        is_glibc_ = elf_of(*loader->file)->soname().starts_with("ld") && loader->mapping.has_private_pages;
        std::vector<LiveFile> ordered;
        for (const LinkedObject& link : read_link_map(process_, *elf_of(*loader->file)))
            if (const auto live = at(link.address); live != files_.end())
                ordered.push_back({live->mapping, live->file, link});
        has_link_map_ = !ordered.empty();
        if (has_link_map_) files_ = std::move(ordered);
    }

    static const std::string& found_at(const LiveFile& live) {
        return is_absolute(live.link.name) ? live.link.name : live.mapping.path;
    }

    /// Puts the file back where the loader found it.
    void restore(const LiveFile& live) {
        if (!live.file || (!live.mapping.is_deleted && on_disk_.is_same_file(found_at(live), live.mapping.path)))
            return;
        as_loaded_->add_file(live.mapping.path, live.file->contents, live.file->status);
        if (found_at(live) != live.mapping.path)
            as_loaded_->add_file(found_at(live), live.file->contents, live.file->status);
    }

    /// What the start does not account for was opened, unless something that was opened before needs it.
    void add_opens() {
        std::set<std::string_view> started;
        const Process process = session_.loader.load(launch_, {.only_finds_files = true});
        for (const Object& object : process.objects) started.insert(object.true_name());
        std::set<std::string_view> needed;
        std::set<std::string_view> needed_globally;
        for (const LiveFile& live : files_) {
            if (!live.file || live.mapping.path == process_.program) continue;
            const std::string_view name = elf_of(*live.file)->true_name(found_at(live));
            const bool is_from_start = started.erase(name) > 0;
            const bool is_brought_in = (live.link.is_global ? needed_globally : needed).contains(name);
            if (!is_from_start && !is_brought_in) launch_.opens.push_back({found_at(live), live.link.is_global});
            if (is_from_start) continue;
            for (const std::string_view need : elf_of(*live.file)->needed_names()) {
                needed.insert(need);
                if (live.link.is_global) needed_globally.insert(need);
            }
        }
    }

    static void merge(TargetReport& report, TargetReport opened) {
        if (!opened.objects.empty()) opened.objects[0].needed_by = report.path;
        for (LoadedObject& object : opened.objects)
            if (std::ranges::count(report.objects, object.path, &LoadedObject::path) == 0)
                report.objects.push_back(std::move(object));
        std::set<FindingId> known;
        for (const Finding& finding : report.findings) known.insert(identity_of(finding).in_any_target());
        for (Finding& finding : opened.findings)
            if (is_conflict(finding) && !known.contains(identity_of(finding).in_any_target()))
                report.findings.push_back(std::move(finding));
        for (const std::string& remark : opened.remarks) add_once(report.remarks, remark);
    }

    std::optional<Finding> staleness_of(const LiveFile& live) const {
        const std::string& path = found_at(live);
        if (live.mapping.path.starts_with("/memfd:") || matches_any(path, "/proc/* /dev/fd/*")) return std::nullopt;
        Finding finding{.code = Code::stale_library,
                        .severity = Severity::warning,
                        .file = path,
                        .library = std::string(base_name(path)),
                        .fixes = {{FixKind::command, "Restart the process"}}};
        if (!on_disk_.is_file(path)) {
            finding.cause = Cause::deleted;
            finding.explanation = {"The process keeps the old code, but a restart will not find this file."};
            finding.fixes = {{FixKind::install, "Run libdoctor check on the program, and then restart it"}};
        } else if (live.mapping.is_deleted || !on_disk_.is_same_file(path, live.mapping.path)) {
            finding.cause = Cause::replaced;
            finding.explanation = {
                "The process keeps the old code, without the new file's fixes. What it opens from now on may not fit."};
        } else if (is_glibc_ && !live.mapping.has_private_pages) {
            // Cutting a file short drops even the pages that the loader has relocated.
            finding.cause = Cause::overwritten;
            finding.explanation = {"The process now sees the new contents, and will crash when it next uses them."};
            finding.fixes.push_back({FixKind::install, "In future, use install or mv instead of cp"});
        } else {
            return std::nullopt;
        }
        finding.message =
            fmt::format("{} was {} on disk after the process loaded it", base_name(path), name_of(finding.cause));
        return finding;
    }

    const LiveProcess& process_;
    Session& session_;
    const FileTree& on_disk_;
    std::shared_ptr<LayeredTree> as_loaded_;
    Launch launch_;
    std::vector<LiveFile> files_;
    bool has_link_map_ = false;
    bool is_glibc_ = false;
};

}  // namespace

TargetReport examine_process(unsigned long pid, Settings settings, bool lists_variables) {
    const Result<LiveProcess> process = read_live_process(pid);
    if (process.error() == Errno::no_entry)
        throw Error(fmt::format("process {} runs no program: it has ended, or is part of the kernel", pid));
    if (!process) throw Error(fmt::format("cannot look at process {}: {}", pid, error_text(process.error())));
    settings.environment = process->environment;
    const std::string top = process->has_own_root ? process->directory + "/root/" : "/";
    Session session(settings, Sysroot(settings).with_files(
                                  std::make_shared<LayeredTree>(open_disk(), top, process->working_directory)));
    LiveExaminer live(*process, session);
    const std::string word = fmt::format("process {}", pid);
    TargetReport report = session.boundary.judge(process->program, [&] {
        TargetReport whole = live.examine(word);
        if (lists_variables) add_variables(whole, live.files(), session.loader.store(), settings.environment);
        return whole;
    });
    report.target = word;
    return report;
}

}  // namespace libdoctor
