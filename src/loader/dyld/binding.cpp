#include <set>

#include "loader/dyld/dyld.h"

namespace libdoctor {

void Dyld::bind(ObjectId id, const std::vector<ObjectId>& scope) {
    Object& object = process_.objects[id];
    std::vector<Binding> bindings;
    for (const Reference& reference : object.binary->references()) {
        const std::string_view name = reference.name.text();
        const int ordinal = MachoFile::ordinal_of(reference);
        if (ordinal > 0) {
            // Only the recorded library is asked, even if another that is loaded has the symbol.
            Request& request = process_.requests[object.needs.at(static_cast<size_t>(ordinal - 1))];
            if (request.object == no_object && !reference.weak) {
                request.is_needed_late =
                    (request.is_optional() || request.is_needed_late) && reference.use == Use::call;
                request.purpose = Purpose::needed;
            }
            bindings.push_back(find_through(request.object, name));
        } else if (ordinal == flat_lookup) {
            bindings.push_back(find_flat(name, id, scope));
        } else if (ordinal == weak_coalescing) {
            bindings.push_back(coalesce(name, id, scope));
        } else {
            bindings.push_back(find_through(ordinal == main_executable ? main_program : id, name));
        }
    }
    object.bindings = Bindings(std::move(bindings));
}

/// Looks in a library and in what it re-exports. What cannot be seen into is the last resort.
/// A shallow lookup follows single symbols that are passed on, and no whole libraries.
Binding Dyld::find_through(MaybeObject library, std::string_view name, bool is_shallow) const {
    Binding assumed;
    std::vector<std::pair<MaybeObject, std::string_view>> pending{{library, name}};
    std::set<std::pair<ObjectId, std::string_view>> visited;
    while (!pending.empty()) {
        const auto [next, wanted] = pending.back();
        pending.pop_back();
        if (next == no_object) continue;
        const ObjectId id = next.value();
        const MachoFile& file = image(id);
        const std::optional<uint32_t> index = file.find_export(wanted);
        if (index && file.export_at(*index).ordinal == 0) return {id, *index};
        if (!visited.emplace(id, wanted).second) continue;
        if (file.is_opaque() && assumed.provider == no_object) assumed = {id, 0};

        const auto library_at = [&](size_t position) {
            return position < process_[id].needs.size() ? process_.requests[process_[id].needs[position]].object
                                                        : no_object;
        };
        if (index) {
            const MachoExport& passed_on = file.export_at(*index);
            pending.emplace_back(library_at(static_cast<size_t>(passed_on.ordinal) - 1),
                                 passed_on.alias.empty() ? wanted : MachoFile::plain(passed_on.alias));
            continue;
        }
        if (is_shallow && wanted == name) continue;
        for (size_t position = file.layout().needs.size(); position-- > 0;)
            if (file.layout().needs[position].reexport) pending.emplace_back(library_at(position), wanted);
    }
    return assumed;
}

Binding Dyld::find_flat(std::string_view name, ObjectId user, const std::vector<ObjectId>& scope) const {
    for (const ObjectId id : scope)
        if (image(id).find_export(name))
            if (const Binding found = find_through(id, name, true); found.provider != no_object) return found;
    // In a two-level image, the linker left to this lookup only what it had not found in the system's libraries.
    if (image(user).layout().is_two_level) return {};
    const auto opaque = std::ranges::find_if(scope, [&](ObjectId id) { return image(id).is_opaque(); });
    return opaque == scope.end() ? Binding{} : Binding{*opaque, 0};
}

/// The first definition in load order wins, but a strong one replaces a weak one.
Binding Dyld::coalesce(std::string_view name, ObjectId user, const std::vector<ObjectId>& scope) const {
    Binding weak;
    for (const ObjectId id : scope) {
        const std::optional<uint32_t> index =
            image(id).layout().defines_weak_symbols || id == user ? image(id).find_export(name) : std::nullopt;
        if (index && !image(id).export_at(*index).weak) return {id, *index};
        if (index && weak.provider == no_object) weak = {id, *index};
    }
    // libc++ has operator new and its kin as weak definitions.
    for (const ObjectId id : scope)
        if (weak.provider == no_object && image(id).is_opaque() && image(id).soname().starts_with("/usr/lib/libc++"))
            weak = {id, 0};
    return weak;
}

}  // namespace libdoctor
