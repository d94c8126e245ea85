#include "sweep/hosts/candidates.h"

#include <map>
#include <memory_resource>
#include <ranges>

#include "diagnose/hosts/roles.h"

namespace libdoctor {
namespace {

constexpr size_t most_hosts_tried = 8;

/// Whether it is there only for its own package. In a lib, it takes a whole tree to show that.
bool is_private_part(const PackageFiles& relatives, const Plugin& stray, const CheckedTree& tree) {
    if (!stray.was_installed) return false;
    if (stray.is_plugin || stray.python) return true;
    const CheckedTree::Hosts linkers = tree.linkers_of(*stray.file);
    return !linkers.empty() && std::ranges::all_of(linkers, [&](const PossibleHost* linker) {
        return relatives.packages.owner_of(linker->path) == stray.package;
    });
}

/// The folder that a program's plugins lie below.
std::string home_of(const PossibleHost& host, const FileTree& files) {
    const std::string directory = directory_of(files.resolved(host.path));
    return host.is_program() && matches_any(base_name(directory), "bin sbin libexec") ? directory_of(directory)
                                                                                      : directory;
}

/// That a program has a library with the symbols, or that a library has them, is weak evidence: a file that forgot to
/// link to that library looks the same.
bool has_reason_to_open(const PackageFiles& relatives, const Plugin& stray, const PossibleHost& host) {
    const InstalledPackage* package = stray.package == nullptr ? nullptr : relatives.packages.owner_of(host.path);
    if (package != nullptr && package == stray.package) return true;
    if (!host.opens_libraries) return false;
    if (contains(stray.dependencies, package)) return true;

    const std::string home = home_of(host, relatives.files);
    if (!is_within(stray.path, home)) return false;
    const bool is_apart = host.is_program() ? !matches_any(home, "/ /usr /usr/local") && !stray.was_installed
                                            : directory_of(stray.path) != home;
    return (is_apart && !is_named_for_linking(stray.path)) || names_plugin(*host.binary, stray.path);
}

/// Counts how much of what a stray lacks a host has. Hosts share most of their libraries, so each is asked once.
class Supplies {
public:
    Supplies(const Unresolved& lacks, size_t hosts) : lacks_(lacks), known_(2 * hosts, &arena_) {}

    size_t of_program(const PossibleHost& host) { return host.is_program() ? of(*host.binary) : 0; }

    size_t with_libraries(const PossibleHost& host) {
        size_t in_all = of(*host.binary);
        for (const BinaryPointer& library : host.libraries) in_all += of(*library);
        return in_all;
    }

    /// What the host has itself counts twice.
    std::pair<size_t, size_t> merit(const PossibleHost& host) {
        return {of_program(host), with_libraries(host) + of(*host.binary)};
    }

private:
    size_t of(const Binary& binary) {
        const auto [entry, is_new] = known_.try_emplace(&binary);
        if (is_new) entry->second = lacks_.supplied_by(binary) + (lacks_.has_library(binary.soname()) ? 1 : 0);
        return entry->second;
    }

    const Unresolved& lacks_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::unordered_map<const Binary*, size_t> known_;
};

}  // namespace

CheckedTree::Hosts programs_of_app(const PackageFiles& relatives, const Plugin& stray, const Launch& alone) {
    CheckedTree::Hosts programs;
    for (std::string above = directory_of(stray.path); above != "/"; above = directory_of(above)) {
        if (!above.ends_with(".app/Contents")) continue;
        for (const DirectoryEntry& entry : relatives.files.list(above + "/MacOS").or_empty()) {
            const std::string path = join_path(above + "/MacOS", entry.name);
            const FilePointer file = relatives.loader.store().open(relatives.files, path).or_empty();
            const PossibleHost* host = file ? relatives.as_host({path, file}, alone) : nullptr;
            if (host != nullptr && host->is_program() && programs.size() < most_hosts_tried) programs.push_back(host);
        }
    }
    return programs;
}

CheckedTree::Hosts loaders_in_tree(const PackageFiles& relatives, const Plugin& stray, const CheckedTree& tree,
                                   const Unresolved& lacks) {
    CheckedTree::Hosts loaders;
    const bool is_private = is_private_part(relatives, stray, tree);
    for (const PossibleHost* host : tree.loaders_of(*stray.file)) {
        if (loaders.size() == most_hosts_tried) break;
        // Any library vouches for a search path. What lacks symbols needs a program, or a library of its own package.
        if (host->is_program() || !lacks.libraries.empty() ||
            (is_private && relatives.packages.owner_of(host->path) == stray.package))
            loaders.push_back(host);
    }
    return loaders;
}

std::vector<const PackageFiles::File*> loaders_in_package(const PackageFiles& relatives, const Plugin& stray,
                                                          const CheckedTree& tree) {
    std::vector<const PackageFiles::File*> loaders;
    if (!is_private_part(relatives, stray, tree)) return loaders;
    const auto add_users_of = [&](std::string_view name) {
        for (const PackageFiles::File& file : relatives.of(*stray.package)) {
            const std::vector<std::string_view> needed = file.file->any_binary()->needed_names();
            if (loaders.size() < most_hosts_tried && std::ranges::count(needed, name, base_name) > 0)
                add_once(loaders, &file);
        }
    };
    add_users_of(stray.binary->true_name(stray.path));
    for (size_t next = 0; next < loaders.size();) {
        const PackageFiles::File& user = *loaders[next++];
        add_users_of(user.file->any_binary()->true_name(user.path));
    }
    return loaders;
}

CheckedTree::Hosts hosts_in_packages(const PackageFiles& relatives, const Plugin& stray, const Launch& alone) {
    CheckedTree::Hosts hosts;
    if (stray.package == nullptr || !stray.is_plugin) return hosts;
    std::vector<const InstalledPackage*> packages{stray.package};
    append(packages, stray.dependencies);
    for (const InstalledPackage* package : packages) append(hosts, relatives.suppliers_in(*package, alone));
    return hosts;
}

bool try_best_suppliers(const PackageFiles& relatives, const Plugin& stray, const CheckedTree::Hosts& hosts,
                        const Unresolved& lacks, const HostKind* kind,
                        const std::function<bool(const PossibleHost&)>& loads_in) {
    Supplies supplies(lacks, hosts.size());
    // A known host's plugin is not some library's, whatever it has forgotten to link to. But a package may embed that
    // host, as Pidgin does Perl.
    const bool is_of_known_host = kind != nullptr && !kind->programs.empty();
    const auto may_lend_libraries = [&](const PossibleHost& host) {
        return stray.is_plugin && (!is_of_known_host || (stray.was_installed && !stray.python &&
                                                         relatives.packages.owner_of(host.path) == stray.package));
    };
    const auto is_supplying_program = [&](const PossibleHost& host) { return supplies.of_program(host) > 0; };
    const auto lends_libraries = [&](const PossibleHost& host) {
        return !is_supplying_program(host) && may_lend_libraries(host) && supplies.with_libraries(host) > 0 &&
               has_reason_to_open(relatives, stray, host);
    };

    size_t tried = 0;
    const auto try_best = [&](const auto& qualifies) {
        std::multimap<std::pair<size_t, size_t>, const PossibleHost*, std::greater<>> ranked;
        for (const PossibleHost* host : hosts)
            if (host->binary->architecture().suits(stray.binary->architecture()) && qualifies(*host))
                ranked.emplace(supplies.merit(*host), host);
        return std::ranges::any_of(ranked | std::views::values, [&](const PossibleHost* host) {
            return tried++ < most_hosts_tried && loads_in(*host);
        });
    };
    // Programs that have some of it themselves come first, and mostly spare the look at all the libraries.
    return try_best(is_supplying_program) || (tried < most_hosts_tried && try_best(lends_libraries));
}

}  // namespace libdoctor
