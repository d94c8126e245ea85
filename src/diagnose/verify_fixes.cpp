#include "diagnose/verify_fixes.h"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/core/unresolved.h"
#include "diagnose/diagnosis.h"
#include "diagnose/fixes/unsafe_fixes.h"
#include "findings/identity.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr unsigned most_loads = 40;
constexpr unsigned most_rounds = 6;  // A fix can uncover the next fault: a found library has needs of its own.

FindingId symptom_of(const Draft& draft) { return identity_of(draft.finding).symptom(); }

/// No command can use a path inside an archive.
bool can_be_pasted(const Fix& fix, const Proposal& proposal, const Context& context) {
    const auto is_inside = [&](std::string_view path) { return context.archive.holds(path); };
    return !is_inside(proposal.path) && std::ranges::none_of(fix.env, [&](const auto& variable) {
        return std::ranges::any_of(context.platform().entries_of(variable.second), is_inside);
    });
}

const Proposal* first_environment_fix(const Draft& draft) {
    for (const Proposal& proposal : draft.proposals)
        if (proposal.fix.kind == FixKind::environment && proposal.change) return &proposal;
    return nullptr;
}

class Verifier {
public:
    Verifier(const Context& context, const Drafts& drafts) : context_(context) {
        for (const Draft& draft : drafts) known_.insert(symptom_of(draft));
    }

    Finding verify(Draft draft) {
        std::vector<Fix>& fixes = draft.finding.fixes;
        std::optional<size_t> environment_fix;
        std::erase_if(draft.proposals, [&](const Proposal& proposal) { return !is_harmless(context_, proposal); });
        for (const Proposal& proposal : draft.proposals) {
            const bool is_environment = proposal.fix.kind == FixKind::environment && proposal.change;
            if (is_environment && environment_fix &&
                (fixes[*environment_fix].verified || fixes[*environment_fix].env.empty()))
                continue;
            const std::optional<Fix> fix = proposal.change ? attempt(draft, proposal) : proposal.fix;
            if (!fix || !can_be_pasted(*fix, proposal, context_)) continue;
            if (is_environment && environment_fix) {
                if (fix->verified) fixes[*environment_fix] = *fix;
                continue;
            }
            if (is_environment) environment_fix = fixes.size();
            fixes.push_back(*fix);
        }
        // Where a script sets the variable, its line is the cure.
        if (environment_fix && fixes[*environment_fix].kind != FixKind::environment && draft.finding.headline.empty())
            std::rotate(fixes.begin(), fixes.begin() + static_cast<ptrdiff_t>(*environment_fix),
                        fixes.begin() + static_cast<ptrdiff_t>(*environment_fix) + 1);
        return std::move(draft.finding);
    }

private:
    /// The errors that are left under a launch. Nothing if it loads.
    std::optional<Drafts> faults_under(const Launch& launch) {
        ++loads_;
        const Process process = context_.loader.load(launch);
        if (!loads(process)) return drafts_under(launch, process, Severity::error);
        // The fault may lie beyond the loader, as with a library that is opened by name.
        Drafts left = loads(context_.process) ? drafts_under(launch, process, Severity::error) : Drafts();
        return left.empty() ? std::nullopt : std::optional(std::move(left));
    }

    Drafts drafts_under(const Launch& launch, const Process& process, Severity least) const {
        Context trial = context_.under(launch, process);
        trial.is_trial = true;
        Drafts drafts = diagnose(trial).drafts;
        std::erase_if(drafts, [&](const Draft& draft) { return draft.finding.severity < least; });
        return drafts;
    }

    /// A warning's fix must end it, and bring no new one.
    bool ends_warning(const Launch& launch, const FindingId& warning) {
        if (++loads_ > most_loads) return false;
        return std::ranges::all_of(drafts_under(launch, context_.loader.load(launch), Severity::warning),
                                   [&](const Draft& left) {
                                       return left.finding.severity == Severity::warning &&
                                              symptom_of(left) != warning && known_.contains(symptom_of(left));
                                   });
    }

    std::optional<Fix> attempt(const Draft& draft, const Proposal& proposal) {
        Fix fix = proposal.fix;
        Launch launch = context_.launch;
        proposal.change(launch);
        const FindingId fault = symptom_of(draft);
        const auto joint = joint_fixes_.find(fault);
        if (draft.finding.severity != Severity::error) {
            if (!ends_warning(launch, fault)) return std::nullopt;
            fix.verified = true;
        } else if (joint != joint_fixes_.end() && &proposal == first_environment_fix(draft)) {
            adopt(fix, launch, joint->second);
        } else if (loads_ < most_loads) {
            const std::optional<Drafts> left = faults_under(launch);
            const auto is_same = [&](const Draft& other) { return symptom_of(other) == fault; };
            const auto loses_library = [&](const Draft& other) {
                return other.finding.code == Code::library_not_found &&
                       std::ranges::count(context_.process.objects, other.finding.library, &Object::name) > 0;
            };
            if (left && (std::ranges::any_of(*left, is_same) || std::ranges::any_of(*left, loses_library)))
                return std::nullopt;
            fix.verified = !left;
            if (left && fix.kind == FixKind::environment) fix_the_rest(fix, launch, *left);
        }
        spell_out_environment(context_, proposal, *launch.environment, fix);
        return fix;
    }

    /// Adds the other errors' environment fixes, so that the user gets one setting that works.
    void fix_the_rest(Fix& fix, Launch& launch, Drafts left) {
        Launch wider = launch;
        std::vector<FindingId> ended;
        for (unsigned round = 0; round < most_rounds && !left.empty(); ++round) {
            const Environment before = *wider.environment;
            for (const Draft& draft : left) {
                const Proposal* proposal = first_environment_fix(draft);
                if (proposal == nullptr || !is_harmless(context_, *proposal)) return;
                proposal->change(wider);
                ended.push_back(symptom_of(draft));
            }
            if (*wider.environment == before) return;
            std::optional<Drafts> still_left = faults_under(wider);
            if (!still_left) {
                for (const FindingId& fault : ended) joint_fixes_[fault] = *wider.environment;
                return adopt(fix, launch, *wider.environment);
            }
            left = std::move(*still_left);
        }
    }

    static void adopt(Fix& fix, Launch& launch, const Environment& working) {
        if (working != *launch.environment) fix.details.emplace_back("This also fixes the other errors.");
        launch.environment = working;
        fix.verified = true;
    }

    const Context& context_;
    std::set<FindingId> known_;
    unsigned loads_ = 0;
    std::map<FindingId, Environment> joint_fixes_;
};

}  // namespace

std::vector<Finding> verify_fixes(const Context& context, Drafts drafts) {
    Verifier verifier(context, drafts);
    std::vector<Finding> findings;
    findings.reserve(drafts.size());
    for (Draft& draft : drafts) findings.push_back(verifier.verify(std::move(draft)));
    return findings;
}

}  // namespace libdoctor
