#include "diagnose/diagnosis.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "diagnose/android/android.h"
#include "diagnose/core/rule.h"
#include "diagnose/files/files.h"
#include "diagnose/gpu/gpu.h"
#include "diagnose/hazards/hazards.h"
#include "diagnose/hosts/refusals.h"
#include "diagnose/search/failed_search.h"
#include "diagnose/search/qt_platform.h"
#include "diagnose/search/shared_causes.h"
#include "diagnose/symbols/symbols.h"
#include "diagnose/windows/windows.h"
#include "knowledge/hosts.h"
#include "knowledge/libraries.h"
#include "knowledge/symbols.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

// Beyond this, errors are reported without a cause. A hostile file could keep the searches going for hours.
constexpr size_t most_explained = 200;

/// Whether a host or a system library that cannot be seen may have what a flat lookup missed.
bool may_be_met_unseen(const Context& context, ObjectId id, const Reference& reference) {
    // Every process of an assumed system has a libc, whether or not this file asks for it.
    if (context.launch.assumes_system && context.process[id].binary->library_of(reference).empty()) return true;
    if (!context.platform().has_two_level_namespace ||
        context.process[id].binary->lookup_of(reference) != Lookup::everywhere)
        return false;
    if (context.launch.program.empty()) return true;
    // The linker has seen the system libraries that the image links to itself.
    const std::vector<ObjectId> own = direct_dependencies(context.process, id);
    return std::ranges::any_of(context.process.stages.back().scope, [&](ObjectId other) {
        return context.process[other].binary->is_opaque() && !contains(own, other);
    });
}

std::string first_word_of(const SymbolNeed& symbol) { return symbol.name.substr(0, symbol.name.find('_', 2)); }

std::set<std::string> prefixes_of_unfound(const Drafts& drafts) {
    std::set<std::string> prefixes;
    for (const Draft& draft : drafts)
        if (draft.finding.cause != Cause::missing_link)
            for (const SymbolNeed& symbol : draft.finding.symbols) prefixes.insert(first_word_of(symbol));
    return prefixes;
}

/// A library that has hash_destroy, and not the hash_create that goes with it, has that name by chance.
bool is_forgotten_link(const Finding& finding, const std::set<std::string>& unfound, const HostKind& host) {
    const auto is_lent = [&](const RelatedFile& file) {
        return matches_any(base_name(file.path), host.global_libraries);
    };
    return finding.cause == Cause::missing_link && std::ranges::none_of(finding.related, is_lent) &&
           std::ranges::any_of(finding.symbols,
                               [&](const SymbolNeed& symbol) { return !unfound.contains(first_word_of(symbol)); });
}

/// The linker had a library for it, or its name shows which library that is.
bool is_beyond_any_host(const OpenSymbol& symbol) {
    const KnownSymbol* known = known_symbol(symbol.name());
    return symbol.reference->seen_at_link_time || (known != nullptr && known->is_never_from_host);
}

bool lacks_everyday_library(const Finding& finding) {
    return finding.cause == Cause::missing_link && is_everyday_library(base_name(finding.related[0].path));
}

/// Collects the drafts for one process, and remembers which of them can account for open symbols.
class Collector {
public:
    explicit Collector(const Context& context) : context_(context), process_(context.process) {}

    Diagnosis run() {
        if (process_.start == Start::no_interpreter) result_.drafts.push_back(missing_interpreter(context_));

        if (std::optional<Draft> stub = stub_interpreter(context_)) result_.drafts.push_back(std::move(*stub));
        add_failed_searches();
        add_refusals_after_loading();
        add_missing_versions();
        for (ObjectId id = 0; id < process_.objects.size(); ++id) add_open_symbols(id);
        if (process_.start == Start::dynamic && context_.target() != no_object) {
            result_.opened_by_name = libraries_opened_by_name(context_);
            append(result_.drafts, missing_for_qt_platform(context_));
            if (!fails()) append(result_.drafts, hosts_refusals(context_));
            if (!fails()) append(result_.drafts, missing_parts(context_, result_.opened_by_name));
            if (!fails()) append(result_.drafts, find_gpu_faults(context_));
            append(result_.drafts, find_hazards(context_, fails() ? Hazards::without_bindings : Hazards::all));
            fold_into_conflict();
        }
        mark_shared_causes(context_, result_.drafts);
        sort_by_severity(result_.drafts);
        return std::move(result_);
    }

private:
    bool fails() const {
        return result_.has_error() ||
               (context_.diagnosed_elsewhere != nullptr && !context_.diagnosed_elsewhere->empty());
    }

    bool is_diagnosed_elsewhere(ObjectId id) const {
        return context_.diagnosed_elsewhere != nullptr &&
               context_.diagnosed_elsewhere->contains(process_[id].file->status.id);
    }

    bool may_explain() const { return result_.drafts.size() < most_explained; }

    Draft unexplained(Code code, ObjectId id, const std::string& what) const {
        return {{.code = code,
                 .cause = Cause::unknown,
                 .file = process_[id].path,
                 .message = fmt::format("{} needs {}, which is missing", context_.name(id), what),
                 .explanation = {
                     fmt::format("Only the first {} errors of a target are examined for a cause.", most_explained)}}};
    }

    size_t add(Draft draft) {
        result_.drafts.push_back(std::move(draft));
        return result_.drafts.size() - 1;
    }

    bool lacks_its_libc(ObjectId id) const {
        return std::ranges::any_of(process_[id].needs, [&](RequestId need) {
            const Request& request = process_.requests[need];
            return request.object == no_object && matches_any(request.name, "libc.so libc.musl-* ld-musl-* ld-linux*");
        });
    }

    size_t blame_libc(ObjectId id) {
        if (!of_other_libc_.contains(id)) of_other_libc_[id] = add(other_libc(context_, id));
        return of_other_libc_[id];
    }

    Draft explain_failure(RequestId id) const {
        const auto refusal = std::ranges::find(process_.refusals, id, &Refusal::request);
        const Request& request = process_.requests[id];
        if (refusal != process_.refusals.end()) return refused_file(context_, *refusal);
        if (may_explain() || request.purpose != Purpose::needed) return missing_library(context_, request);
        Draft draft = unexplained(Code::library_not_found, request.requester, request.name);
        draft.finding.library = request.name;
        return draft;
    }

    void add_failed_searches() {
        for (RequestId id = 0; id < process_.requests.size(); ++id) {
            const Request& request = process_.requests[id];
            if (request.object != no_object) continue;
            if (request.purpose == Purpose::preload) add_ignored_preload(id);
            if (request.is_optional() || of_missing_name_.contains(request.name)) continue;
            if (context_.is_provided(request.name)) {
                add_once(result_.provided, request.name);
                continue;
            }
            const bool needs_programs_place =
                !context_.platform().program_token.empty() &&
                std::ranges::count(request.attempts, Outcome::ignored_for_token, &Attempt::outcome) > 0;
            if (needs_programs_place ||
                (context_.lacks_host() && matches_any(request.name, context_.plugin_of->libraries))) {
                ++result_.left_to_host;
                host_libraries_.push_back(request.name);
                continue;
            }

            // A file for another libc also lacks that libc's builds of other libraries.
            const size_t draft = lacks_its_libc(request.requester) && is_for_other_libc(context_, request.requester)
                                     ? blame_libc(request.requester)
                                     : add(explain_failure(id));
            of_missing_name_[request.name] = draft;
            if (!first_missing_) first_missing_ = draft;
        }
    }

    void add_ignored_preload(RequestId id) {
        Draft draft = explain_failure(id);
        draft.finding.severity = Severity::warning;
        draft.explain(
            fmt::format("{} is to be preloaded. The loader continues without it.", process_.requests[id].name));
        draft.advise(FixKind::command,
                     fmt::format("Or remove it from {} or /etc/ld.so.preload", context_.platform().preload_variable));
        add(std::move(draft));
    }

    void add_refusals_after_loading() {
        std::set<std::pair<std::string_view, Flaw>> seen;
        for (const Refusal& refusal : process_.refusals)
            if (refusal.request == no_request && seen.emplace(refusal.path, refusal.flaw).second)
                add(refused_file(context_, refusal));
    }

    // A library that is too old is one cause, however many files ask too much of it.
    void add_missing_versions() {
        std::map<std::pair<ObjectId, bool>, std::vector<VersionMiss>> by_library;
        for (const VersionMiss& miss : process_.version_misses)
            if (!is_diagnosed_elsewhere(miss.requester)) by_library[{miss.library, miss.fatal}].push_back(miss);
        for (const auto& [key, misses] : by_library) {
            const size_t draft = add(missing_versions(context_, misses));
            for (const VersionMiss& miss : misses)
                if (miss.fatal) of_missing_version_[{miss.requester, miss.version}] = draft;
        }
    }

    /// The draft that accounts for an open symbol, if there is one.
    std::optional<size_t> root_cause_of(ObjectId id, const Reference& reference) const {
        const Binary& binary = *process_[id].binary;
        if (const auto found = of_missing_version_.find({id, binary.version_of(reference)});
            found != of_missing_version_.end())
            return found->second;
        if (const auto found = of_other_libc_.find(id); found != of_other_libc_.end()) return found->second;

        const std::string_view recorded = binary.library_of(reference);
        for (const RequestId need : process_[id].needs) {
            const Request& request = process_.requests[need];
            const auto found = of_missing_name_.find(request.name);
            if (found != of_missing_name_.end() && (recorded.empty() || recorded == request.name)) return found->second;
        }
        // The recorded library may have re-exported the one that is missing.
        return recorded.empty() || context_.platform().has_two_level_namespace ? first_missing_ : std::nullopt;
    }

    bool needs_provided(ObjectId id) const {
        return std::ranges::any_of(closure_of(process_, id), [&](ObjectId member) {
            return std::ranges::any_of(process_[member].binary->needed_names(),
                                       [&](std::string_view name) { return contains(result_.provided, name); });
        });
    }

    bool is_left_to_host(ObjectId id, const Reference& reference) const {
        const Binary& binary = *process_[id].binary;
        if (context_.left_to_host != nullptr && process_[id].stage > 0 &&
            context_.left_to_host->symbols.contains(reference.name.text()))
            return true;
        if (!context_.launch.program.empty()) return false;
        if (binary.lookup_of(reference) == Lookup::in_program) return true;
        return contains(host_libraries_, binary.library_of(reference)) ||
               (context_.lacks_host() && matches_any(reference.name.text(), context_.plugin_of->api));
    }

    void add_open_symbols(ObjectId id) {
        if (is_diagnosed_elsewhere(id)) return;
        OpenSymbols open = open_symbols(process_, id);
        std::ranges::stable_sort(open, {}, &OpenSymbol::name);
        if (open.empty()) return;
        const Binary& binary = *process_[id].binary;
        result_.left_to_host +=
            take(open, [&](const OpenSymbol& symbol) { return is_left_to_host(id, *symbol.reference); }).size();

        const auto is_from_libc = [&](const OpenSymbol& symbol) {
            return binary.version_of(*symbol.reference).starts_with("GLIBC_");
        };
        if (is_for_other_libc(context_, id) && std::ranges::any_of(open, is_from_libc)) blame_libc(id);

        take(open, [&](const OpenSymbol& symbol) {
            const auto cause = root_cause_of(id, *symbol.reference);
            if (cause) append(result_.drafts[*cause].finding.symbols, describe_symbols(binary, {symbol}));
            return cause.has_value();
        });
        take(open, [&](const OpenSymbol& symbol) {
            const std::string_view recorded = binary.library_of(*symbol.reference);
            return recorded.empty() ? !result_.provided.empty() && needs_provided(id)
                                    : contains(result_.provided, recorded);
        });
        if (open.empty()) return;
        if (!may_explain()) {
            Draft draft = unexplained(Code::undefined_symbol, id, mention(open[0].name(), open.size()));
            draft.finding.symbols = describe_symbols(binary, open);
            add(std::move(draft));
            return;
        }
        const bool may_be_unseen =
            std::ranges::all_of(open, [&](auto& symbol) { return may_be_met_unseen(context_, id, *symbol.reference); });
        const bool may_be_of_host = context_.left_to_host != nullptr && context_.left_to_host->has_the_rest &&
                                    process_[id].stage > 0 && std::ranges::none_of(open, is_beyond_any_host);
        Drafts drafts = undefined_symbols(context_, id, std::move(open));
        const std::set<std::string> unfound = prefixes_of_unfound(drafts);
        for (Draft& draft : drafts) {
            if ((context_.lacks_host() && context_.plugin_of->has_irregular_api &&
                 !is_forgotten_link(draft.finding, unfound, *context_.plugin_of)) ||
                (may_be_of_host && !lacks_everyday_library(draft.finding)))
                result_.left_to_host += draft.finding.symbols.size();
            else if (may_be_unseen && draft.finding.cause == Cause::unknown)
                for (const SymbolNeed& symbol : draft.finding.symbols) result_.unseen.push_back(symbol.name);
            else
                add(std::move(draft));
        }
    }

    /// Layers from two releases lack each other's symbols. Whoever else happens to have those, that is the one cause.
    void fold_into_conflict() {
        const auto conflict = std::ranges::find(result_.drafts, Code::runtime_conflict,
                                                [](const Draft& draft) { return draft.finding.code; });
        if (conflict == result_.drafts.end()) return;
        Draft folded = *conflict;
        folded.finding = {
            .code = Code::undefined_symbol, .cause = Cause::removed, .related = conflict->finding.related};
        std::erase_if(result_.drafts, [&](const Draft& draft) {
            const Finding& finding = draft.finding;
            if (finding.code != Code::undefined_symbol ||
                std::ranges::count(folded.finding.related, finding.file, &RelatedFile::path) == 0)
                return false;
            if (folded.finding.file.empty()) folded.finding.file = finding.file;
            append(folded.finding.symbols, finding.symbols);
            return true;
        });
        folded.finding.message =
            fmt::format("{} lacks symbols, because the layers that are loaded with it do not belong together",
                        base_name(folded.finding.file));
        if (!folded.finding.symbols.empty()) add(std::move(folded));
    }

    const Context& context_;
    const Process& process_;
    Diagnosis result_;
    std::vector<std::string_view> host_libraries_;  ///< Missing, and excused.

    // The values are positions among the drafts.
    std::map<std::string_view, size_t> of_missing_name_;
    std::map<std::pair<ObjectId, std::string_view>, size_t> of_missing_version_;
    std::map<ObjectId, size_t> of_other_libc_;
    std::optional<size_t> first_missing_;
};

}  // namespace

Diagnosis diagnose(const Context& context) {
    if (on_windows.has(context.platform())) return diagnose_for_windows(context);
    return on_android.has(context.platform()) ? diagnose_for_android(context) : Collector(context).run();
}

}  // namespace libdoctor
