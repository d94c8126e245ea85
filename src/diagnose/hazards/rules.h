#pragma once

#include "diagnose/core/rule.h"
#include "diagnose/hazards/hazard_case.h"

namespace libdoctor {

inline bool wants_conflicts(const HazardCase& hazard) { return hazard.wanted >= Hazards::conflicts; }
inline bool wants_all(const HazardCase& hazard) { return hazard.wanted == Hazards::all; }

// runtime_conflicts.cpp
void find_mixed_layers(HazardCase& hazard);
void find_rival_runtimes(HazardCase& hazard);
void find_twins(HazardCase& hazard);
// mixed_qt.cpp
void find_mixed_qt(HazardCase& hazard);
// mpi_launchers.cpp
void find_other_mpis_launcher(HazardCase& hazard);
// duplicate_libraries.cpp
void find_duplicates(HazardCase& hazard);
// symbol_conflicts.cpp
void find_split_apis(HazardCase& hazard);
void find_hijacks(HazardCase& hazard);
void find_resized_copies(HazardCase& hazard);
// stub_libraries.cpp
void find_stubs(HazardCase& hazard);
// link_hygiene.cpp
void find_borrowed_symbols(HazardCase& hazard);
void find_unsafe_paths(HazardCase& hazard);
void find_unused_libraries(HazardCase& hazard);
void find_executable_stacks(HazardCase& hazard);
void find_duplicate_rpaths(HazardCase& hazard);
// lucky_names.cpp
void find_relative_names(HazardCase& hazard);
void find_names_in_other_case(HazardCase& hazard);

/// The rules that know most go first, and take their pairs of libraries away from the general ones.
constexpr auto hazard_rules = std::to_array<Rule<HazardCase>>({
    {"mixed-layers", on_unix, find_mixed_layers},
    {"rival-runtimes", on_unix, find_rival_runtimes, wants_conflicts},
    {"mixed-qt", on_linux, find_mixed_qt, wants_conflicts},
    {"mpi-launcher", on_linux, find_other_mpis_launcher, wants_conflicts},
    {"duplicates", on_unix, find_duplicates, wants_conflicts},
    {"split-apis", on_unix, find_split_apis, wants_conflicts},
    {"twins", on_linux, find_twins, wants_conflicts},  // Two-level binding keeps them apart.
    {"hijacks", on_unix, find_hijacks, wants_conflicts},
    {"resized-copies", on_unix, find_resized_copies, wants_conflicts},
    {"stubs", on_linux, find_stubs, wants_conflicts},
    {"borrowed-symbols", on_unix, find_borrowed_symbols, wants_all},
    {"unsafe-paths", on_unix, find_unsafe_paths, wants_all},
    {"unused-libraries", on_linux, find_unused_libraries, wants_all},  // Re-exports blur what is used.
    {"executable-stacks", on_linux, find_executable_stacks, wants_all},
    {"duplicate-rpaths", on_macos, find_duplicate_rpaths, wants_all},
    {"relative-names", on_macos, find_relative_names, wants_all},
    {"names-in-other-case", on_macos, find_names_in_other_case, wants_all},
});

}  // namespace libdoctor
