#include <fmt/format.h>

#include "diagnose/core/driver_stub.h"
#include "diagnose/core/search_paths.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/hazards/rules.h"
#include "knowledge/families.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// On a machine with a GPU, every target asks about the same files.
bool is_stub(const Context& context, const FileId& file, const Binary& binary) {
    return context.hazards.stubs.get(file, [&] { return is_driver_stub(binary); });
}

/// A program may call itself anything, and is no library that a search has led to.
void report_if_stub(HazardCase& hazard, const Context& loaded, ObjectId stub, const std::string& how) {
    const Object& object = loaded.process[stub];
    const Attempt* found = loaded.process.attempt_for(stub);
    if (found == nullptr || !is_stub(loaded, object.file->status.id, *object.binary)) return;
    Draft& draft = hazard.warn(Code::stub_library, Cause::cuda, hazard.target,
                               fmt::format("{} is the CUDA toolkit's stub, not the driver", loaded.shown(stub)));
    draft.finding.file = object.path;
    draft.finding.library = object.binary->soname();

    draft.explain(fmt::format("{}, and it is found through {}.", how, describe_rule(loaded, *found)));
    draft.explain("It is only for linking. Every call fails, so the program sees no GPU (CUDA error 34).");
    if (found->via == Via::library_path)
        draft.propose({FixKind::environment,
                       fmt::format("Remove its directory from {}", hazard.context.platform().library_path_variable)},
                      remove_from_library_path(found->entry));
    draft.advise(
        FixKind::install,
        "Keep the stubs off every search path (give them to the linker with -L alone), and run where the NVIDIA driver "
        "is installed. In a container, start it with --gpus all");
}

/// Rules out nearly every process at the cost of a few failed lookups.
bool is_stub_in_reach(const Context& context, std::string_view soname, const std::vector<std::string>& directories) {
    const auto is_stub_at = [&](const std::string& path) {
        const BinaryPointer library = context.usable_library(path);
        return library && is_stub(context, context.files().status(path).or_empty().id, *library);
    };
    return std::ranges::any_of(
               directories, [&](const std::string& directory) { return is_stub_at(join_path(directory, soname)); }) ||
           std::ranges::any_of(context.runtime().cache.entries_named(soname),
                               [&](auto& entry) { return is_stub_at(std::string(entry.path)); });
}

/// nvcc links cudart statically by default, so a file of any name may hold the call.
bool opens_by_name(const Object& object, const StubbedDriver& driver) {
    constexpr size_t largest_scanned = 256U << 20U;
    if (matches_any(library_stem(object.name), driver.opened_by)) return true;
    const auto is_dlopen = [](const Reference& reference) { return reference.name.text() == "dlopen"; };
    return std::ranges::any_of(object.binary->references(), is_dlopen) &&
           find_bytes(object.file->bytes().substr(0, largest_scanned), driver.soname) != std::string_view::npos;
}

void follow_dlopen(HazardCase& hazard, const StubbedDriver& driver) {
    for (const ObjectId id : hazard.process.stages.back().members) {
        if (!opens_by_name(hazard.process[id], driver)) continue;
        Launch launch = hazard.context.launch;
        launch.opens.push_back({.library = std::string(driver.soname), .caller = hazard.process[id].path});
        const Process process = hazard.context.loader.load(launch);
        const Context later = hazard.context.under(launch, process);
        if (later.target() == no_object || !is_driver_stub(*process[later.target().value()].binary)) continue;
        return report_if_stub(hazard, later, later.target().value(),
                              fmt::format("{} opens it by name when it first needs the GPU", hazard.context.name(id)));
    }
}

}  // namespace

void find_stubs(HazardCase& hazard) {
    std::vector<std::string> directories = hazard.context.runtime().default_directories;
    for (const SearchEntry& entry : search_entries(hazard.context)) add_once(directories, entry.directory);

    // A directory of stubs is one cause, however many of them are used.
    const size_t drafts_before = hazard.drafts.size();
    for (const StubbedDriver& driver : stubbed_drivers()) {
        const auto is_driver = [&](ObjectId id) { return hazard.process[id].binary->soname() == driver.soname; };
        if (const auto loaded = std::ranges::find_if(hazard.members, is_driver); loaded != hazard.members.end()) {
            const MaybeObject user = hazard.process[*loaded].parent;
            report_if_stub(
                hazard, hazard.context, *loaded,
                user == no_object ? "The program opens it" : hazard.context.name(user.value()) + " needs it");
        } else if (is_stub_in_reach(hazard.context, driver.soname, directories)) {
            follow_dlopen(hazard, driver);
        }
        if (hazard.drafts.size() > drafts_before) return;
    }
}

}  // namespace libdoctor
