#include "loader/glibc/lookup.h"

#include <algorithm>
#include <utility>

#include "support/parallel.h"
#include "support/text.h"

namespace libdoctor {

std::vector<ObjectId> GlibcLookup::scope_of(ObjectId user, std::vector<ObjectId> scope) const {
    if (prefers_itself(user)) scope.insert(scope.begin(), user);
    return scope;
}

bool GlibcLookup::ends_lookup(const Reference& reference, ObjectId member, const Offer& offer) const {
    return offer.scope != SymbolScope::local && (!prefers_strong_ || offer.scope != SymbolScope::weak) &&
           (member != main_program || reference.use != Use::copy);
}

// The references go through the scope together. That gives what asking one by one would, and keeps one file's tables in
// the processor's cache at a time.
void GlibcLookup::look_up(Batch& batch, const std::vector<ObjectId>& scope, std::span<const OpenedFile* const> files,
                          const FirstDefiners& definers) const {
    const ElfFile& file = process_[batch.user].elf();
    const std::span<const Reference> references = file.references();
    std::vector<Wanted> open = wanted_by(file, batch.first, batch.end);
    std::vector<uint8_t> is_done(open.size());
    const auto ask = [&](ObjectId member, const ElfFile& offering) {
        std::vector<Offer> offers = find_offers(file, open, offering);
        if (offers.empty()) return;
        for (const Offer& offer : offers)
            is_done[offer.position - batch.first] = ends_lookup(references[offer.position], member, offer) ? 1 : 0;
        std::erase_if(open, [&](Wanted each) { return is_done[each.position - batch.first] != 0; });
        batch.offers.emplace_back(member, std::move(offers));
    };
    if (prefers_itself(batch.user)) ask(batch.user, file);

    std::vector<std::vector<Wanted>> joining_at(std::min(scope.size(), FirstDefiners::last_position) + 1);
    for (const Wanted each : std::exchange(open, {})) joining_at[definers.position_for(each.hash)].push_back(each);
    for (size_t i = 0; i < scope.size(); ++i) {
        if (i < joining_at.size()) append(open, std::move(joining_at[i]));
        if (!open.empty())
            ask(scope[i], *files[i]->elf);
        else if (i >= joining_at.size())
            break;
    }
}

void GlibcLookup::take(ObjectId user, ObjectId member, std::span<const Offer> offers,
                       std::vector<uint8_t>& is_settled) {
    const std::span<const Reference> references = process_[user].elf().references();
    std::vector<Binding>& bindings = process_.objects[user].bindings;
    const bool is_plain = member != main_program && process_.version_misses.empty();
    for (const Offer& offer : offers) {
        if (is_settled[offer.position] != 0) continue;
        Binding& binding = bindings[offer.position];
        if (is_plain && (offer.scope == SymbolScope::global || (offer.scope == SymbolScope::weak && !prefers_strong_)))
            binding = {member, offer.definition};
        else if (!accept(user, references[offer.position], member, offer, binding))
            continue;
        is_settled[offer.position] = 1;
    }
}

void GlibcLookup::bind(const std::vector<ObjectId>& objects, const std::vector<ObjectId>& scope, unsigned jobs) {
    constexpr uint32_t batch_size = 8192;
    constexpr size_t lookups_for_a_thread = 100'000;
    std::vector<const OpenedFile*> files(scope.size());
    std::ranges::transform(scope, files.begin(), [&](ObjectId member) { return process_[member].file.get(); });

    std::vector<Batch> batches;
    size_t to_look_up = 0;
    for (const ObjectId id : objects) {
        if (memo_.is_worth_keeping(*process_[id].file)) continue;
        const auto count = static_cast<uint32_t>(process_[id].elf().references().size());
        for (uint32_t first = 0; first == 0 || first < count; first += batch_size)
            batches.push_back({id, first, std::min(first + batch_size, count)});
        to_look_up += count;
    }
    const FirstDefiners definers(files, to_look_up);
    const auto worthwhile = static_cast<unsigned>(1 + (to_look_up * scope.size() / lookups_for_a_thread));
    for_each_in_parallel(batches.size(), worthwhile == 1 ? 1 : std::min(worthwhile, thread_count(jobs)),
                         [&](size_t i) { look_up(batches[i], scope, files, definers); });

    auto batch = batches.begin();
    for (const ObjectId id : objects) {
        const Object& object = process_[id];
        const std::span<const Reference> references = object.elf().references();
        process_.objects[id].bindings.resize(references.size());
        std::vector<uint8_t> is_settled(references.size());
        if (batch == batches.end() || batch->user != id) {
            if (prefers_itself(id))
                for (const auto& own : memo_.offers_to(*object.file, std::array{object.file.get()}))
                    take(id, id, *own.value, is_settled);
            for (const auto& [position, offers] : memo_.offers_to(*object.file, files))
                take(id, scope[position], *offers, is_settled);
        }
        for (; batch != batches.end() && batch->user == id; ++batch)
            for (const auto& [member, offers] : std::exchange(batch->offers, {})) take(id, member, offers, is_settled);
        if (!object.elf().relocations().has_protected_or_copied) continue;
        const std::vector<ObjectId> own_scope = scope_of(id, scope);
        for (uint32_t i = 0; i < references.size(); ++i)
            if (references[i].is_protected || references[i].use == Use::copy) apply_protection(id, i, own_scope);
    }
}

void GlibcLookup::apply_old_limits(ObjectId id, std::vector<ObjectId> scope, const LoadedAs& loaded_as) {
    const ElfFile& file = process_[id].elf();
    const GlibcFeatures& features = process_.runtime->features;
    scope = scope_of(id, std::move(scope));
    const auto is_overlooked = [&](ObjectId member, uint32_t definition) {
        const ElfSymbol symbol = process_[member].elf().symbols().at(definition);
        return !features.knows_absolute_symbols && symbol.value == 0 && symbol.type != SymbolType::tls;
    };
    for (uint32_t position = 0; position < file.references().size(); ++position) {
        const Reference& reference = file.references()[position];
        Binding& binding = process_.objects[id].bindings[position];
        const MaybeObject recorded = features.lets_symbols_move || file.library_of(reference).empty()
                                         ? no_object
                                         : loaded_as(file.library_of(reference));
        if ((recorded == no_object || binding.provider == recorded) &&
            (binding.provider == no_object || !is_overlooked(binding.provider.value(), binding.definition)))
            continue;
        binding = {};
        for (const ObjectId member : scope) {
            const std::optional<Offer> offer = find_offer(file, position, process_[member].elf());
            if (offer && !is_overlooked(member, offer->definition)) {
                if (accept(id, reference, member, *offer, binding)) break;
            } else if (member == recorded) {
                binding = {no_object, Binding::cut_short};
                break;
            }
        }
    }
}

/// True if the offer ends the lookup.
bool GlibcLookup::accept(ObjectId user, const Reference& reference, ObjectId member, const Offer& offer,
                         Binding& binding) {
    if (reference.use == Use::copy && member == main_program) return false;
    if (!process_.version_misses.empty() && trips_on_missing_versions(user, reference, member)) return true;
    if (offer.scope == SymbolScope::local) return false;

    const bool is_final = !prefers_strong_ || offer.scope != SymbolScope::weak;
    if (is_final || binding.provider == no_object) binding = {member, offer.definition};
    if (offer.scope == SymbolScope::unique) binding = claim_unique(user, reference, binding);
    return is_final;
}

void GlibcLookup::apply_protection(ObjectId user, uint32_t position, const std::vector<ObjectId>& scope) {
    const Reference& reference = process_[user].elf().references()[position];
    Binding& binding = process_.objects[user].bindings[position];
    if (binding.provider == no_object || binding.provider == user) return;
    if (reference.is_protected) {
        // The owner keeps its own, unless all that stands before it is a program's stub.
        Binding real;
        for (const ObjectId member : scope)
            if (const auto offer = find_offer(process_[user].elf(), position, process_[member].elf(), true);
                offer && accept(user, reference, member, *offer, real))
                break;
        if (real.provider != no_object && real.provider != user) binding = {user, reference.index};
        return;
    }
    const ElfFile& owner = process_[binding.provider.value()].elf();
    if (owner.notes().needs_indirect_access && process_.runtime->features.guards_protected_data &&
        owner.symbols().at(binding.definition).visibility == Visibility::protected_)
        process_.refusals.push_back({.flaw = Flaw::copied_protected_symbol,
                                     .loader_says = "error due to GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS",
                                     .detail = std::string(reference.name.text()),
                                     .path = process_[user].path});
}

// The first definition to be bound serves the whole process, across RTLD_LOCAL and whatever its version.
Binding GlibcLookup::claim_unique(ObjectId user, const Reference& reference, Binding found) {
    const bool is_copy = reference.use == Use::copy;
    const Binding first = is_copy ? Binding{user, reference.index} : found;
    const auto entry = unique_.try_emplace(reference.name, first).first;
    return is_copy ? found : entry->second;
}

// In most older loaders, an assertion fails where the very library that a version was recorded for has no version
// tables.
bool GlibcLookup::trips_on_missing_versions(ObjectId user, const Reference& reference, ObjectId member) {
    const ElfVersion& version = process_[user].elf().versions().at(reference.version);
    if (version.file.empty() || process_[member].elf().versions().in_use() ||
        process_.runtime->features.takes_unversioned_library)
        return false;
    for (VersionMiss& miss : process_.version_misses) {
        if (miss.requester != user || miss.library != member || miss.version != version.name) continue;
        miss.fatal = true;
        return true;
    }
    return false;
}

}  // namespace libdoctor
