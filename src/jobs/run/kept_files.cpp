#include "jobs/run/kept_files.h"

#include <fmt/format.h>

#include "format/bytes.h"
#include "format/text/trace_log.h"
#include "format/text/trace_records.h"
#include "loader/loader.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

constexpr uint64_t most_bytes_kept = 256U << 20U;
constexpr size_t fields_per_kept_file = 5;

std::vector<std::string> files_loaded_for(const KeepRequest& request, const std::shared_ptr<const FileTree>& disk) {
    Launch launch{.files = std::make_shared<LayeredTree>(disk, "/", request.directory),
                  .environment = request.environment};
    const FileTree& files = *launch.files;
    launch.program = has_slash(request.program) ? files.absolute(request.program)
                                                : find_on_path(files, request.environment, request.program);
    if (!request.library.empty())
        launch.opens.push_back({.library = request.library,
                                .caller = is_library_name(request.caller) ? files.absolute(request.caller) : ""});
    // A loader of its own, so that no file stays mapped and keeps a mount busy.
    Loader loader(this_machine());
    const Process process = loader.load(launch, {.only_finds_files = true});
    std::vector<std::string> paths{launch.program};
    for (const Object& object : process.objects) paths.push_back(files.absolute(object.path));
    for (const Request& each : process.requests)
        for (const Attempt& attempt : each.attempts)
            if (files.is_file(attempt.path)) paths.push_back(files.absolute(attempt.path));
    return paths;
}

}  // namespace

KeptFiles::KeptFiles(const std::string& scratch_directory)
    : disk_(open_disk()),
      contents_(scratch_directory),
      index_(scratch_directory),
      began_(change_time(scratch_directory + "/.")),
      room_(std::min(most_bytes_kept, contents_.room() / 10)) {}

void KeptFiles::keep(std::string_view request) {
    if (is_full_) return;
    std::set<std::string> entries;
    try {
        for (const std::string& path : files_loaded_for(read_keep_request(request), open_disk()))
            add_passing_entries(path, entries);
    } catch (const Malformed&) {
        return;
    }
    uint64_t size = 0;
    for (const std::string& entry : entries) size += disk_->link_status(entry).or_empty().size;
    // With only some of its files, a healthy program would look broken.
    is_full_ = size > room_;
    if (is_full_) return;
    room_ -= size;
    for (const std::string& entry : entries) copy(entry);
}

/// The file and the symlinks on the way to it, where they may vanish and have no copy yet.
void KeptFiles::add_passing_entries(const std::string& path, std::set<std::string>& entries) const {
    constexpr size_t most_links = 40;
    std::vector<std::string> ways{path};
    for (size_t i = 0; i < ways.size() && i < most_links; ++i) {
        const std::string way = ways[i];
        std::string directory = "/";
        for (const std::string_view name : split_words(way, "/")) {
            const std::string entry = normalize(join_path(directory, name));
            const Result<std::string> link = disk_->read_link(entry);
            if (link) ways.push_back(join_path(directory, *link));
            const ChangeTime changed = change_time(entry);
            if ((link || disk_->is_file(entry)) && (changed >= began_ || has_part(entry, mount_marker)) &&
                !matches_any(entry, "/proc/* /dev/fd") && (!copied_.contains(entry) || copied_.at(entry) != changed))
                entries.insert(entry);
            directory = link ? disk_->resolved(entry) : entry;
        }
    }
}

void KeptFiles::copy(const std::string& path) {
    copied_[path] = change_time(path);
    const Result<std::string> link = disk_->read_link(path);
    const Result<MappedFile> file = link ? MappedFile() : disk_->map(path);
    if (!file) return;
    const uint64_t offset = contents_.begin();
    contents_.append(file->bytes());
    index_.append(fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}", '\0', path, link ? *link : "", offset,
                              file->bytes().size(), disk_->status(path).or_empty().mode));
}

std::shared_ptr<const FileTree> KeptFiles::restore() {
    const MappedFile index = index_.map_all().or_empty();
    const std::vector<std::string_view> fields = split(index.bytes(), std::string_view("\0", 1));
    std::map<std::string, size_t> gone;
    for (size_t at = 0; at + fields_per_kept_file < fields.size(); at += fields_per_kept_file)
        if (const std::string path(fields[at]); !disk_->link_status(path)) gone[path] = at;
    if (gone.empty()) return disk_;

    const auto tree = std::make_shared<LayeredTree>(disk_);
    for (const auto& [path, at] : gone) {
        if (!fields[at + 1].empty())
            tree->add_link(path, std::string(fields[at + 1]));
        else if (auto file = contents_.map(leading_number(fields[at + 2]), leading_number(fields[at + 3])))
            tree->add_file(path, *file, {.mode = static_cast<uint32_t>(leading_number(fields[at + 4]))});
    }
    return restored_ = tree;
}

void KeptFiles::mark_findings(Report& report, bool command_failed) const {
    const auto is_gone = [&](const std::string& path) {
        return restored_ && restored_->is_file(path) && !disk_->is_file(path);
    };
    for (TargetReport& target : report.targets) {
        for (Finding& finding : target.findings) {
            if (!is_gone(target.path) && !is_gone(finding.file) &&
                std::ranges::none_of(finding.related, is_gone, &RelatedFile::path))
                continue;
            // configure builds programs only to see whether they start.
            if (!command_failed && finding.severity == Severity::error) finding.severity = Severity::note;
            finding.explanation.emplace_back(
                "The command has deleted these files, so libdoctor checked copies of them. Make any change in the "
                "archive or source that they came from.");
            for (Fix& fix : finding.fixes)
                if (fix.kind == FixKind::command) fix.command.clear();
        }
    }
}

}  // namespace libdoctor
