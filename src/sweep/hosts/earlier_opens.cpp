#include "sweep/hosts/earlier_opens.h"

#include <array>
#include <climits>

#include "environment/python/search_path.h"

namespace libdoctor {
namespace {

/// As code would name it: "glamoregl" for libglamoregl.so. What is left must be too long to occur by chance.
std::string_view short_name_of(std::string_view library) {
    const std::string_view stem = library_stem(library);
    return stem.starts_with("lib") && stem.size() > 6 ? stem.substr(3) : stem;
}

/// Whether a package's scripts open this library by themselves.
bool is_opened_by(const PackageImports& scripts, const std::string& library) {
    return has_part(scripts.loading_code, short_name_of(library));
}

bool is_made_global_by(const PackageImports& scripts, const std::string& library) {
    return scripts.opens_globally() &&
           (is_opened_by(scripts, library) ||
            (!is_named_for_linking(library) && has_part(scripts.loading_code, "setdlopenflags")));
}

bool uses_symbols_of(const Binary& user, const Binary& host) {
    return std::ranges::any_of(user.references(),
                               [&](const Reference& each) { return !each.defined_here && host.has_export(each.name); });
}

/// A host may put the names together: "libdevice-" with "basic" and with "pthread".
bool names_both(const Constants& host, std::string_view plugin, std::string_view other) {
    const std::array names{short_name_of(plugin), short_name_of(other)};
    const std::string_view shared(names[0].begin(), std::ranges::mismatch(names[0], names[1]).in1);
    const std::string_view prefix = shared.substr(0, shared.find_last_of("-_") + 1);
    return host.has_text(prefix) && std::ranges::all_of(names, [&](std::string_view name) {
               return name.size() > prefix.size() + 2 && host.has_string(name.substr(prefix.size()));
           });
}

/// Perl's auto/A/B/B.so belongs to A/B.pm.
std::string script_of_module(const std::string& path) { return replace_all(directory_of(path), "/auto/", "/") + ".pm"; }

}  // namespace

void EarlierOpens::add_supplier(std::vector<Supplier>& list, const PackageFiles::File& file) const {
    const Binary* binary = file.file->binary_for(stray_.binary->architecture());
    if (binary != nullptr && file.file->status.id != stray_.file->status.id && is_library_name(file.path))
        list.push_back({&file, binary});
}

const std::vector<EarlierOpens::Supplier>& EarlierOpens::siblings() {
    if (siblings_) return *siblings_;
    std::vector<Supplier>& found = siblings_.emplace();
    const auto add = [&](const PackageFiles::Files& files) {
        for (const PackageFiles::File& file : files)
            if (!is_meant_for_linking(file.path, *file.file->any_binary(), stray_.was_installed))
                add_supplier(found, file);
    };
    // A host may sort its plugins into folders, but what lies in other folders of a lib is somebody else's.
    const std::string directory = directory_of(stray_.path);
    add(relatives_.below(directory, lies_in_library_directory(stray_.path) ? 0 : 1));
    if (!lies_in_library_directory(stray_.path) && !lies_in_library_directory(directory))
        add(relatives_.below(directory_of(directory), 0));
    if (stray_.package != nullptr) add(relatives_.of(*stray_.package));
    for (const InstalledPackage* package : stray_.dependencies) add(relatives_.of(*package));
    return found;
}

const std::vector<EarlierOpens::Supplier>& EarlierOpens::imported(const Launch& launch) {
    if (imported_) return *imported_;
    std::vector<Supplier>& found = imported_.emplace();
    if (!stray_.python) return found;
    const auto& [site, own_package, module] = *stray_.python;
    const PackageImports& own_scripts = relatives_.imports.of(site, own_package);
    const auto add = [&](const PackageFiles::Files& files, bool is_own) {
        for (const PackageFiles::File& file : files)
            if (python_place_of(relatives_.files, file.path) &&
                (!is_own || is_opened_by(own_scripts, file.path) || is_made_global_by(own_scripts, file.path)))
                add_supplier(found, file);
    };
    if (!own_package.empty()) add(relatives_.below(join_path(site, own_package), UINT_MAX), true);
    std::vector<const InstalledPackage*> packages;
    if (stray_.package != nullptr) {
        add(relatives_.of(*stray_.package), true);
        packages = stray_.package->dependencies(UINT_MAX);
    }
    // What it imports may lie in another site than its own.
    const std::optional<PythonPath> search =
        base_name(launch.program).starts_with("python")
            ? std::make_optional<PythonPath>(relatives_.files, *launch.environment, launch.program)
            : std::nullopt;
    for (const std::string& name : own_scripts.packages) {
        const std::vector<std::string> elsewhere = search && !relatives_.files.is_directory(join_path(site, name))
                                                       ? search->find(name)
                                                       : std::vector<std::string>();
        const std::string folder = elsewhere.empty() ? join_path(site, name) : elsewhere[0];
        add(relatives_.below(folder, UINT_MAX), false);
        const InstalledPackage* package = relatives_.packages.owner_of(folder + "/__init__.py");
        if (package == nullptr || package == stray_.package) continue;
        add_once(packages, package);
        for (const InstalledPackage* further : package->dependencies(UINT_MAX)) add_once(packages, further);
    }
    for (const InstalledPackage* package : packages) add(relatives_.of(*package), package == stray_.package);
    return found;
}

bool EarlierOpens::asks_to_be_global(const Supplier& sibling, const HostKind* kind) const {
    return kind != nullptr && !kind->asks_for_global.empty() &&
           relatives_.script_has(script_of_module(sibling.file->path), kind->asks_for_global);
}

bool EarlierOpens::is_opened_globally(const Supplier& sibling, const Placement& placement) const {
    const std::string& path = sibling.file->path;
    if (const auto place = python_place_of(path))
        return is_made_global_by(relatives_.imports.of(place->site, place->package), path) ||
               (stray_.python && is_made_global_by(relatives_.imports.of(place->site, stray_.python->package), path));
    const HostKind* kind = placement.host.empty() ? placement.kind : nullptr;
    if (kind != nullptr && !kind->opens_globally) return asks_to_be_global(sibling, kind);
    // A helper library may lie among the plugins, and then its user should have linked to it.
    return !is_named_for_linking(path) || stray_.was_installed ||
           uses_symbols_of(*sibling.binary, *placement.process[main_program].binary);
}

const PackageFiles::File* EarlierOpens::best_sibling(const Unresolved& lacks) {
    if (lacks.symbols.empty() || siblings().empty()) return nullptr;
    const auto merit = [&](const Supplier& sibling) { return lacks.supplied_by(*sibling.binary); };
    const Supplier& best = *std::ranges::max_element(siblings(), {}, merit);
    return merit(best) > 0 ? best.file : nullptr;
}

bool EarlierOpens::names(std::string_view word) {
    if (!constants_) constants_.emplace(*stray_.binary);
    return constants_->has_string(word);
}

// A helper library lies there just the same, and its user lacks a search path. So a host must name both.
std::optional<Open> EarlierOpens::linked_sibling(const Unresolved& lacks) const {
    if (!stray_.was_installed || !stray_.is_plugin) return std::nullopt;
    const std::string directory = directory_of(stray_.path);
    const auto lies_beside = [&](const std::string& name) {
        return relatives_.files.is_file(join_path(directory, name));
    };
    if (std::ranges::none_of(lacks.libraries, lies_beside)) return std::nullopt;

    std::vector<const InstalledPackage*> packages{stray_.package};
    append(packages, stray_.package->dependencies(1));
    for (const PackageFiles::File& sibling : relatives_.below(directory, 0)) {
        if (!lacks.has_library(sibling.file->any_binary()->soname())) continue;
        const auto opens_both = [&](const PackageFiles::File& host) {
            return directory_of(host.path) != directory && opens_libraries(*host.file->any_binary()) &&
                   names_both(Constants(*host.file->any_binary()), stray_.path, sibling.path);
        };
        for (const InstalledPackage* package : packages)
            if (std::ranges::any_of(relatives_.of(*package), opens_both)) return Open{sibling.path};
    }
    return std::nullopt;
}

// Any sibling may happen to have the library that a plugin forgot. So the plugin must name it, or it must ask to
// serve others, or be what brings a known host's API into another program, as mod_perl does.
std::optional<Open> EarlierOpens::sibling_with_libraries(const Placement& placement, const Unresolved& lacks) {
    constexpr size_t most_searched = 1U << 22U;
    const bool is_small = relatives_.files.status(stray_.path).or_empty().size < most_searched;
    const auto is_api = [&](const SymbolName& name) { return matches_any(name.text(), placement.kind->api); };
    const bool is_embedded = placement.kind != nullptr && !placement.host.empty() && stray_.package != nullptr &&
                             std::ranges::all_of(lacks.symbols, is_api);
    for (const Supplier& sibling : siblings()) {
        const std::string& path = sibling.file->path;
        const auto is_meant = [&] {
            return (is_embedded && relatives_.packages.owner_of(path) == stray_.package) ||
                   (is_small && names(short_name_of(path)));
        };
        if (!asks_to_be_global(sibling, placement.kind) && !(is_opened_globally(sibling, placement) && is_meant()))
            continue;
        Launch launch = placement.launch;
        launch.opens = {{path}};
        const Process process = relatives_.loader.load(launch, {.only_finds_files = true});
        if (process.stages.empty()) continue;
        for (const ObjectId id : process.stages.back().members)
            if (lacks.supplied_by(*process[id].binary) > 0) return Open{path, true};
    }
    return std::nullopt;
}

std::optional<Open> EarlierOpens::next_open(const Placement& placement) {
    const Unresolved lacks(placement.process);
    if (lacks.count == 0) return std::nullopt;
    // The loader does not search for a name that a loaded library bears.
    for (const Supplier& library : imported(placement.launch))
        if (lacks.has_library(library.binary->soname())) return Open{library.file->path};
    if (std::optional<Open> sibling = linked_sibling(lacks)) return sibling;

    std::optional<Open> best;
    size_t most_supplied = 0;
    const auto consider = [&](const Supplier& supplier) {
        const size_t supplied = lacks.supplied_by(*supplier.binary);
        if (supplied <= most_supplied || !is_opened_globally(supplier, placement)) return;
        best = Open{supplier.file->path, true};
        most_supplied = supplied;
    };
    std::ranges::for_each(imported(placement.launch), consider);
    const bool has_host = !placement.launch.program.empty() || !placement.host.empty();
    if (!stray_.is_plugin || !has_host || lacks.symbols.empty()) return best;
    std::ranges::for_each(siblings(), consider);
    return best || !lacks.libraries.empty() ? best : sibling_with_libraries(placement, lacks);
}

// Each goes before those that were found earlier, as it may be they that lack it.
void EarlierOpens::add_to(Placement& placement, size_t position) {
    constexpr unsigned most_rounds = 24;
    std::vector<Open>& opens = placement.launch.opens;
    for (unsigned round = 0; round < most_rounds; ++round) {
        const std::optional<Open> next = next_open(placement);
        if (!next || (opens[position].library == next->library && opens[position].global == next->global)) return;
        const auto start = [&] { return opens.begin() + static_cast<ptrdiff_t>(position); };
        if (contains(placement.opened_first, next->library))
            opens.erase(std::ranges::find(start(), opens.end(), next->library, &Open::library));
        opens.insert(start(), *next);
        add_once(placement.opened_first, next->library);
        placement.process = relatives_.loader.load(placement.launch);
    }
}

}  // namespace libdoctor
