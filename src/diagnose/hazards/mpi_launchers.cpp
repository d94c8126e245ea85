#include <fmt/format.h>

#include "diagnose/hazards/rules.h"

namespace libdoctor {
namespace {

struct MpiKind {
    std::string_view name;
    std::string_view exports;    ///< Any one of them marks its library.
    std::string_view variables;  ///< Any one of them marks its launcher.
    std::string_view launcher;   ///< Debian's name, which no other MPI's has.
};

constexpr auto mpi_kinds = std::to_array<MpiKind>({
    {"Open MPI", "ompi_mpi_comm_world", "OMPI_COMM_WORLD_SIZE", "mpirun.openmpi"},
    {"MPICH or a compatible MPI", "MPIR_Dup_fn MPII_Version_string", "HYDI_CONTROL_FD HYDRA_CONTROL_FD MPI_LOCALNRANKS",
     "mpiexec.hydra"},
});

}  // namespace

void find_other_mpis_launcher(HazardCase& hazard) {
    const Context& context = hazard.context;
    const auto has_started_it = [&](const MpiKind& kind) {
        return std::ranges::any_of(split_words(kind.variables),
                                   [&](std::string_view name) { return !context.variable(name).empty(); });
    };
    const auto* launcher = std::ranges::find_if(mpi_kinds, has_started_it);
    if (launcher == mpi_kinds.end()) return;
    for (const MpiKind& kind : mpi_kinds) {
        for (const ObjectId id : hazard.process.stages.back().members) {
            const Binary& library = *hazard.process[id].binary;
            if (has_started_it(kind) || id == main_program || !library.has_any_export(kind.exports)) continue;
            // An MPICH that was built with PMIx can speak to Open MPI's launcher.
            const auto is_pmix = [](std::string_view name) { return name.starts_with("libpmix"); };
            if (launcher == mpi_kinds.begin() && std::ranges::any_of(library.needed_names(), is_pmix)) return;

            Draft& draft = hazard.warn(
                Code::runtime_conflict, Cause::mpi, hazard.target,
                fmt::format("It uses {}, but was started by the launcher of {}", kind.name, launcher->name));
            draft.explain("The processes do not find each other, so each runs as rank 0 of 1, or MPI_Init fails.");
            draft.relate(hazard.process[id].path, Role::provider);
            const std::string own =
                normalize(directory_of(context.files().resolved(hazard.process[id].path)) + "/../bin/mpiexec");
            draft.advise(FixKind::command,
                         fmt::format("Start it with the launcher that belongs to {}, such as {}", context.shown(id),
                                     context.files().is_file(own) ? own : std::string(kind.launcher)));
            return;
        }
    }
}

}  // namespace libdoctor
