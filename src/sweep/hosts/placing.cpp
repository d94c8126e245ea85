#include "sweep/hosts/placing.h"

#include <algorithm>

#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/hosts/plugins.h"
#include "knowledge/libraries.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using SupplierFile = Suppliers::File;

/// What is unmet in all that a process opens. The program's own faults are not among it.
struct Unresolved {
    explicit Unresolved(const Process& process) {
        for (const Request& request : process.requests)
            if (request.stage > 0 && is_unmet(request)) add_once(libraries, request.name);
        for (ObjectId id = 0; id < process.objects.size(); ++id)
            for (const OpenSymbol& symbol : process[id].stage > 0 ? open_symbols(process, id) : OpenSymbols())
                symbols.push_back(symbol.reference->name);
    }

    size_t count() const { return libraries.size() + symbols.size(); }

    std::vector<std::string> libraries;
    std::vector<SymbolName> symbols;
};

struct Supply {
    std::set<std::string_view> symbols;
    const SupplierFile* best = nullptr;  ///< A program goes before any library.
    size_t of_best = 0;
};

Supply supply_of(const Suppliers::Files& files, const std::vector<SymbolName>& symbols,
                 const Architecture& architecture) {
    Supply supply;
    for (const SupplierFile* file : files) {
        const Binary* binary = file->file->binary_for(architecture);
        if (binary == nullptr || binary->count_exported(symbols) == 0) continue;
        size_t count = 0;
        for (const SymbolName& name : symbols) {
            if (!binary->has_export(name)) continue;
            supply.symbols.insert(name.text());
            ++count;
        }
        if (count == 0 || (supply.best != nullptr &&
                           std::pair(file->is_program, count) <= std::pair(supply.best->is_program, supply.of_best)))
            continue;
        supply.best = file;
        supply.of_best = count;
    }
    return supply;
}

class Placer {
public:
    Placer(const PluginSurroundings& surroundings, const Target& alone, Loaded loaded)
        : around_(surroundings),
          session_(surroundings.session),
          alone_(alone),
          loaded_(std::move(loaded)),
          plugin_(surroundings, loaded_.process[loaded_.process.last_open().object.value()]) {}

    Loaded run(bool is_from_directory) {
        if (plugin_.python && loaded_.plugin_of == nullptr && alone_.launch.program.empty()) move_into_python();
        first_inferred_ = std::ssize(launch().opens) - 1;
        if (plugin_.python) open_first(plugin_.imported_libraries(launch(), false));
        if (!loads(loaded_.process)) try_its_loaders();
        if (!loads(loaded_.process) && !(is_from_directory && alone_.launch.program.empty() && is_one_of_its_kind())) {
            if (loaded_.plugin_of != nullptr && !launch().program.empty())
                leave_to_other_plugins(*loaded_.plugin_of);
            else if (launch().program.empty() && plugin_.is_private)
                guess_host();
        }
        loaded_.target.is_host_a_target =
            !launch().program.empty() && around_.suppliers.is_target(loaded_.process[main_program].file->status.id);
        return std::move(loaded_);
    }

private:
    Launch& launch() { return loaded_.target.launch; }
    std::string shown(const std::string& path) const { return session_.sysroot.archive().shown(path); }

    void move_into_python() {
        const Object& library = loaded_.process[loaded_.process.last_open().object.value()];
        std::optional<Placement> placement = in_known_host(session_.loader, alone_.launch, library, python_host());
        if (!placement) return;
        launch() = std::move(placement->launch);
        loaded_.process = std::move(placement->process);
        loaded_.plugin_of = loaded_.target.assumed_host = &python_host();
    }

    /// The loader does not search for a name that a loaded library bears. Each goes before those that were found
    /// earlier, as it may be they that lack it.
    void open_first(const Suppliers::Files& files) {
        constexpr size_t most_opened = 40;

        std::vector<std::string> opened;
        while (opened.size() < most_opened) {
            const Unresolved unresolved(loaded_.process);
            const auto next = std::ranges::find_if(files, [&](const SupplierFile* file) {
                return contains(unresolved.libraries, file->binary().soname()) &&
                       file->file->binary_for(plugin_.binary->architecture()) != nullptr;
            });
            if (next == files.end()) break;
            std::erase_if(launch().opens, [&](const Open& open) {
                return open.library == (*next)->path && contains(opened, shown(open.library));
            });
            launch().opens.insert(launch().opens.begin() + first_inferred_, {(*next)->path});
            opened.push_back(shown((*next)->path));
            loaded_.process = session_.loader.load(launch());
        }
        if (opened.empty()) return;
        std::ranges::sort(opened);
        opened.erase(std::ranges::unique(opened).begin(), opened.end());
        loaded_.target.is_inferred = true;
        loaded_.target.remarks.push_back(fmt::format("It was checked with {} loaded first.", listed(opened)));
    }

    /// Returns whether the library is now checked there. It is if it loads, or with `may_lack` if no more is missing.
    bool try_in(const SupplierFile& host, bool may_lack) {
        Launch trial = launch();
        if (!host.is_program) {
            trial.opens.insert(trial.opens.end() - 1, {host.path});
        } else if (alone_.launch.program.empty()) {
            trial = alone_.launch;
            trial.program = host.path;
        }
        Process process = session_.loader.load(trial);
        if (process.start != Start::dynamic || target_of(trial, process) == no_object) return false;
        const auto is_own_fault = [](const Request& request) { return request.stage == 0 && is_unmet(request); };
        if (!loads(process) && (!may_lack || std::ranges::any_of(process.requests, is_own_fault) ||
                                Unresolved(process).count() > Unresolved(loaded_.process).count()))
            return false;
        if (trial.program != launch().program) {
            loaded_.target.assumed_host = nullptr;
            first_inferred_ = std::ssize(trial.opens) - 1;
        }
        launch() = std::move(trial);
        loaded_.process = std::move(process);
        loaded_.target.is_inferred = true;
        loaded_.target.remarks.push_back(
            fmt::format("It does not load by itself, so it was checked with {}.", shown(host.path)));
        return true;
    }

    void try_its_loaders() {
        constexpr size_t most_tried = 8;
        const Suppliers::Files loaders = plugin_.loaders(!Unresolved(loaded_.process).libraries.empty());
        for (const SupplierFile* loader : std::span(loaders).first(std::min(loaders.size(), most_tried)))
            if (try_in(*loader, false)) return;
        // Only what is still wrong there is then reported.
        if (plugin_.package != nullptr && !loaders.empty() && !loaders[0]->is_program && try_in(*loaders[0], true) &&
            plugin_.python)
            open_first(plugin_.imported_libraries(launch(), false));
    }

    /// A distribution's package may embed a known host, as Apache's mod_perl does. Then the process is a guess again.
    void leave_to_other_plugins(const HostKind& kind) {
        Suppliers::Files files =
            plugin_.python ? plugin_.imported_libraries(launch(), true) : plugin_.global_siblings(kind);
        const std::vector<SymbolName> symbols = Unresolved(loaded_.process).symbols;
        Supply supply = supply_of(files, symbols, plugin_.binary->architecture());
        // What is opened globally lends its own libraries too.
        for (const SupplierFile* file : plugin_.python || !kind.opens_globally ? files : Suppliers::Files())
            if (supply.symbols.size() < symbols.size()) add_libraries_of(*file, symbols, supply);
        if (plugin_.package != nullptr && plugin_.package->is_of_system() && !plugin_.python &&
            supply.symbols.size() < symbols.size()) {
            files = plugin_.possible_suppliers();
            std::vector<SymbolName> others = symbols;
            std::erase_if(others, [&](const SymbolName& name) { return matches_any(name.text(), kind.api); });
            supply.symbols.merge(supply_of(files, others, plugin_.binary->architecture()).symbols);
        }
        if (!supply.symbols.empty())
            loaded_.target.left_to_host = {std::move(supply.symbols), false,
                                           supply.best == nullptr ? "" : supply.best->path};
    }

    void add_libraries_of(const SupplierFile& file, const std::vector<SymbolName>& symbols, Supply& supply) {
        Launch its = launch();
        its.opens = {{file.path}};
        for (const Object& object : session_.loader.load(its, {.only_finds_files = true}).objects)
            for (const SymbolName& name : symbols)
                if (object.stage > 0 && object.binary->has_export(name) && supply.symbols.insert(name.text()).second &&
                    supply.best == nullptr)
                    supply.best = &file;
    }

    bool is_one_of_its_kind() {
        const HostKind* family = split_family_of(*launch().files, alone_.path);
        if (family == nullptr && !is_sanitizer(plugin_.path)) return false;
        loaded_ = {alone_, {}, family};
        if (family == nullptr) {
            prepend_to(std::string(launch().platform().preload_variable), alone_.path)(launch());
            loaded_.target.remarks.emplace_back(
                "It is a sanitizer's runtime, so it was checked as the first library of a program.");
        }
        loaded_.process = session_.loader.load(launch());
        return true;
    }

    void guess_host() {
        const Suppliers::Files files = plugin_.possible_suppliers();
        const SupplierFile* program = program_of_app();
        const std::vector<SymbolName> lacking = Unresolved(loaded_.process).symbols;
        const Supply first = supply_of(files, lacking, plugin_.binary->architecture());
        if (program == nullptr && first.best != nullptr && first.best->is_program) program = first.best;
        const bool is_in_program = program != nullptr && try_in(*program, loaded_.plugin_of == nullptr);
        Suppliers::Files libraries = files;
        if (plugin_.package == nullptr)
            std::erase_if(libraries, [&](const SupplierFile* file) { return !is_needed_by_a_program(*file); });
        open_first(libraries);
        if (loads(loaded_.process)) return;

        const std::vector<SymbolName> left = Unresolved(loaded_.process).symbols;
        Supply supply = std::ranges::equal(left, lacking, {}, &SymbolName::text, &SymbolName::text)
                            ? first
                            : supply_of(files, left, plugin_.binary->architecture());
        const bool is_host_broken = program != nullptr && !is_in_program && !starts(*program);
        loaded_.target.left_to_host = {
            std::move(supply.symbols),
            is_host_broken || (plugin_.package != nullptr && !is_for_other_release(first, lacking.size())),
            supply.best == nullptr ? "" : supply.best->path};
    }

    bool starts(const SupplierFile& program) const {
        Launch its = alone_.launch;
        its.program = program.path;
        its.opens.clear();
        return loads(session_.loader.load(its));
    }

    bool is_needed_by_a_program(const SupplierFile& library) const {
        return std::ranges::any_of(around_.suppliers.targets_that_need(library.binary().soname()),
                                   &SupplierFile::is_program);
    }

    /// One file has most of what it needs. Packages of one version are of one release, and the rest is then for another
    /// host.
    bool is_for_other_release(const Supply& supply, size_t lacking) const {
        if (supply.best == nullptr || 2 * supply.of_best <= lacking) return false;
        const InstalledPackage* host = session_.packages.owner_of(supply.best->path);
        return host == nullptr || host->id().version != plugin_.package->id().version;
    }

    const SupplierFile* program_of_app() {
        const size_t end = plugin_.path.rfind(".app/Contents/");
        if (end == std::string::npos) return nullptr;
        for (const std::string& path : launch().files->glob(plugin_.path.substr(0, end) + ".app/Contents/MacOS/*")) {
            const FilePointer file = session_.loader.store().open(*launch().files, path).or_empty();
            if (file && file->any_binary() != nullptr && app_.emplace(path, file).is_program) return &*app_;
        }
        return nullptr;
    }

    const PluginSurroundings& around_;
    Session& session_;
    const Target& alone_;
    Loaded loaded_;
    const Plugin plugin_;
    std::optional<SupplierFile> app_;
    ptrdiff_t first_inferred_ = 0;  ///< Among the calls of dlopen.
};

}  // namespace

Loaded place_library(const PluginSurroundings& surroundings, const Target& alone, Loaded loaded,
                     bool is_from_directory) {
    if (loaded.process.start != Start::dynamic || target_of(loaded.target.launch, loaded.process) == no_object)
        return loaded;
    return Placer(surroundings, alone, std::move(loaded)).run(is_from_directory);
}

}  // namespace libdoctor
