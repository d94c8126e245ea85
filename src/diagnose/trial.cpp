#include "diagnose/trial.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "diagnose/diagnosis.h"
#include "diagnose/faults.h"
#include "support/escape.h"

namespace libdoctor {
namespace {

constexpr unsigned most_loads = 40;
constexpr unsigned most_rounds = 6;  // A cure can uncover the next fault: a found library has needs of its own.

using Identity = std::tuple<Code, std::string, std::string>;

/// What makes two findings the same fault. A change may alter the cause that is seen for it.
Identity identity_of(const Finding& finding) {
    const bool by_symbol = finding.library.empty() && !finding.symbols.empty();
    return {finding.code, finding.file, by_symbol ? finding.symbols[0].name : finding.library};
}

const Proposal* first_environment_fix(const Draft& draft) {
    for (const Proposal& proposal : draft.proposals)
        if (proposal.fix.kind == FixKind::environment && proposal.change) return &proposal;
    return nullptr;
}

void spell_out(Fix& fix, const Environment& before, const Environment& after) {
    for (const auto& [variable, value] : after) {
        if (value == value_of(before, variable)) continue;
        fix.env[variable] = value;
        if (!fix.command.empty()) fix.command += "; ";
        fix.command += value.empty() ? "unset " + variable : fmt::format("export {}={}", variable, shell_word(value));
    }
}

class Trials {
public:
    Trials(const Inquiry& inquiry, const Drafts& drafts) : inquiry_(inquiry) {
        for (const Draft& draft : drafts) known_.insert(identity_of(draft.finding));
    }

    Finding settle(Draft draft) {
        std::vector<Fix>& fixes = draft.finding.fixes;
        std::optional<size_t> environment_fix;
        for (const Proposal& proposal : draft.proposals) {
            const bool is_environment = proposal.fix.kind == FixKind::environment;
            if (is_environment && environment_fix && fixes[*environment_fix].verified) continue;
            const std::optional<Fix> fix = proposal.change ? attempt(draft, proposal) : proposal.fix;
            if (!fix) continue;
            if (is_environment && environment_fix) {
                if (fix->verified) fixes[*environment_fix] = *fix;
                continue;
            }
            if (is_environment) environment_fix = fixes.size();
            fixes.push_back(*fix);
        }
        return std::move(draft.finding);
    }

private:
    /// The errors that are left under a launch. Nothing if it loads.
    std::optional<Drafts> faults_under(const Launch& launch) {
        ++loads_;
        const Process process = inquiry_.loader.load(launch);
        if (loads(process)) return std::nullopt;
        return drafts_under(launch, process, Severity::error);
    }

    Drafts drafts_under(const Launch& launch, const Process& process, Severity least) const {
        Drafts drafts =
            diagnose({inquiry_.loader, inquiry_.surroundings, launch, process, inquiry_.plugin_of, true}).drafts;
        std::erase_if(drafts, [&](const Draft& draft) { return draft.finding.severity < least; });
        return drafts;
    }

    /// A warning's cure must end it, and bring no new one.
    bool cures_warning(const Launch& launch, const Identity& warning) {
        if (++loads_ > most_loads) return false;
        return std::ranges::all_of(
            drafts_under(launch, inquiry_.loader.load(launch), Severity::warning), [&](const Draft& left) {
                return left.finding.severity == Severity::warning && identity_of(left.finding) != warning &&
                       known_.contains(identity_of(left.finding));
            });
    }

    std::optional<Fix> attempt(const Draft& draft, const Proposal& proposal) {
        Fix fix = proposal.fix;
        Launch launch = inquiry_.launch;
        proposal.change(launch);
        const Identity fault = identity_of(draft.finding);
        const auto joint = joint_cures_.find(fault);
        if (draft.finding.severity != Severity::error) {
            if (!cures_warning(launch, fault)) return std::nullopt;
            fix.verified = true;
        } else if (joint != joint_cures_.end() && &proposal == first_environment_fix(draft)) {
            adopt(fix, launch, joint->second);
        } else if (loads_ < most_loads) {
            const std::optional<Drafts> left = faults_under(launch);
            const auto is_same = [&](const Draft& other) { return identity_of(other.finding) == fault; };
            if (left && std::ranges::any_of(*left, is_same)) return std::nullopt;
            fix.verified = !left;
            if (left && fix.kind == FixKind::environment) cure_the_rest(fix, launch, *left);
        }
        spell_out(fix, inquiry_.launch.environment, launch.environment);
        return fix;
    }

    /// Adds the other errors' environment fixes, so that the user gets one setting that works.
    void cure_the_rest(Fix& fix, Launch& launch, Drafts left) {
        Launch wider = launch;
        std::vector<Identity> cured;
        for (unsigned round = 0; round < most_rounds && !left.empty(); ++round) {
            const Environment before = wider.environment;
            for (const Draft& draft : left) {
                const Proposal* proposal = first_environment_fix(draft);
                if (proposal == nullptr) return;
                proposal->change(wider);
                cured.push_back(identity_of(draft.finding));
            }
            if (wider.environment == before) return;
            std::optional<Drafts> still_left = faults_under(wider);
            if (!still_left) {
                for (const Identity& fault : cured) joint_cures_[fault] = wider.environment;
                return adopt(fix, launch, wider.environment);
            }
            left = std::move(*still_left);
        }
    }

    static void adopt(Fix& fix, Launch& launch, const Environment& cure) {
        if (cure != launch.environment) fix.details.emplace_back("This also covers the other things that are missing.");
        launch.environment = cure;
        fix.verified = true;
    }

    const Inquiry& inquiry_;
    std::set<Identity> known_;
    unsigned loads_ = 0;
    std::map<Identity, Environment> joint_cures_;
};

}  // namespace

std::vector<Finding> try_fixes(const Inquiry& inquiry, Drafts drafts) {
    Trials trials(inquiry, drafts);
    std::vector<Finding> findings;
    findings.reserve(drafts.size());
    for (Draft& draft : drafts) findings.push_back(trials.settle(std::move(draft)));
    return findings;
}

}  // namespace libdoctor
