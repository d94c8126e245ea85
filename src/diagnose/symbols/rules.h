#pragma once

#include "diagnose/core/rule.h"
#include "diagnose/symbols/symbol_case.h"
#include "knowledge/hosts.h"

namespace libdoctor {

/// Any more can only mean that a whole library is missing, and the finer rules would take seconds.
inline bool has_few_symbols(const SymbolCase& symbols) { return symbols.open.size() <= 50'000; }

/// What a plugin has not forgotten to link to is left to its host, if that host's names follow no pattern.
inline bool needs_cause(const SymbolCase& symbols) {
    return has_few_symbols(symbols) && !(symbols.context.lacks_host() && symbols.context.plugin_of->has_irregular_api);
}

// The symbol exists, out of the loader's reach (unreachable_symbols.cpp, missing_link.cpp):
void blame_moved_symbols(SymbolCase& symbols);
void blame_early_stop(SymbolCase& symbols);
void blame_local_scope(SymbolCase& symbols);
void blame_losing_copy(SymbolCase& symbols);
void blame_version_tag(SymbolCase& symbols);
void blame_visibility(SymbolCase& symbols);
void blame_static_archive(SymbolCase& symbols);
void blame_missing_link(SymbolCase& symbols);
// Something very like it exists (near_matches.cpp):
void blame_other_build(SymbolCase& symbols);
void blame_declaration(SymbolCase& symbols);
void blame_dropped_library(SymbolCase& symbols);
// It exists nowhere (absent_symbols.cpp):
void blame_host_version(SymbolCase& symbols);
void blame_sanitizer(SymbolCase& symbols);
void blame_missing_rtti(SymbolCase& symbols);
void blame_missing_definition(SymbolCase& symbols);
void blame_omitted_source(SymbolCase& symbols);
void blame_removal(SymbolCase& symbols);
void report_unknown_cause(SymbolCase& symbols);

/// Each takes the symbols that it has evidence about, and the firmest evidence goes first. Another build of a library
/// that the file links to explains more than a stranger that happens to have the name, but a stranger with the very
/// name explains more than a near match.
constexpr auto symbol_rules = std::to_array<Rule<SymbolCase>>({
    {"host-version", on_unix, blame_host_version, has_few_symbols},
    {"sanitizer", on_unix, blame_sanitizer, has_few_symbols},
    {"moved-symbols", on_macos, blame_moved_symbols, has_few_symbols},
    {"early-stop", on_linux, blame_early_stop, has_few_symbols},
    {"local-scope", on_unix, blame_local_scope},
    {"losing-copy", on_unix, blame_losing_copy, has_few_symbols},
    {"version-tag", on_unix, blame_version_tag, has_few_symbols},
    {"other-build", on_unix, blame_other_build, has_few_symbols},
    {"missing-link", on_unix, blame_missing_link},
    {"visibility", on_unix, blame_visibility, needs_cause},
    {"static-archive", on_unix, blame_static_archive, needs_cause},
    {"missing-rtti", on_unix, blame_missing_rtti, needs_cause},
    {"declaration", on_unix, blame_declaration, needs_cause},
    {"missing-definition", on_unix, blame_missing_definition, needs_cause},
    {"removal", on_unix, blame_removal, needs_cause},
    {"dropped-library", on_unix, blame_dropped_library, needs_cause},
    {"omitted-source", on_unix, blame_omitted_source, needs_cause},
    {"unknown", on_unix, report_unknown_cause},
});

}  // namespace libdoctor
