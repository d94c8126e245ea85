#include "trace/replay.h"

#include <set>

#include "diagnose/faults.h"
#include "diagnose/hazards.h"
#include "diagnose/listing.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t most_diagnosed = 100;

/// A call is looked up when it is made, so a library that is opened later with RTLD_GLOBAL can serve it.
bool is_served_later(const Launch& launch, const Process& process, const SymbolName& name) {
    for (size_t i = 0; i < launch.opens.size(); ++i)
        if (launch.opens[i].global && std::ranges::any_of(process.stages[i + 1].members, [&](ObjectId id) {
                return process[id].binary->has_export(name);
            }))
            return true;
    return false;
}

struct Troubles {
    bool has_new_conflict = false;
    std::vector<SymbolName> unbound;
};

std::vector<SymbolName> unbound_in_last_stage(const Process& process) {
    std::vector<SymbolName> names;
    for (const ObjectId id : process.stages.back().members)
        if (process[id].stage + 1 == process.stages.size())
            for (const OpenSymbol& symbol : open_symbols(process, id)) names.push_back(symbol.reference->name);
    return names;
}

void add_findings(TargetReport& report, Examiner& examiner, Launch launch, const Troubles& troubles) {
    const auto is_unbound = [&](const SymbolNeed& symbol) {
        return contains(troubles.unbound, SymbolName(symbol.name));
    };
    for (Finding& finding : examiner.judge(examiner.load(last_open_of(std::move(launch)))).report.findings) {
        if (is_unbound_call(finding) && std::ranges::any_of(finding.symbols, is_unbound))
            report.verdict = Verdict::fails;
        else if (!is_conflict(finding))
            continue;
        report.findings.push_back(std::move(finding));
    }
}

}  // namespace

Target last_open_of(Launch launch) {
    const std::string name = launch.opens.back().library;
    return {.word = name, .path = is_absolute(name) ? name : "", .launch = std::move(launch)};
}

bool is_unbound_call(const Finding& finding) {
    return finding.code == Code::undefined_symbol && !finding.symbols.empty() &&
           std::ranges::all_of(finding.symbols,
                               [](const SymbolNeed& symbol) { return symbol.when == When::first_call; });
}

// One load shows where there is trouble. Only those opens are then loaded again, for causes and fixes.
std::vector<TargetReport> replay(Examiner& examiner, const Launch& launch, size_t first) {
    std::vector<TargetReport> reports;
    std::vector<Troubles> troubles;
    std::set<std::string> conflicts;
    const Process whole = examiner.loader().load(launch, [&](const Process& process) {
        const size_t position = process.stages.size() - 2;
        if (position < first) return;
        const Inquiry inquiry{examiner.loader(), examiner.surroundings(), launch, process};
        TargetReport& report = reports.emplace_back(TargetReport{
            .target = launch.opens[position].library,
            .host = launch.program,
            .objects = list_objects(inquiry),
            .machine = describe_machine(examiner.loader().machine(), launch.environment, examiner.settings().rank)});
        Troubles& found = troubles.emplace_back();
        if (inquiry.target() == no_object || std::ranges::any_of(process.requests, is_unmet)) {
            report.verdict = Verdict::unknown;
            report.remarks = {
                "Some files that were loaded are gone or have changed, so what came after them was not judged."};
            return;
        }
        report.path = process[inquiry.target()].path;
        found.unbound = unbound_in_last_stage(process);
        for (const Draft& draft : find_conflicts(inquiry))
            found.has_new_conflict |= conflicts.insert(draft.finding.message).second;
    });

    size_t diagnosed = 0;
    for (size_t i = 0; i < reports.size(); ++i) {
        std::erase_if(troubles[i].unbound,
                      [&](const SymbolName& name) { return is_served_later(launch, whole, name); });
        if (!troubles[i].has_new_conflict && troubles[i].unbound.empty()) continue;
        if (++diagnosed > most_diagnosed) {
            reports[i].verdict = Verdict::unknown;
            reports[i].remarks = {"More libraries are in trouble than are shown."};
            continue;
        }
        Launch so_far = launch;
        so_far.opens.resize(first + i + 1);
        add_findings(reports[i], examiner, std::move(so_far), troubles[i]);
    }
    return reports;
}

}  // namespace libdoctor
