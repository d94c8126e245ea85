#include "diagnose/android/levels.h"

#include "format/elf/elf_file.h"
#include "loader/android/api_levels.h"

namespace libdoctor {

std::vector<LevelNeed> level_needs(const Process& process, ObjectId id) {
    const Object& object = process[id];
    const ElfFile* file = elf_of(*object.file);
    std::vector<LevelNeed> needs;
    if (file == nullptr) return needs;
    const auto is_of_system = [&](MaybeObject other) {
        return other != no_object && process[other.value()].binary->is_opaque();
    };
    for (const RequestId need : object.needs)
        if (const Request& request = process.requests[need]; is_of_system(request.object))
            needs.push_back({level_of_library(request.name), request.name});
    for (size_t i = 0; i < object.bindings.size(); ++i) {
        const Reference& reference = file->references()[i];
        // A weak symbol is null on older devices, which is how newer functions are used safely.
        if (!reference.weak && is_of_system(object.bindings[i].provider) &&
            (i == 0 || file->references()[i - 1].index != reference.index))
            needs.push_back({level_of_symbol(reference.name.text(), file->version_of(reference)),
                             std::string(reference.name.text()), &reference});
    }
    // From bionic's android-changes-for-ndk-developers.md.
    const ElfDynamic& dynamic = file->dynamic();
    if (!dynamic.has(Tag::hash)) needs.push_back({23, "support for GNU hash tables"});
    if (dynamic.has(Tag::android_rel) || dynamic.has(Tag::android_rela))
        needs.push_back({23, "support for packed relocations"});
    if (dynamic.has(Tag::android_relr) || dynamic.has(Tag::relr))
        needs.push_back({dynamic.has(Tag::relr) ? 30U : 28U, "support for RELR relocations"});
    if (file->layout().find(SegmentType::tls) != nullptr) needs.push_back({29, "support for ELF thread-local storage"});
    std::erase_if(needs, [](const LevelNeed& need) { return need.level == 0; });
    std::ranges::stable_sort(needs, std::greater(), &LevelNeed::level);
    return needs;
}

}  // namespace libdoctor
