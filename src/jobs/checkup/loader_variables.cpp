#include <fmt/format.h>

#include "findings/kinds.h"
#include "jobs/checkup/checkup.h"
#include "knowledge/variables.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view variable = "LD_LIBRARY_PATH";

class VariableCheck {
public:
    VariableCheck(Session& session, const Listener& listener)
        : session_(session),
          listener_(listener),
          files_(*session.sysroot.files()),
          entries_(split(value_of(session.settings.environment, variable), ":;")) {}

    void run() {
        check_everyday_programs();
        if (value_of(session_.settings.environment, variable).empty()) return;
        std::set<std::string_view> seen;
        for (const std::string_view entry : entries_) {
            const std::string folder(entry);
            if (!seen.insert(entry).second || has_part(entry, "$")) continue;
            if (!is_absolute(entry))
                warn(folder, Code::unsafe_search_path, Cause::relative,
                     entry.empty() ? "an empty entry, which means the current folder"
                                   : fmt::format("the relative entry {}", entry));
            else if (files_.is_directory(folder))
                check_shadowing(folder);
            else if (!matches(entry,
                              "/usr/local/nvidia/lib*"))  // NVIDIA's images name the folders that a runtime may mount.
                warn(folder, Code::library_not_found, Cause::bad_search_path,
                     fmt::format("{}, which {}", entry,
                                 files_.is_file(folder) ? "is a file and not a folder" : "does not exist"));
        }
    }

private:
    /// What a variable really breaks shows in programs that everybody has.
    void check_everyday_programs() {
        for (const std::string_view name : split_words("sh bash ls ssh curl git")) {
            const std::string path = find_on_path(files_, {}, name);
            if (path.empty()) continue;
            TargetReport report =
                session_.examiner
                    .judge(session_.examiner.load({path, TargetKind::program, path, session_.launch_of_program(path)}))
                    .report;
            if (is_loud(report)) listener_.on_target(std::move(report));
        }
    }

    void check_shadowing(const std::string& folder) {
        Launch plain = session_.resolve("libc.so.6").launch;
        plain.environment.edit().erase(std::string(variable));
        std::vector<std::string> names;
        std::vector<RelatedFile> related;
        for (const DirectoryEntry& entry : files_.list(folder).or_empty()) {
            const std::string own = join_path(folder, entry.name);
            const FilePointer file =
                has_part(entry.name, ".so.") ? session_.loader.store().open(files_, own).or_empty() : nullptr;
            if (!file || file->any_binary() == nullptr || file->any_binary()->soname() != entry.name) continue;
            plain.opens = {{entry.name}};
            const Process process = session_.loader.load(plain, {.only_finds_files = true});
            if (process.stages.empty() || process.last_open().object == no_object) continue;
            const Object& usual = process[process.last_open().object.value()];
            if (usual.file->bytes() == file->bytes() ||
                !usual.binary->architecture().suits(file->any_binary()->architecture()))
                continue;
            names.push_back(entry.name);
            related.push_back({usual.path, Role::shadowed});
        }
        if (names.empty()) return;
        warn(folder, Code::duplicate_library, Cause::shadowed,
             fmt::format("{}, so every program gets {} from there and not from the system", folder, listed(names)),
             std::move(related));
    }

    void warn(const std::string& entry, Code code, Cause cause, std::string_view what,
              std::vector<RelatedFile> related = {}) {
        std::string rest;
        for (const std::string_view other : entries_)
            if (other != entry && !other.empty()) rest += (rest.empty() ? "" : ":") + std::string(other);
        const Finding finding{
            .code = code,
            .cause = cause,
            .severity = Severity::warning,
            .file = entry,
            .message = fmt::format("{} has {}", variable, what),
            .related = std::move(related),
            .fixes = {{.kind = FixKind::environment,
                       .summary = "Remove it, here and wherever the variable is set",
                       .command = rest.empty() ? fmt::format("unset {}", variable)
                                               : fmt::format("export {}={}", variable, shell_word(rest)),
                       .env = {{std::string(variable), rest}}}}};
        listener_.on_target({.target = std::string(variable),
                             .kind = TargetKind::logged,
                             .verdict = Verdict::unknown,
                             .findings = {finding}});
    }

    Session& session_;
    const Listener& listener_;
    const FileTree& files_;
    std::vector<std::string_view> entries_;
};

}  // namespace

std::string check_loader_variables(Session& session, const Listener& listener) {
    std::vector<std::string> names;
    for (const auto& [name, value] : session.settings.environment)
        if (is_loader_variable(name) && !value.empty()) names.push_back(name);
    if (names.empty()) return "none that affects the loader is set";
    VariableCheck(session, listener).run();
    return fmt::format("{} {} set", listed(names, names.size()), names.size() == 1 ? "is" : "are");
}

}  // namespace libdoctor
