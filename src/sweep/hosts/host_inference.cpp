#include "sweep/hosts/host_inference.h"

#include "diagnose/core/unresolved.h"
#include "diagnose/hosts/plugins.h"
#include "diagnose/hosts/roles.h"
#include "sweep/hosts/candidates.h"
#include "sweep/hosts/earlier_opens.h"

namespace libdoctor {
namespace {

class HostInference {
public:
    HostInference(const PackageFiles& relatives, const CheckedTree& tree, const Launch& alone, Placement start)
        : relatives_(relatives),
          tree_(tree),
          alone_(alone),
          stray_(relatives, tree, start.process[start.process.last_open().object.value()]),
          earlier_(relatives, stray_),
          best_(std::move(start)) {}

    /// The firmest evidence goes first, and the first process in which the library loads ends the search.
    Placement run() {
        const bool is_host_given = !alone_.program.empty();
        if (stray_.python && best_.kind == nullptr && !is_host_given) move_into_python();
        base_ = best_.launch;
        earlier_.add_to(best_, base_.opens.size() - 1);
        if (loads(best_.process)) return std::move(best_);

        Unresolved lacks(best_.process);
        least_lacking_ = lacking_at_first_ = lacks.count;
        // Another program that has a known host's API is no cure for a plugin that does not suit its own.
        if (!base_.program.empty() && best_.kind != nullptr)
            std::erase_if(lacks.symbols,
                          [&](const SymbolName& name) { return matches_any(name.text(), best_.kind->api); });
        if (try_each(programs_of_app(relatives_, stray_, alone_), Reason::app) ||
            try_each(loaders_in_tree(relatives_, stray_, tree_, lacks), Reason::loads_it) ||
            try_suppliers(tree_.suppliers(), lacks) || try_loaders_in_package())
            return std::move(best_);
        if (!try_suppliers(hosts_in_packages(relatives_, stray_, alone_), lacks)) try_plugin_as_host(lacks);
        return std::move(best_);
    }

private:
    enum class Reason : uint8_t { app, loads_it, supplies_it };

    void move_into_python() {
        const Object& library = best_.process[best_.process.last_open().object.value()];
        if (auto placement = in_known_host(relatives_.loader, alone_, library, python_host()))
            best_ = std::move(*placement);
    }

    bool try_each(const CheckedTree::Hosts& hosts, Reason reason) {
        return std::ranges::any_of(hosts,
                                   [&](const PossibleHost* host) { return try_in(host->launch, host->path, reason); });
    }

    bool try_suppliers(const CheckedTree::Hosts& hosts, const Unresolved& lacks) {
        if (hosts.empty()) return false;
        const auto try_for = [&](const Unresolved& wanted) {
            return try_best_suppliers(relatives_, stray_, hosts, wanted, best_.kind, [&](const PossibleHost& host) {
                return try_in(host.launch, host.path, Reason::supplies_it);
            });
        };
        if (try_for(lacks)) return true;
        // It may use nothing but another plugin, whose host is then its own.
        const PackageFiles::File* sibling =
            stray_.is_plugin && best_.host.empty() ? earlier_.best_sibling(lacks) : nullptr;
        if (sibling == nullptr) return false;
        Launch launch = alone_;
        launch.opens.back().library = sibling->path;
        const Process process = relatives_.loader.load(launch);
        return try_for(Unresolved(process));
    }

    /// A plugin may have plugins of its own. It need not call dlopen, as its package's library often does that for all.
    void try_plugin_as_host(const Unresolved& lacks) {
        if (!stray_.is_plugin || !stray_.was_installed || !best_.host.empty()) return;
        const PackageFiles::File* other = earlier_.best_sibling(lacks);
        if (other == nullptr || relatives_.packages.owner_of(other->path) != stray_.package ||
            is_within(other->path, directory_of(stray_.path)) || lies_in_library_directory(other->path) ||
            !names_plugin(*other->file->any_binary(), stray_.path))
            return;
        Launch launch = alone_;
        launch.opens.back().library = other->path;
        try_in(std::move(launch), other->path, Reason::supplies_it);
    }

    bool try_loaders_in_package() {
        return std::ranges::any_of(loaders_in_package(relatives_, stray_, tree_), [&](const PackageFiles::File* file) {
            const PossibleHost* host = relatives_.as_host(*file, alone_);
            if (host == nullptr) return false;
            if (host->is_program()) return try_in(host->launch, host->path, Reason::loads_it);
            Launch launch = base_;
            launch.opens.back().library = file->path;
            return try_in(std::move(launch), file->path, Reason::loads_it);
        });
    }

    /// Returns whether the library loads there.
    bool try_in(Launch launch, const std::string& host, Reason reason) {
        if (!alone_.program.empty() && launch.program != alone_.program) return false;
        const bool is_library = !launch.opens.empty();
        if (is_library && reason == Reason::supplies_it) launch.opens.back().global = true;
        const size_t position = launch.opens.size() - (is_library && reason == Reason::loads_it ? 1 : 0);
        launch.opens.push_back(alone_.opens.back());
        Placement trial{std::move(launch), {}, best_.kind, host};
        trial.process = relatives_.loader.load(trial.launch);
        if (trial.process.start != Start::dynamic || target_of(trial.launch, trial.process) == no_object) return false;
        earlier_.add_to(trial, position);

        const bool is_whole = loads(trial.process);
        const size_t lacking = Unresolved(trial.process).count;
        if (is_whole || (lacking < least_lacking_ && is_host_despite(lacking, host, reason))) {
            best_ = std::move(trial);
            least_lacking_ = lacking;
        }
        return is_whole;
    }

    /// Whether to judge it in a host where something is still wrong, so that only that is reported.
    bool is_host_despite(size_t lacking, const std::string& host, Reason reason) const {
        constexpr size_t beyond_chance = 5;
        if (reason != Reason::supplies_it) return reason == Reason::app || stray_.was_installed;
        if (lacking == 0) return true;
        // A stranger may have some of a known host's symbols by chance.
        if (!stray_.is_plugin || !base_.program.empty() || (best_.kind != nullptr && best_.kind->has_irregular_api))
            return false;
        if (stray_.was_installed) {
            const InstalledPackage* package = relatives_.packages.owner_of(host);
            return package == stray_.package || contains(stray_.dependencies, package);
        }
        const size_t supplied = lacking_at_first_ - lacking;
        return best_.kind == nullptr && (supplied >= lacking || supplied >= beyond_chance);
    }

    const PackageFiles& relatives_;
    const CheckedTree& tree_;
    const Launch& alone_;
    const Plugin stray_;
    EarlierOpens earlier_;
    Placement best_;
    Launch base_;  ///< In its known host, if it has one.
    size_t lacking_at_first_ = 0;
    size_t least_lacking_ = 0;
};

}  // namespace

Placement infer_host(const PackageFiles& relatives, const CheckedTree& tree, const Launch& alone, Placement start) {
    if (start.process.start != Start::dynamic || target_of(start.launch, start.process) == no_object) return start;
    return HostInference(relatives, tree, alone, std::move(start)).run();
}

}  // namespace libdoctor
