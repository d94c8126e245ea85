#include "diagnose/hazards/interposition.h"

#include <utility>

#include "diagnose/core/same_code.h"
#include "knowledge/families.h"
#include "knowledge/libraries.h"
#include "support/demangle.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool can_stand_in(std::string_view version, std::string_view other) {
    return version.empty() || other.empty() || version == other;
}

std::optional<Definition> definition_for(const Binary& library, const Binary& user, const Reference& reference) {
    if (!library.may_export(reference.name)) return std::nullopt;
    for (const Definition& definition : library.exports_named(reference.name))
        if (can_stand_in(user.version_of(reference), definition.version)) return definition;
    return std::nullopt;
}

}  // namespace

Interposition::Interposition(const Context& context, const std::vector<ObjectId>& members)
    : process_(context.process),
      // The slices of a fat file, and macOS's own libraries, have no serials of their own.
      memo_(context.platform().has_slices ? nullptr : &context.hazards),
      is_libc_(process_.objects.size()),
      imports_(process_.objects.size()) {
    for (const ObjectId id : members) {
        is_libc_[id] = is_part_of_libc(process_[id].name) || process_[id].via == Via::shared_cache;
        if (is_libc_[id]) libc_.push_back(id);
    }
    std::vector<uint64_t> roles;
    for (const ObjectId id : libc_) roles.push_back(role_of(id));
    std::ranges::sort(roles);
    for (const uint64_t role : roles) libc_digest_.add(role);
    for (const ObjectId id : members)
        if (!is_libc_[id]) add(id);
}

uint64_t Interposition::role_of(ObjectId id) const {
    return (uint64_t{4} * process_[id].file->serial) + (is_libc_[id] ? 2 : 0) + (id == main_program ? 1 : 0);
}

void Interposition::add(ObjectId user) {
    const Object& object = process_[user];
    const std::vector<ObjectId> linked = direct_dependencies(process_, user);
    const auto take = [&](const SortedBindings& sorted) {
        const auto provider = [&](uint32_t position) { return object.bindings[position].provider.value(); };
        const auto reference = [&](uint32_t position) { return &object.binary->references()[position]; };
        for (const auto [position, loser] : sorted.interposed_symbols) {
            const Rivals pair{provider(position), loser == SortedBindings::itself ? user : linked[loser]};
            captures_[pair].push_back({user, pair.winner, pair.loser, reference(position)});
        }
        for (const uint32_t position : sorted.borrowed_symbols)
            loans_.push_back({user, provider(position), reference(position)});
        imports_[user].reserve(sorted.imports.size());
        for (const uint32_t position : sorted.imports) imports_[user].push_back(provider(position));
    };
    if (memo_ == nullptr) return take(sort_out(user, linked));

    CacheKey digest = libc_digest_;
    digest.add(object.bindings.pattern()).add(role_of(user));
    for (const auto* objects : {&object.bindings.providers(), &linked})
        for (const ObjectId id : *objects) digest.add(role_of(id));
    take(memo_->by_bindings.get(digest.value(), [&] { return sort_out(user, linked); }));
}

SortedBindings Interposition::sort_out(ObjectId user, const std::vector<ObjectId>& linked) const {
    const Object& object = process_[user];
    const std::span<const Reference> references = object.binary->references();
    std::vector<bool> is_linked(process_.objects.size());
    std::vector<std::pair<uint32_t, const Binary*>> own_libraries;
    for (uint32_t i = 0; i < linked.size(); ++i) {
        is_linked[linked[i]] = true;
        if (!is_libc_[linked[i]]) own_libraries.emplace_back(i, process_[linked[i]].binary);
    }

    SortedBindings sorted;
    std::vector<bool> is_imported(process_.objects.size());
    for (uint32_t i = 0; i < object.bindings.size(); ++i) {
        const ObjectId winner = object.bindings[i].provider.value_or(user);
        if (winner == user) continue;
        const Reference& reference = references[i];
        if (reference.defined_here && reference.use != Use::copy) {
            if (loses_own_definition(*object.binary, winner, reference))
                sorted.interposed_symbols.push_back({i, SortedBindings::itself});
            continue;
        }
        if (!is_imported[winner]) sorted.imports.push_back(i);
        is_imported[winner] = true;
        // Under two-level binding, a library that it does not link to can only win by being re-exported.
        if (!is_linked[winner] && object.binary->lookup_of(reference) == Lookup::in_recorded_library) continue;
        // Looking for a rival is what costs time. For libc's names and C++ names, only a surprising winner is worth it.
        if (is_linked[winner] && (is_libc_[winner] || reference.name.is_mangled())) continue;

        bool has_own_source = is_linked[winner];
        for (const auto& [position, library] : own_libraries) {
            const auto lost =
                linked[position] == winner ? std::nullopt : definition_for(*library, *object.binary, reference);
            if (lost && is_capture(winner, reference, *lost)) sorted.interposed_symbols.push_back({i, position});
            has_own_source |= lost.has_value();
        }
        const auto has_it = [&](ObjectId library) {
            return is_linked[library] && process_[library].binary->has_export(reference.name);
        };
        if (!has_own_source && !reference.weak && std::ranges::none_of(libc_, has_it))
            sorted.borrowed_symbols.push_back(i);
    }
    return sorted;
}

bool Interposition::loses_own_definition(const Binary& user, ObjectId winner, const Reference& reference) const {
    return user.lookup_of(reference) != Lookup::coalesced &&
           is_capture(winner, reference, user.definition(reference.index));
}

bool Interposition::is_capture(ObjectId winner, const Reference& reference, const Definition& lost) const {
    // A program's copy of a library's variable, or its stub for a function, is still the library's.
    if (winner == main_program && (!lost.is_function || !process_[winner].binary->has_export(reference.name)))
        return false;
    return !is_libc_[winner] && is_telling(lost);
}

bool Interposition::links_to(ObjectId id, ObjectId library) const {
    return std::ranges::any_of(process_[id].needs,
                               [&](RequestId need) { return process_.requests[need].object == library; });
}

bool Interposition::imports_from(ObjectId id, ObjectId library) const { return contains(imports_[id], library); }

bool Interposition::are_layered(ObjectId one, ObjectId other) const {
    return links_to(one, other) || links_to(other, one);
}

bool Interposition::have_same_contents(ObjectId one, ObjectId other) const {
    const Binary& first = *process_[one].binary;
    const Binary& second = *process_[other].binary;
    const std::vector<std::string_view> contents = first.code_and_data();
    const auto name_of_import = [](const Reference& reference) { return reference.name.text(); };
    return !contents.empty() && contents == second.code_and_data() &&
           std::ranges::equal(first.exports(), second.exports(), {}, &Definition::name, &Definition::name) &&
           std::ranges::equal(first.references(), second.references(), {}, name_of_import, name_of_import);
}

bool Interposition::have_same_code(ObjectId one, ObjectId other, const std::set<std::string_view>& names) const {
    const auto compare = [&] { return define_alike(*process_[one].binary, *process_[other].binary, names); };
    if (memo_ == nullptr) return compare();
    CacheKey digest = CacheKey().add(role_of(one)).add(role_of(other));
    for (const std::string_view name : names) digest.add(std::hash<std::string_view>()(name));
    return memo_->same_code.get(digest.value(), compare);
}

bool Interposition::is_telling(const Definition& definition) const {
    if ((definition.weak && is_mangled(definition.name)) || is_meant_to_be_replaced(definition.name)) return false;
    // A function's static variables and their guards are exported only to be merged.
    if (matches_any(definition.name, "_ZZ* _ZGV*")) return false;
    const SymbolName name(definition.name);
    return std::ranges::none_of(libc_, [&](ObjectId id) { return process_[id].binary->has_export(name); });
}

SharedNames Interposition::shared_names(ObjectId one, ObjectId other) const {
    if (memo_ == nullptr) return compare_exports(one, other);
    const uint64_t key = CacheKey(libc_digest_).add(role_of(one)).add(role_of(other)).value();
    return memo_->comparisons
        .get(key,
             [&] {
                 return HazardMemo::Comparison{compare_exports(one, other), {process_[one].file, process_[other].file}};
             })
        .shared;
}

SharedNames Interposition::compare_exports(ObjectId one, ObjectId other) const {
    const auto telling_exports = [&](ObjectId id) {
        std::vector<Definition> exports = process_[id].binary->exports();
        std::erase_if(exports, [&](const Definition& each) {
            return !each.is_default_version || (each.weak && is_mangled(each.name));
        });
        return exports;
    };
    std::vector<Definition> fewer = telling_exports(one);
    if (std::vector<Definition> others = telling_exports(other); others.size() < fewer.size()) {
        fewer = std::move(others);
        other = one;
    }

    SharedNames shared{.smaller_size = fewer.size()};
    for (const Definition& definition : fewer) {
        const std::vector<Definition> rivals = process_[other].binary->exports_named(definition.name);
        if (rivals.empty()) continue;
        if (!is_telling(definition))
            --shared.smaller_size;
        else if (std::ranges::any_of(
                     rivals, [&](const Definition& rival) { return can_stand_in(definition.version, rival.version); }))
            shared.mixable.push_back(definition.name);
        else
            ++shared.parted_by_versions;
    }
    std::ranges::sort(shared.mixable);
    return shared;
}

}  // namespace libdoctor
