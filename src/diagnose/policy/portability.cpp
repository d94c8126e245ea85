#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "diagnose/policy/rules.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool is_from_system(const ShippedFile& shipped, std::string_view needed) {
    return std::ranges::none_of(shipped.object().needs, [&](RequestId need) {
        const Request& request = shipped.context.process.requests[need];
        return request.name == needed && ships_with_target(shipped.context, request.object);
    });
}

/// Only what the system's own copy of a library would have to serve is banned.
bool is_banned(const ShippedFile& shipped, size_t position) {
    const Object& object = shipped.object();
    const Reference& reference = object.binary->references()[position];
    if (reference.weak || reference.defined_here) return false;
    return std::ranges::any_of(shipped.policy.banned_symbols, [&](const auto& ban) {
        const auto& [library, symbols] = ban;
        return matches_any(reference.name.text(), symbols) &&
               (library.empty() ||
                (contains(object.binary->needed_names(), library) && is_from_system(shipped, library))) &&
               (position >= object.bindings.size() ||
                !ships_with_target(shipped.context, object.bindings[position].provider));
    });
}

}  // namespace

void check_processors(ShippedFile& shipped) {
    const Object& object = shipped.object();
    std::vector<std::string> present;
    for (const Architecture& each : object.file->architectures()) present.push_back(each.name());
    for (const Architecture& promised : shipped.policy.processors) {
        if (promised.format != object.binary->architecture().format || object.file->binary_for(promised) != nullptr ||
            !must_suit(promised, shipped.context.archive, object.path))
            continue;
        shipped
            .violate(Cause::wrong_architecture,
                     fmt::format("was built for {}, and the tag promises {}", listed(present), promised.name()))
            .advise(
                FixKind::rebuild,
                fmt::format("Build it for {}, or give the package a tag that matches its contents", promised.name()));
    }
}

void check_libc(ShippedFile& shipped) {
    const std::optional<Libc> libc = shipped.object().binary->libc();
    if (!shipped.policy.is_distribution || !libc || !shipped.policy.libc || libc == shipped.policy.libc) return;
    shipped
        .violate(Cause::other_libc, fmt::format("was built for {}, and {} has {}", name_of(*libc), shipped.policy.name,
                                                name_of(*shipped.policy.libc)))
        .advise(FixKind::rebuild, "Build it on that distribution, or link it statically");
}

void check_processor_level(ShippedFile& shipped) {
    const unsigned allowed = shipped.policy.x86_level;
    const unsigned level = shipped.object().binary->x86_level();
    if (allowed == 0 || level <= allowed) return;
    const std::string limit = allowed == 1 ? "x86-64" : fmt::format("x86-64-v{}", allowed);
    shipped
        .violate(Cause::cpu_level, fmt::format("needs a processor of level x86-64-v{}, and {} promises only {}", level,
                                               shipped.policy.name, limit))
        .propose({.summary = "Rebuild it for that level, with a toolchain that was not built for a higher one",
                  .flags = "-march=" + limit});
}

void check_versions(ShippedFile& shipped) {
    const Binary& file = *shipped.object().binary;
    std::vector<std::string> versions;
    std::string library;
    for (const NeededVersion& version : file.needed_versions()) {
        if (shipped.policy.allows(version.name) || !is_from_system(shipped, version.library)) continue;
        add_once(versions, version.name);
        if (library.empty()) library = version.library;
    }
    if (file.needs_glibc_relr() && shipped.policy.libc != Libc::musl && !shipped.policy.allows(relr_version)) {
        add_once(versions, relr_version);
        if (library.empty()) library = "libc.so.6";
    }
    std::vector<SymbolNeed> symbols;
    for (size_t i = 0; i < file.references().size(); ++i) {
        const Reference& reference = file.references()[i];
        if ((is_banned(shipped, i) || contains(versions, file.version_of(reference))) &&
            (symbols.empty() || symbols.back().name != reference.name.text()))
            symbols.push_back(describe_symbol(file, reference.name.text(), file.version_of(reference)));
    }
    if (versions.empty() && symbols.empty()) return;
    std::ranges::sort(versions, [](auto& left, auto& right) { return version_less(right, left); });
    Draft& draft = shipped.violate(
        Cause::symbol_version,
        fmt::format("needs {}, which {} does not allow",
                    versions.empty() ? counted(symbols.size(), "symbol") : listed(versions, 6), shipped.policy.name));
    draft.finding.library = library;
    draft.finding.symbols = std::move(symbols);
    draft.advise(FixKind::rebuild, "Build it on the oldest system that must run it, for example in a container");
}

void check_minimum_os(ShippedFile& shipped) {
    const std::string minimum = shipped.object().binary->minimum_os();
    const std::string limit = has_part(shipped.policy.minimum_macos, ".") ? shipped.policy.minimum_macos
                                                                          : shipped.policy.minimum_macos + ".0";
    if (shipped.policy.minimum_macos.empty() || !version_less(limit, minimum)) return;
    shipped
        .violate(Cause::minimum_os,
                 fmt::format("was built for macOS {}, and {} allows {}", minimum, shipped.policy.name, limit))
        .propose({.summary = "Rebuild it with this, or with MACOSX_DEPLOYMENT_TARGET",
                  .flags = "-mmacosx-version-min=" + limit});
}

void check_libraries(ShippedFile& shipped) {
    for (const RequestId need : shipped.object().needs) {
        const Request& request = shipped.context.process.requests[need];
        // One that is missing has a finding already, unless no system was there to look in.
        const bool is_unseen = is_unmet(request) && shipped.context.launch.assumes_system;
        if ((request.object == no_object && !is_unseen) || ships_with_target(shipped.context, request.object) ||
            matches_any(request.name, shipped.policy.libraries) || shipped.context.is_provided_by_user(request.name))
            continue;
        Draft& draft = shipped.violate(
            Cause::external_library,
            fmt::format("needs {}, which it does not ship and {} does not promise", request.name, shipped.policy.name));
        draft.finding.library = request.name;
        if (!is_unseen) draft.relate(shipped.context.process[request.object.value()].path, Role::provider);
        for (size_t i = 0; !is_unseen && i < shipped.object().bindings.size(); ++i)
            if (shipped.object().bindings[i].provider == request.object)
                draft.finding.symbols.push_back(describe_symbol(
                    *shipped.object().binary, shipped.object().binary->references()[i].name.text(), ""));
        draft.advise(FixKind::rebuild,
                     "Ship a copy with it (for a wheel: auditwheel repair, or delocate), or link it statically");
    }
}

void check_paths(ShippedFile& shipped) {
    std::vector<std::string> leaked;
    for (const std::string_view entry : shipped.object().binary->search_entries())
        if (is_absolute(entry) && !matches_any(entry, "/lib* /usr/lib* /System/*") &&
            !shipped.context.archive.holds(entry))
            leaked.emplace_back(entry);
    if (leaked.empty()) return;
    shipped
        .violate(Cause::build_path,
                 fmt::format("searches {}, which is a directory of the machine that built it", listed(leaked)))
        .advise(FixKind::rebuild,
                fmt::format(
                    "Record only entries that start with {}. In CMake, set INSTALL_RPATH and check the installed files",
                    shipped.context.platform().origin_token));
}

}  // namespace libdoctor
