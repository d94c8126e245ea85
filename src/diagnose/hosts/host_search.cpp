#include <set>

#include "diagnose/core/unresolved.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/hosts/abi_numbers.h"
#include "diagnose/hosts/host_versions.h"
#include "diagnose/hosts/plugins.h"
#include "environment/prefixes.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Collects the programs that could be a plugin's host.
class HostSearch {
public:
    HostSearch(Loader& loader, const Launch& alone, const Object& plugin, const HostKind& kind)
        : loader_(loader), alone_(alone), files_(*alone.files), plugin_(plugin), kind_(kind) {
        wanted_version_ = version_in_path(directory_of(plugin.path) + "/", kind.versioned);
        if (wanted_version_.empty()) wanted_version_ = version_in_abi_tag(plugin.path);
        if (wanted_version_.empty()) wanted_version_ = version_in_path(base_name(plugin.path), kind.versioned);
    }

    /// Those in the prefixes above the plugin.
    std::vector<std::string> find_own() {
        for (const std::string& start : {files_.tidy(plugin_.path), files_.resolved(plugin_.path)}) {
            for (std::string prefix = directory_of(start); prefix != "/" && found_.empty();
                 prefix = directory_of(prefix)) {
                add_under(prefix, true);
                // An environment has one interpreter, and what is installed into it must suit that one.
                if (is_environment(files_, prefix) && found_.empty()) add_under(prefix, false);
                if (is_environment(files_, prefix)) break;
            }
        }
        return found_;
    }

    /// Those that the user has at hand. They are for a plugin that lies loose, or says which release it is for.
    std::vector<std::string> find_others() {
        if (is_in_other_software()) return {};
        for (const std::string_view variable : {kind_.home_variable, std::string_view("CONDA_PREFIX")})
            if (is_absolute(value_of(*alone_.environment, variable)))
                add_under(value_of(*alone_.environment, variable), true);
        for (const std::string_view directory : alone_.platform().entries_of(value_of(*alone_.environment, "PATH")))
            for (const std::string_view program : split_words(kind_.programs))
                if (is_absolute(directory)) add_matches(join_path(directory, base_name(program)), true);
        for (const std::string_view prefix : {"/usr/local", "/usr"}) add_under(prefix, true);
        return found_;
    }

private:
    bool is_in_other_software() const {
        for (std::string part = files_.resolved(plugin_.path); part != "/"; part = directory_of(part)) {
            const std::string prefix = directory_of(part);
            if (is_environment(files_, prefix)) return true;
            if (wanted_version_.empty() && matches_any(base_name(part), "lib lib64") &&
                files_.is_directory(prefix + "/bin") && !matches_any(prefix, "/ /usr /usr/local */.local"))
                return true;
        }
        return false;
    }

    void add_under(std::string_view prefix, bool version_must_match) {
        for (const std::string_view program : split_words(kind_.programs))
            add_matches(join_path(prefix, program), version_must_match);
    }

    void add_matches(const std::string& pattern, bool version_must_match) {
        for (const std::string& path : files_.glob(pattern)) {
            const FilePointer file = loader_.store().open(files_, path).or_empty();
            const Binary* host = file ? file->binary_for(plugin_.binary->architecture()) : nullptr;
            if (host == nullptr || !host->is_program() || host->needed_names().empty()) continue;
            if (version_must_match && plugin_.binary->libc() && plugin_.binary->libc() != host->libc()) continue;
            const std::string version = version_of_host(files_, path, *host, kind_);
            if (version_must_match && !wanted_version_.empty() && !version.empty() && version != wanted_version_)
                continue;
            if (seen_.insert(file->status.id).second) found_.push_back(path);
        }
    }

    Loader& loader_;
    const Launch& alone_;
    const FileTree& files_;
    const Object& plugin_;
    const HostKind& kind_;
    std::string wanted_version_;
    std::set<FileId> seen_;
    std::vector<std::string> found_;
};

Launch launch_in(const std::string& host, const Launch& alone, const HostKind& kind) {
    const FileTree& files = *alone.files;
    Launch launch = alone;
    launch.program = host;
    const std::string home = directory_of(files.resolved(host));
    for (const std::string_view directory : split_words(kind.library_path))
        prepend_to(std::string(launch.platform().library_path_variable), normalize(join_path(home, directory)))(launch);
    launch.opens.clear();
    for (const auto& [patterns, is_global] : {std::pair(kind.first_global, true), {kind.first_local, false}})
        for (const std::string_view pattern : split_words(patterns))
            for (std::string& library : files.glob(normalize(join_path(home, pattern))))
                launch.opens.push_back({std::move(library), is_global});
    append(launch.opens, alone.opens);
    launch.opens.back().global = kind.opens_globally;
    launch.opens.back().deep = kind.opens_deeply;
    return launch;
}

}  // namespace

std::optional<Placement> in_known_host(Loader& loader, const Launch& alone, const Object& plugin,
                                       const HostKind& kind) {
    HostSearch search(loader, alone, plugin, kind);
    const std::vector<std::string> own = search.find_own();
    std::optional<Placement> chosen;
    for (const std::string& host : own.empty() ? search.find_others() : own) {
        Placement trial{launch_in(host, alone, kind)};
        Process& process = trial.process = loader.load(trial.launch);
        if (process.start != Start::dynamic) continue;
        // A host that was only assumed is not under check, so its own signature is beside the point.
        std::erase_if(process.refusals, [&](const Refusal& refusal) {
            return refusal.flaw == Flaw::stale_signature &&
                   std::ranges::none_of(process.stages.back().members,
                                        [&](ObjectId id) { return process[id].path == refusal.path; });
        });
        if (loads(process) && !abi_mismatch(process, process.last_open().object.value())) return trial;
        // If a stranger does not start, that is not this plugin's trouble.
        const auto is_hosts_own = [&](const Request& request) { return is_unmet(request) && request.stage == 0; };
        if (!chosen && (!own.empty() || std::ranges::none_of(process.requests, is_hosts_own)))
            chosen = std::move(trial);
    }
    return chosen;
}

}  // namespace libdoctor
