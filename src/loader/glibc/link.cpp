#include <fmt/format.h>

#include "loader/glibc/glibc_loader.h"
#include "loader/glibc/relocation_order.h"
#include "loader/glibc/tunables.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view relr_marker = "GLIBC_ABI_DT_RELR";

/// lld can pack relocations without recording that this needs glibc 2.36, and glibc holds that against the file.
bool lacks_relr_marker(const ElfFile& file) {
    if (!file.dynamic().has(Tag::relr) || file.versions().needed().empty()) return false;
    const auto is_libc = [](std::string_view name) { return name.starts_with("libc.so."); };
    const auto is_marker = [](const ElfVersion& version) { return version.name == relr_marker; };
    return std::ranges::any_of(file.needed_names(), is_libc) &&
           std::ranges::none_of(file.versions().needed(), is_marker);
}

bool wants_executable_stack(const ElfFile& file) {
    const Segment* stack = file.layout().find(SegmentType::gnu_stack);
    return stack != nullptr ? stack->executable : abi_of(file.architecture()).stack_executes_by_default;
}

}  // namespace

void GlibcLoader::link(const Stage& stage, const std::vector<ObjectId>& fresh) {
    std::vector<bool> is_fresh(process_.objects.size());
    for (const ObjectId id : fresh) {
        is_fresh[id] = !process_[id].path.empty();
        if (!is_fresh[id]) continue;
        check_opening(id);
        check_stack(id);
        check_versions(id);
        check_packed_relocations(id);
        check_processor(id);
        check_sanitizer(id, stage);
    }
    const bool has_laid_out = is_starting() && lay_out_thread_data(fresh);

    const bool bind_now = !variable("LD_BIND_NOW").empty();

    std::vector<ObjectId> order = relocation_order(process_, stage, fresh, tunables());
    std::erase_if(order, [&](ObjectId id) { return !is_fresh[id]; });
    lookup_.bind(order, stage.scope);
    for (const ObjectId id : order) {
        process_.objects[id].is_lazy = !bind_now && !process_[id].elf().flags().bind_now;
        if (!runtime_.features.lets_symbols_move || !runtime_.features.knows_absolute_symbols)
            lookup_.apply_old_limits(id, stage.scope, [&](std::string_view name) { return loaded_as(name); });
        if (!has_laid_out) reserve_thread_data(id);
    }
}

bool GlibcLoader::lay_out_thread_data(const std::vector<ObjectId>& objects) {
    const std::vector<std::string_view> modules = split_words(variable("LD_AUDIT"), ":");
    if (modules.empty() || process_.secure || !runtime_.features.has_tls_tunables) {
        static_tls_.lay_out_start(process_, objects);
        return true;
    }
    const auto has_libc = [&](std::string_view module) {
        const FilePointer file = store_.open(files_, std::string(module)).or_empty();
        return file && file->any_binary() != nullptr && !file->any_binary()->needed_names().empty();
    };
    static_tls_.lay_out_for_audit(process_, modules.size(),
                                  static_cast<size_t>(std::ranges::count_if(modules, has_libc)));
    return false;
}

void GlibcLoader::check_opening(ObjectId id) {
    if (is_starting()) return;
    const ElfFile& file = process_[id].elf();
    if (file.flags().no_dlopen) refuse_loaded(id, {Flaw::no_dlopen, "shared object cannot be dlopen()ed"});
    if (runtime_.features.opens_filters || process_[id].parent != no_object) return;
    // The filtee goes before its filter, and so is never relocated. Its constructors then crash.
    const auto crashes = [&](MaybeObject filtee) {
        return filtee != no_object && filtee.value() > id &&
               process_[filtee.value()].elf().dynamic().has(Tag::constructors);
    };
    for (size_t i = 0; i < file.needs().size(); ++i)
        if (file.needs()[i].tag != Tag::needed && crashes(process_.requests[process_[id].needs[i]].object))
            return refuse_loaded(id, {.flaw = Flaw::unsupported_feature,
                                      .detail = "a filter (DT_FILTER or DT_AUXILIARY) in a library for dlopen"});
}

// glibc.rtld.execstack: 0 forbids an executable stack, 1 allows it at the start, and 2 makes the stack so at once.
void GlibcLoader::check_stack(ObjectId id) {
    const bool wants_it = wants_executable_stack(process_[id].elf());
    if (!is_starting()) process_.objects[id].wants_executable_stack = wants_it;
    if (!wants_it || !runtime_.features.refuses_late_executable_stack || stack_is_executable_) return;
    const uint64_t setting =
        tunable_number(tunables(), "glibc.rtld.execstack", 0, runtime_.features.forces_executable_stack ? 2 : 1)
            .value_or(1);
    stack_is_executable_ = setting == 2 || (setting == 1 && is_starting());
    if (!stack_is_executable_)
        refuse_loaded(id, {Flaw::executable_stack,
                           id == main_program ? "executable stack is not allowed"
                                              : "cannot enable executable stack as shared object requires",
                           is_starting() ? "glibc.rtld.execstack=0" : ""});
}

// Each needed version is sought in the library that it was recorded for, whether or not a symbol uses it.
void GlibcLoader::check_versions(ObjectId id) {
    const Object& object = process_[id];
    std::string_view name;
    MaybeObject library;
    for (const ElfVersion& version : object.elf().versions().needed()) {
        if (version.file.data() != name.data())
            library = names_asked_for_.contains(version.file) ? loaded_as(version.file) : no_object;
        name = version.file;
        if (library == no_object) {
            // After a miss, the absent library could be anyone's dependency.
            if (std::ranges::any_of(process_.requests, is_unmet)) return;
            return refuse_loaded(id, {Flaw::corrupt, "Inconsistency detected by ld.so",
                                      fmt::format("it needs version {} of {}, but does not ask for that library",
                                                  version.name, version.file)});
        }
        const ElfVersions& offered = process_[library.value()].elf().versions();
        if (!offered.defines(version))
            process_.version_misses.push_back(
                {id, library.value(), version.file, version.name, !version.weak && !offered.defined().empty()});
    }
}

void GlibcLoader::check_packed_relocations(ObjectId id) {
    const ElfFile& file = process_[id].elf();
    const auto is_for_marker = [&](const VersionMiss& miss) {
        return miss.requester == id && miss.fatal && miss.version == relr_marker;
    };
    if (runtime_.features.knows_relr && lacks_relr_marker(file))
        refuse_loaded(id, {Flaw::unsupported_feature, "DT_RELR without GLIBC_ABI_DT_RELR dependency",
                           "packed relocations (DT_RELR) without the GLIBC_ABI_DT_RELR marker"});
    // An older loader skips them without a word, and the file crashes.
    if (!runtime_.features.knows_relr && file.has_packed_relocations() &&
        std::ranges::none_of(process_.version_misses, is_for_marker))
        refuse_loaded(id, {.flaw = Flaw::unsupported_feature, .detail = "packed relocations (DT_RELR)"});
}

void GlibcLoader::check_processor(ObjectId id) {
    const uint32_t needed = process_[id].elf().notes().x86_levels_needed;
    const auto present = hwcaps_.x86_levels();
    if (!runtime_.features.knows_x86_levels || !present || (needed & ~*present) == 0) return;
    refuse_loaded(
        id, {Flaw::cpu_level, "CPU ISA level is lower than required", fmt::format("x86-64-v{}", std::bit_width(needed)),
             static_cast<uint64_t>(std::bit_width(*present))});
}

// This refusal is not the loader's own. AddressSanitizer ends the process unless it is the first library.
void GlibcLoader::check_sanitizer(ObjectId id, const Stage& stage) {
    const auto is_runtime = [&](ObjectId each) {
        return matches_any(process_[each].binary->soname(), "libasan.so* libclang_rt.asan*");
    };
    if (!is_runtime(id) || (is_starting() && is_runtime(stage.members.at(1)))) return;
    const bool is_waived = has_part(variable("ASAN_OPTIONS"), "verify_asan_link_order=0") ||
                           has_part(variable("ASAN_OPTIONS"), "verify_asan_link_order=false");
    if (!is_waived && process_[id].binary->has_export(std::string_view("__asan_init")))
        refuse_loaded(id, {Flaw::sanitizer_not_first, "ASan runtime does not come first in initial library list"});
}

// The room is charged to the object that defines the variable, and for all of its thread-local data.
void GlibcLoader::reserve_thread_data(ObjectId id) {
    const auto reserve = [&](ObjectId owner, bool required) {
        const Segment* data = process_[owner].elf().layout().find(SegmentType::tls);
        if (data != nullptr && !static_tls_.reserve(owner, *data, required) && required)
            refuse_loaded(owner, {Flaw::static_tls, "cannot allocate memory in static TLS block",
                                  static_tls_.shortage(*data), data->memory_size});
    };
    const ElfRelocations& relocations = process_[id].elf().relocations();
    if (relocations.own_static_tls || relocations.own_tls_descriptor) reserve(id, relocations.own_static_tls);
    for (size_t i = 0; relocations.has_fixed_thread_data && i < relocations.references.size(); ++i) {
        const Reference& reference = relocations.references[i];
        if (!reference.static_tls && !reference.tls_descriptor) continue;
        if (const MaybeObject owner = process_[id].bindings[i].provider; owner != no_object)
            reserve(owner.value(), reference.static_tls);
    }
}

}  // namespace libdoctor
