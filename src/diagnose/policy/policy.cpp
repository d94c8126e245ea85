#include "diagnose/policy/policy.h"

#include <fmt/format.h>

#include "diagnose/policy/rules.h"
#include "diagnose/policy/version_limits.h"
#include "knowledge/policies.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

Policy limits_of(const Settings& settings, const Architecture& architecture) {
    Policy policy =
        find_policy(settings.policy, architecture).value_or(Policy{.name = "--max-version", .other_versions = "*"});
    for (const std::string& limit : settings.max_versions) {
        if (version_family(limit) == "macos")
            policy.minimum_macos = limit.substr(limit.find('_') + 1);
        else
            policy.newest_versions.push_back(limit);
    }
    return policy;
}

}  // namespace

Draft& ShippedFile::violate(Cause cause, std::string_view predicate) {
    return drafts.emplace_back(Finding{.code = Code::policy_violation,
                                       .cause = cause,
                                       .file = object().path,
                                       .message = fmt::format("{} {}", context.name(id), predicate)});
}

bool must_suit(const Architecture& processor, const ArchivePaths& archive, std::string_view path) {
    // A wheel may bring helpers for other processors beside its own code, as a debugger does.
    return matches_any(base_name(path), "*.cpython-* *.abi3.*") ||
           std::ranges::none_of(archive.architectures, [&](const Architecture& each) { return each.suits(processor); });
}

bool is_for_policys_system(const Settings& settings, const ArchivePaths& archive, std::string_view path,
                           const Binary& binary) {
    const std::optional<Policy> policy = find_policy(settings.policy, binary.architecture());
    if (!policy || !policy->libc || !binary.foreign_system().empty()) return false;
    const bool has_its_processor = policy->processors.empty() || policy->processors[0].suits(binary.architecture());
    return has_its_processor ? !binary.libc() || binary.libc() == policy->libc
                             : must_suit(policy->processors[0], archive, path);
}

bool limits_libraries(const Settings& settings) {
    const std::optional<Policy> policy = find_policy(settings.policy, {Cpu::x86_64});
    return policy && !policy->is_distribution;
}

void validate_policy(const Settings& settings) {
    if (!settings.policy.empty() && !find_policy(settings.policy, {Cpu::x86_64}))
        throw Error(fmt::format("{} is not a known policy. To see them all: libdoctor --policy list", settings.policy));
    for (const std::string& limit : settings.max_versions) validate_limit(limit);
}

Drafts policy_violations(const Context& context, const Settings& settings) {
    if ((settings.policy.empty() && settings.max_versions.empty()) || context.target() == no_object) return {};
    const ObjectId target = context.target().value();
    const Policy policy = limits_of(settings, context.process[target].binary->architecture());
    const bool is_whole = limits_libraries(settings);
    Drafts drafts;
    for (const ObjectId id : closure_of(context.process, target)) {
        ShippedFile shipped{context, policy, is_whole, id, drafts};
        if (ships_with_target(context, id) && !context.process[id].binary->is_opaque())
            apply_rules(policy_rules, shipped);
    }
    return drafts;
}

}  // namespace libdoctor
