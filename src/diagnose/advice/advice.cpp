#include <utility>

#include "diagnose/advice/rules.h"
#include "diagnose/fixes/build_tools.h"

namespace libdoctor {
namespace {

/// Whoever built a file wants the build mended. Whoever installed it can only pass that on.
void put_in_order(Draft& draft, bool is_installed) {
    for (Proposal& proposal : draft.proposals) {
        if (!is_installed || proposal.fix.kind != FixKind::rebuild) continue;
        proposal.remedy = Remedy::for_packager;
        proposal.fix.summary.insert(0, "For the package's maintainer: ");
    }
    constexpr std::array for_builder{Remedy::cure, Remedy::edit, Remedy::workaround, Remedy::for_packager};
    constexpr std::array for_user{Remedy::cure, Remedy::workaround, Remedy::edit, Remedy::for_packager};
    const auto& order = is_installed ? for_user : for_builder;
    std::ranges::stable_sort(draft.proposals, {},
                             [&](const Proposal& each) { return std::ranges::find(order, each.remedy); });
}

/// Of a conflict, the fix is for whoever linked the two together, and of a policy, for whoever asked about it.
bool is_about_loading(const Finding& finding) {
    return finding.severity == Severity::error && finding.code != Code::policy_violation &&
           finding.code != Code::package_damaged;
}

}  // namespace

bool is_mismatch(const Finding& finding) {
    return finding.code == Code::version_not_found || finding.cause == Cause::host_version ||
           (finding.code == Code::undefined_symbol &&
            contains(std::array{Cause::removed, Cause::signature, Cause::cxx_abi, Cause::name_variant, Cause::version,
                                Cause::shadowed, Cause::not_exported},
                     finding.cause));
}

bool is_absence(const Finding& finding) {
    return finding.code == Code::library_not_found &&
           contains(std::array{Cause::absent, Cause::other_version}, finding.cause);
}

bool may_lack_package(const Finding& finding) {
    return is_absence(finding) ||
           (finding.code == Code::library_not_found && finding.cause == Cause::wrong_architecture);
}

void AdviceCase::lead(std::string headline, std::string message) {
    Finding& finding = draft.finding;
    if (!finding.headline.empty()) return;
    finding.headline = std::move(headline);
    finding.explanation.insert(finding.explanation.begin(), std::exchange(finding.message, std::move(message)) + ".");
}

Fix install_fix(std::string summary, const ManagerCommand& command) {
    Fix fix{FixKind::install, std::move(summary), for_shell(command.line)};
    if (!command.note.empty()) fix.details = {command.note};
    return fix;
}

Fix& AdviceCase::offer(Fix fix) {
    if (offered == 0)
        std::erase_if(draft.proposals, [](const Proposal& each) { return each.fix.kind == FixKind::install; });
    const auto place = draft.proposals.begin() + static_cast<ptrdiff_t>(offered++);
    return draft.proposals.insert(place, {std::move(fix)})->fix;
}

Fix* AdviceCase::offer(std::string summary, const ManagerCommand& command) {
    return command.line.empty() && command.note.empty() ? nullptr : &offer(install_fix(std::move(summary), command));
}

void advise_reader(const Context& context, Drafts& drafts) {
    SharedAdvice shared;
    for (const Draft& draft : drafts)
        if (may_lack_package(draft.finding) && !has_slash(draft.finding.library))
            shared.absent.push_back(draft.finding.library);
    for (Draft& draft : drafts) {
        // What is in an archive is for its author to change.
        const bool is_for_user = is_about_loading(draft.finding) && !context.archive.is_archive();
        AdviceCase advice{context, shared, draft,
                          is_for_user ? context.packages.installed_owner_of(draft.finding.file) : nullptr};
        if (is_for_user) apply_rules(advice_rules, advice);
        if (context.archive.is_archive() && is_about_loading(draft.finding)) apply_rules(archive_rules, advice);
        if (is_for_user && advice.user == nullptr) translate_for_build_tool(context, draft);
        // Whoever has built the target can also change how that is linked.
        const MaybeObject target = context.process.stages.empty() ? no_object : context.target();
        put_in_order(draft, advice.user != nullptr &&
                                (target == no_object ||
                                 context.packages.installed_owner_of(context.process[target.value()].path) != nullptr));
    }
    append(drafts, std::move(shared.notes));
}

}  // namespace libdoctor
