#include "diagnose/policy.h"

#include <fmt/format.h>

#include "diagnose/faults.h"
#include "knowledge/policies.h"
#include "libdoctor/check.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::string_view number_of(std::string_view version) { return version.substr(version.find('_') + 1); }
std::string_view family_of(std::string_view version) { return version.substr(0, version.find('_') + 1); }

Policy limits_of(const Settings& settings, Cpu cpu) {
    Policy policy = find_policy(settings.policy, cpu).value_or(Policy{.name = "--max-version", .other_versions = "*"});
    for (const std::string& limit : settings.max_versions) {
        if (lowercase(family_of(limit)) == "macos_")
            policy.minimum_macos = number_of(limit);
        else
            policy.newest_versions.push_back(limit);
    }
    return policy;
}

bool allows(const Policy& policy, std::string_view version) {
    return std::ranges::all_of(policy.newest_versions, [&](std::string_view newest) {
        const std::string_view family = newest.substr(0, newest.find_first_of("0123456789"));
        if (!version.starts_with(family)) return true;
        if (version.size() == family.size() || !is_digit(version[family.size()]))
            return matches_any(version, policy.other_versions);
        return newest != family && !version_less(newest, version);
    });
}

class PolicyCheck {
public:
    PolicyCheck(const Inquiry& inquiry, const Settings& settings)
        : inquiry_(inquiry),
          process_(inquiry.process),
          policy_(limits_of(settings, process_[inquiry.target()].binary->architecture().cpu)),
          has_policy_(!settings.policy.empty()) {}

    Drafts run() {
        for (const ObjectId id : closure_of(process_, inquiry_.target())) {
            if (!ships_with_target(id)) continue;
            if (inquiry_.launch.is_macos())
                check_minimum_os(id);
            else
                check_versions(id);
            if (has_policy_) check_libraries(id);
            if (has_policy_) check_paths(id);
        }
        return std::move(drafts_);
    }

private:
    /// What is found relative to a shipped file moves with it.
    bool ships_with_target(ObjectId id) const {
        if (id == inquiry_.target()) return true;
        if (id == no_object || process_[id].request == no_request) return false;
        const Request& request = process_.requests[process_[id].request];
        const bool is_relative =
            !request.attempts.empty() &&
            matches_any(has_slash(request.name) && !request.name.starts_with("@rpath") ? request.name
                                                                                       : request.attempts.back().entry,
                        "$ORIGIN* ${ORIGIN}* @*");
        return is_relative && (process_[id].stage > 0 || inquiry_.launch.opens.empty());
    }

    Draft& violate(Cause cause, ObjectId id, std::string_view predicate) {
        return drafts_.emplace_back(Finding{.code = Code::policy_violation,
                                            .cause = cause,
                                            .file = process_[id].path,
                                            .message = fmt::format("{} {}", inquiry_.name(id), predicate)});
    }

    bool is_from_system(ObjectId id, std::string_view needed) const {
        return std::ranges::none_of(process_[id].needs, [&](RequestId need) {
            return process_.requests[need].name == needed && ships_with_target(process_.requests[need].object);
        });
    }

    void check_versions(ObjectId id) {
        const ElfFile& file = process_[id].elf();
        std::vector<std::string> versions;
        std::string library;
        for (const ElfVersion& version : file.versions().needed()) {
            if (allows(policy_, version.name) || !is_from_system(id, version.file)) continue;
            add_once(versions, version.name);
            if (library.empty()) library = version.file;
        }
        std::vector<SymbolNeed> symbols;
        for (const Reference& reference : file.references()) {
            const bool is_banned = !reference.weak && !reference.defined_here &&
                                   matches_any(reference.name.text(), policy_.banned_symbols);
            if ((is_banned || contains(versions, file.version_of(reference))) &&
                (symbols.empty() || symbols.back().name != reference.name.text()))
                symbols.push_back(describe_symbol(file, reference.name.text(), file.version_of(reference)));
        }
        if (versions.empty() && symbols.empty()) return;
        std::ranges::sort(versions, [](auto& left, auto& right) { return version_less(right, left); });
        Draft& draft = violate(
            Cause::symbol_version, id,
            fmt::format("needs {}, which {} does not allow",
                        versions.empty() ? counted(symbols.size(), "symbol") : listed(versions, 6), policy_.name));
        draft.finding.library = library;
        draft.finding.symbols = std::move(symbols);
        draft.advise(FixKind::rebuild,
                     "Build it on the oldest system that it is to run on, such as a manylinux image, or do without "
                     "these symbols");
    }

    void check_minimum_os(ObjectId id) {
        const std::string minimum = apple_version_text(process_[id].macho().layout().minimum_os);
        const std::string limit =
            has_part(policy_.minimum_macos, ".") ? policy_.minimum_macos : policy_.minimum_macos + ".0";
        if (policy_.minimum_macos.empty() || !version_less(limit, minimum)) return;
        violate(Cause::minimum_os, id,
                fmt::format("was built for macOS {}, and {} allows {}", minimum, policy_.name, limit))
            .propose({.summary = "Build it again with this, or with MACOSX_DEPLOYMENT_TARGET",
                      .flags = "-mmacosx-version-min=" + limit});
    }

    void check_libraries(ObjectId id) {
        for (const RequestId need : process_[id].needs) {
            const Request& request = process_.requests[need];
            // One that is missing has a finding already.
            if (request.object == no_object || ships_with_target(request.object) ||
                matches_any(request.name, policy_.libraries) || inquiry_.is_provided(request.name))
                continue;
            Draft& draft = violate(
                Cause::external_library, id,
                fmt::format("needs {}, which it does not ship and {} does not promise", request.name, policy_.name));
            draft.finding.library = request.name;
            draft.relate(process_[request.object].path, Role::provider);
            for (size_t i = 0; i < process_[id].bindings.size(); ++i)
                if (process_[id].bindings[i].provider == request.object)
                    draft.finding.symbols.push_back(
                        describe_symbol(*process_[id].binary, process_[id].binary->references()[i].name.text(), ""));
            draft.advise(FixKind::rebuild,
                         "Ship a copy with it (for a wheel: auditwheel repair, or delocate), or link it statically");
        }
    }

    void check_paths(ObjectId id) {
        std::vector<std::string> leaked;
        for (const std::string_view entry : process_[id].binary->search_entries())
            if (is_absolute(entry) && !matches_any(entry, "/lib* /usr/lib* /System/*")) leaked.emplace_back(entry);
        if (leaked.empty()) return;
        violate(Cause::build_path, id,
                fmt::format("searches {}, which is a directory of the machine that built it", listed(leaked)))
            .advise(
                FixKind::rebuild,
                fmt::format(
                    "Record only entries that start with {}. In CMake, set INSTALL_RPATH and check the installed files",
                    inquiry_.launch.origin_word()));
    }

    const Inquiry& inquiry_;
    const Process& process_;
    Policy policy_;
    bool has_policy_;
    Drafts drafts_;
};

}  // namespace

void validate_policy(const Settings& settings) {
    if (!settings.policy.empty() && !find_policy(settings.policy, Cpu::x86_64))
        throw Error(
            fmt::format("{} is not a known policy. Examples: manylinux_2_28, manylinux2014, musllinux_1_2, macosx_11_0",
                        settings.policy));
    for (const std::string& limit : settings.max_versions)
        if (!matches(limit, "?*_?*") || !is_digit(limit.back()))
            throw Error(fmt::format("{} is not a version. Examples: GLIBC_2.17, GLIBCXX_3.4.19, macOS_11.0", limit));
}

Drafts policy_violations(const Inquiry& inquiry, const Settings& settings) {
    if ((settings.policy.empty() && settings.max_versions.empty()) || inquiry.target() == no_object) return {};
    return PolicyCheck(inquiry, settings).run();
}

}  // namespace libdoctor
