#include "diagnose/stub_libraries.h"

#include <fmt/format.h>

#include "diagnose/hazard_rules.h"
#include "diagnose/remedies.h"
#include "knowledge/families.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

uint64_t code_size(const ElfLayout& layout) {
    uint64_t size = 0;
    for (const Section& section : layout.sections()) size += section.executable ? section.size : 0;
    if (size > 0) return size;
    for (const Segment& segment : layout.segments()) size += segment.executable ? segment.file_size : 0;
    return size;
}

void report_stub(Scope& scope, const Inquiry& loaded, ObjectId stub, const std::string& how) {
    const Object& object = loaded.process[stub];
    Draft& draft = scope.warn(Code::stub_library, Cause::cuda, scope.inquiry.target(),
                              fmt::format("{} is the CUDA toolkit's stub, not the driver", loaded.where(stub)));
    draft.finding.file = object.path;
    draft.finding.library = object.binary->soname();
    const std::vector<Attempt>& attempts = loaded.process.requests[object.request].attempts;
    draft.explain(fmt::format("{}, and it is found through {}.", how, describe_rule(loaded, attempts.back())));
    draft.explain("It is only for linking. Every call fails, so the program sees no GPU (CUDA error 34).");
    if (attempts.back().via == Via::library_path)
        draft.propose({FixKind::environment, "Take its directory out of LD_LIBRARY_PATH"},
                      remove_from_library_path(attempts.back().entry));
    draft.advise(
        FixKind::install,
        "Keep the stubs off every search path (give them to the linker with -L alone), and run where the NVIDIA driver "
        "is installed. In a container, start it with --gpus all");
}

/// Rules out nearly every process at the cost of a few failed lookups.
bool is_stub_in_reach(const Inquiry& inquiry, std::string_view soname, const std::vector<std::string>& directories) {
    const auto is_stub_at = [&](const std::string& path) {
        const BinaryPointer library = inquiry.usable_library(path);
        return library && is_driver_stub(*library);
    };
    return std::ranges::any_of(
               directories, [&](const std::string& directory) { return is_stub_at(join_path(directory, soname)); }) ||
           std::ranges::any_of(inquiry.runtime().cache.entries_named(soname),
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

void follow_dlopen(Scope& scope, const StubbedDriver& driver) {
    for (const ObjectId id : scope.process.stages.back().members) {
        if (!opens_by_name(scope.process[id], driver)) continue;
        Launch launch = scope.inquiry.launch;
        launch.opens.push_back({.library = std::string(driver.soname), .caller = scope.process[id].path});
        const Process process = scope.inquiry.loader.load(launch);
        const Inquiry later{scope.inquiry.loader, scope.inquiry.surroundings, launch, process};
        if (later.target() == no_object || !is_driver_stub(process[later.target()].elf())) continue;
        return report_stub(scope, later, later.target(),
                           fmt::format("{} opens it by name when it first needs the GPU", scope.inquiry.name(id)));
    }
}

}  // namespace

// The real driver has thousands of bytes of code for each function. Words such as "stub" tell nothing: it has them too.
bool is_driver_stub(const Binary& file) {
    constexpr uint64_t most_per_function = 100;
    constexpr uint64_t start_up_code = 512;
    if (file.architecture().is_mach_o ||
        std::ranges::count(stubbed_drivers(), file.soname(), &StubbedDriver::soname) == 0)
        return false;
    const auto functions = static_cast<uint64_t>(std::ranges::count(file.exports(), true, &Definition::is_function));
    return code_size(dynamic_cast<const ElfFile&>(file).layout()) < start_up_code + (functions * most_per_function);
}

void find_stubs(Scope& scope) {
    if (scope.inquiry.launch.is_macos()) return;
    std::vector<std::string> directories = scope.inquiry.runtime().default_directories;
    for (const SearchEntry& entry : search_entries(scope.inquiry)) add_once(directories, entry.directory);

    // A directory of stubs is one cause, however many of them are used.
    const size_t drafts_before = scope.drafts.size();
    for (const StubbedDriver& driver : stubbed_drivers()) {
        const auto is_driver = [&](ObjectId id) { return scope.process[id].binary->soname() == driver.soname; };
        if (const auto loaded = std::ranges::find_if(scope.members, is_driver); loaded != scope.members.end()) {
            const ObjectId user = scope.process[*loaded].parent;
            if (is_driver_stub(scope.process[*loaded].elf()))
                report_stub(scope, scope.inquiry, *loaded,
                            user == no_object ? "It is opened" : scope.inquiry.name(user) + " needs it");
        } else if (is_stub_in_reach(scope.inquiry, driver.soname, directories)) {
            follow_dlopen(scope, driver);
        }
        if (scope.drafts.size() > drafts_before) return;
    }
}

}  // namespace libdoctor
