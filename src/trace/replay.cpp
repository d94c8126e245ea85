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

std::vector<SymbolName> unbound_in_last_stage(const Process& process) {
    std::vector<SymbolName> names;
    for (const ObjectId id : process.stages.back().members)
        if (process[id].stage + 1 == process.stages.size())
            for (const OpenSymbol& symbol : open_symbols(process, id)) names.push_back(symbol.reference->name);
    return names;
}

Launch up_to(Launch launch, size_t position) {
    launch.opens.resize(position + 1);
    return launch;
}

void add_unbound_calls(TargetReport& report, Examiner& examiner, Launch launch,
                       const std::vector<SymbolName>& unbound) {
    const auto is_unbound = [&](const SymbolNeed& symbol) { return contains(unbound, SymbolName(symbol.name)); };
    for (Finding& finding : examiner.judge(examiner.load(last_open_of(std::move(launch)))).report.findings) {
        if (!is_unbound_call(finding) || std::ranges::none_of(finding.symbols, is_unbound)) continue;
        report.verdict = Verdict::fails;
        report.findings.push_back(std::move(finding));
    }
    std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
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

std::vector<TargetReport> replay(Examiner& examiner, const Launch& launch, size_t first) {
    std::vector<TargetReport> reports;
    std::vector<std::vector<SymbolName>> unbound;
    std::set<std::string> conflicts;
    const auto look = [&](const Process& process) {
        const size_t position = process.stages.size() - 2;
        if (position < first) return;
        const Launch so_far = up_to(launch, position);
        const Inquiry inquiry{examiner.loader(), examiner.surroundings(), so_far, process};
        TargetReport& report = reports.emplace_back(TargetReport{
            .target = launch.opens[position].library,
            .host = launch.program,
            .objects = list_objects(inquiry),
            .machine = describe_machine(examiner.loader().machine(), launch.environment, examiner.settings().rank)});
        unbound.emplace_back();
        if (inquiry.target() == no_object || std::ranges::any_of(process.requests, is_unmet)) {
            report.verdict = Verdict::unknown;
            report.remarks = {
                "Some files that were loaded are gone or have changed, so what came after them was not judged."};
            return;
        }
        report.path = process[inquiry.target()].path;
        unbound.back() = unbound_in_last_stage(process);
        Drafts drafts = find_conflicts(inquiry);
        std::erase_if(drafts, [&](const Draft& draft) { return !conflicts.insert(draft.finding.message).second; });
        report.findings = examiner.settle(inquiry, std::move(drafts));
    };
    const Process whole = examiner.loader().load(launch, {look});

    size_t diagnosed = 0;
    for (size_t i = 0; i < reports.size(); ++i) {
        std::erase_if(unbound[i], [&](const SymbolName& name) { return is_served_later(launch, whole, name); });
        if (unbound[i].empty()) continue;
        if (++diagnosed <= most_diagnosed) {
            add_unbound_calls(reports[i], examiner, up_to(launch, first + i), unbound[i]);
        } else {
            reports[i].verdict = Verdict::unknown;
            reports[i].remarks = {"More libraries have unbound functions than are shown."};
        }
    }
    return reports;
}

}  // namespace libdoctor
