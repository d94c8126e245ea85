#include "diagnose/sweep.h"

#include <map>
#include <utility>

#include <fmt/format.h>

#include "diagnose/faults.h"
#include "diagnose/inventory.h"
#include "diagnose/mishaps.h"
#include "diagnose/plugins.h"
#include "diagnose/remedies.h"
#include "knowledge/libraries.h"
#include "libdoctor/check.h"
#include "loader/kernel.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t most_hosts_tried = 8;

constexpr size_t most_symbols_compared = 24;

/// A program or library of the sweep that loads.
struct Patron {
    std::string path;
    Launch launch;
    std::vector<FileId> loaded;
    std::vector<std::string> names;  ///< Of what it loads.
    BinaryPointer offering;          ///< Set for a program that exports something.

    bool is_program() const { return launch.opens.empty(); }
};

/// Whether a program has more to export than its copies of libraries' variables.
bool has_own_exports(const Binary& program) {
    const auto copies = static_cast<size_t>(std::ranges::count(program.references(), Use::copy, &Reference::use));
    return program.architecture().is_mach_o || program.strong_exports(copies + 1).size() > copies ||
           std::ranges::any_of(program.exports(), &Definition::is_function);
}

/// Some of the symbols that a library lacks, evenly spread.
std::vector<SymbolName> sample_of_lacks(const Process& alone) {
    OpenSymbols symbols;
    for (const ObjectId id : alone.stages.back().members) append(symbols, open_symbols(alone, id));
    std::vector<SymbolName> sample;
    for (size_t i = 0; i < symbols.size(); i += 1 + (symbols.size() / most_symbols_compared))
        sample.push_back(symbols[i].reference->name);
    return sample;
}

class Sweep {
public:
    Sweep(Examiner& examiner, std::vector<Item> items, const Listener& listener, const std::string& question)
        : examiner_(examiner),
          items_(std::move(items)),
          listener_(listener),
          question_(question),
          patrons_(items_.size()),
          waiting_(items_.size()),
          reports_(items_.size()) {}

    void run() {
        const unsigned jobs = examiner_.settings().jobs;
        for_each_in_parallel(items_.size(), jobs, [&](size_t i) { take(i, [&] { return first_look(i); }); });
        index_patrons();
        for_each_in_parallel(items_.size(), jobs, [&](size_t i) {
            if (const std::optional<Target>& target = waiting_[i]) take(i, [&] { return second_look(i, *target); });
        });
        if (!items_.empty() && foreign_ == items_.size())
            throw Error("all that is there is for another system. Name that system's files with --root");
    }

private:
    void take(size_t i, const std::function<std::optional<TargetReport>()>& look) {
        if (auto report = contain_mishaps(examiner_, items_[i].word, items_[i].from_directory, look))
            hand_over(i, std::move(*report));
    }

    void hand_over(size_t i, TargetReport report) {
        const std::scoped_lock lock(mutex_);
        reports_[i] = std::move(report);
        if (listener_.on_progress) listener_.on_progress(++done_, items_.size());
        for (; next_ < reports_.size(); ++next_) {
            std::optional<TargetReport> ready = std::exchange(reports_[next_], std::nullopt);
            if (!ready) return;
            listener_.on_target(std::move(*ready));
        }
    }

    /// Nothing for a library that must wait for the programs to be known.
    std::optional<TargetReport> first_look(size_t i) {
        Target target = examiner_.resolve(items_[i].word);
        if (auto foreign = items_[i].from_directory ? pass_over_foreign(target) : std::nullopt) return foreign;
        const Loaded loaded = examiner_.load(target);
        const bool is_whole = loaded.process.start == Start::dynamic && loads(loaded.process);
        if (items_.size() > 1 && is_whole) remember_patron(i, loaded);
        const bool may_be_excused = items_.size() > 1 || items_[i].from_directory;
        if (!may_be_excused || is_whole || target.kind != TargetKind::library || !examiner_.settings().host.empty())
            return examiner_.judge(loaded, question_).report;
        waiting_[i] = std::move(target);
        return std::nullopt;
    }

    /// Packages carry files for many systems, and cross compilers have libraries of their own. Those are not broken.
    std::optional<TargetReport> pass_over_foreign(const Target& target) {
        const FileTree& files = *target.launch.files;
        const FilePointer file = examiner_.loader().store().open(files, target.path).or_empty();
        if (!file || !file->elf) return std::nullopt;
        const ElfFile& elf = *file->elf;
        const auto& installed =
            installed_.get([&] { return installed_loaders(files, examiner_.loader().machine().processor); });
        // A program for the other libc was put there to be run. A library for it is mostly one prebuilt choice of many.
        const auto suits = [&](const InstalledLoader& loader) {
            return loader.architecture.suits(elf.architecture()) &&
                   (elf.is_program() || libc_of(elf).value_or(loader.libc) == loader.libc || loader.libc == Libc::musl);
        };
        if (elf.is_for_linux() && (installed.empty() || std::ranges::any_of(installed, suits))) return std::nullopt;
        ++foreign_;
        return TargetReport{
            .target = target.word,
            .path = target.path,
            .kind = target.kind,
            .verdict = Verdict::unknown,
            .remarks = {fmt::format("It is for another system ({}), and there is no loader for that here.",
                                    elf.architecture().name())}};
    }

    void remember_patron(size_t i, const Loaded& loaded) {
        const std::vector<ObjectId>& members = loaded.process.stages.back().members;
        const Object& top = loaded.process[members.at(0)];
        Patron patron{loaded.target.path, loaded.target.launch};
        if (patron.is_program() && has_own_exports(*top.binary)) patron.offering = BinaryPointer(top.file, top.binary);
        for (const ObjectId id : members) {
            patron.loaded.push_back(loaded.process[id].file->status.id);
            if (patron.offering) patron.names.push_back(loaded.process[id].name);
        }
        patrons_[i] = std::move(patron);
    }

    void index_patrons() {
        for (const std::optional<Patron>& slot : patrons_) {
            if (!slot) continue;
            const Patron& patron = *slot;
            if (patron.offering) offering_.push_back(&patron);
            for (const FileId& file : patron.loaded) loaders_of_[file].push_back(&patron);
        }
    }

    /// Those that load the library go first, then programs that have some of what it lacks.
    std::vector<const Patron*> likely_patrons(const Process& alone) const {
        const ObjectId library = alone.stages.empty() ? no_object : alone.last_open().object;
        if (library == no_object) return {};
        const auto unmet = std::ranges::find_if(alone.requests, is_unmet);
        const bool lacks_library = unmet != alone.requests.end();

        std::vector<const Patron*> best;
        if (const auto loaders = loaders_of_.find(alone[library].file->status.id); loaders != loaders_of_.end())
            for (const Patron* patron : loaders->second)
                // A library vouches only for a search path. What lacks symbols must stand on its own, or have a
                // program.
                if (best.size() < most_hosts_tried && (patron->is_program() || lacks_library)) best.push_back(patron);

        const std::vector<SymbolName> lacks = sample_of_lacks(alone);
        std::multimap<size_t, const Patron*, std::greater<>> ranked;
        for (const Patron* patron : offering_) {
            if (!patron->offering->architecture().suits(alone.runtime->architecture)) continue;
            if (const size_t met = patron->offering->count_exported(lacks); met > 0)
                ranked.emplace(met + (lacks_library && contains(patron->names, unmet->name) ? 1 : 0), patron);
        }
        for (const auto& [merit, patron] : ranked)
            if (best.size() < most_hosts_tried) add_once(best, patron);
        return best;
    }

    std::optional<Loaded> with_a_patron(const Target& target, const Loaded& alone) {
        for (const Patron* patron : likely_patrons(alone.process)) {
            Loaded hosted{target, {}, alone.plugin_of};
            hosted.target.launch = patron->launch;
            hosted.target.launch.opens.push_back(target.launch.opens.back());
            hosted.process = examiner_.loader().load(hosted.target.launch);
            if (!loads(hosted.process)) continue;
            hosted.target.remarks.push_back(
                fmt::format("It cannot be opened by itself, so it was judged with {}.", patron->path));
            return hosted;
        }
        return std::nullopt;
    }

    std::optional<Loaded> as_one_of_its_kind(Target target) {
        const HostKind* family = split_family_of(*target.launch.files, target.path);
        if (is_sanitizer(target.path)) {
            prepend_to(std::string(target.launch.preload_variable()), target.path)(target.launch);
            target.remarks.emplace_back(
                "It is a sanitizer's runtime, so it was judged as the first library of a program.");
        } else if (family == nullptr) {
            return std::nullopt;
        }
        Process process = examiner_.loader().load(target.launch);
        return Loaded{std::move(target), std::move(process), family};
    }

    TargetReport second_look(size_t i, const Target& target) {
        const Loaded alone = examiner_.load(target);
        std::optional<Loaded> excused = with_a_patron(target, alone);
        if (!excused && items_[i].from_directory) excused = as_one_of_its_kind(target);
        return examiner_.judge(excused ? *excused : alone, question_).report;
    }

    Examiner& examiner_;
    std::vector<Item> items_;
    const Listener& listener_;
    const std::string& question_;
    // By item, so that the result does not depend on which thread comes first.
    std::vector<std::optional<Patron>> patrons_;
    std::vector<std::optional<Target>> waiting_;
    std::vector<std::optional<TargetReport>> reports_;

    std::vector<const Patron*> offering_;
    std::unordered_map<FileId, std::vector<const Patron*>, FileId::Hash> loaders_of_;
    Lazy<std::vector<InstalledLoader>> installed_;
    std::atomic<size_t> foreign_ = 0;
    std::mutex mutex_;
    size_t done_ = 0;
    size_t next_ = 0;
};

}  // namespace

void sweep(Examiner& examiner, std::vector<Item> items, const Listener& listener, const std::string& question) {
    Sweep(examiner, std::move(items), listener, question).run();
}

}  // namespace libdoctor
