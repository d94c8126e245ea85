// The plain algorithm is this:
//
//     for each object, in relocation order
//         for each of its references
//             for each member of the scope, in order
//                 if the member has an acceptable definition (find_offer): bind to it, and go to the next reference
//
// Everything else here gives the same result sooner. A large file's references go through the scope in batches, on
// several threads. What one file offers another is kept for the next process, and so is the choice among equal offers.
// tests/unit/lookup_test.cpp compares the two.
#include "loader/glibc/lookup.h"

#include <algorithm>
#include <utility>

#include "format/elf/elf_file.h"
#include "support/cache_key.h"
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

    std::vector<std::vector<Wanted>> joining_at(definers.positions());
    if (!joining_at.empty())
        for (const Wanted each : std::exchange(open, {})) joining_at[definers.position_for(each.hash)].push_back(each);
    for (size_t i = 0; i < scope.size(); ++i) {
        if (i < joining_at.size()) append(open, std::move(joining_at[i]));
        if (!open.empty())
            ask(scope[i], *elf_of(*files[i]));
        else if (i >= joining_at.size())
            break;
    }
}

std::vector<GlibcLookup::Source> GlibcLookup::remembered_sources(ObjectId user, const std::vector<ObjectId>& scope,
                                                                 std::span<const OpenedFile* const> files) {
    const OpenedFile& file = *process_[user].file;
    std::vector<Source> sources;
    if (prefers_itself(user))
        for (const auto& own : offers_.offers_to(file, std::array{&file})) sources.push_back({user, *own.value});
    const auto partners = offers_.offers_to(file, files);
    sources.reserve(sources.size() + partners.size());
    for (const auto& [position, offers] : partners) sources.push_back({scope[position], *offers});
    return sources;
}

Choice GlibcLookup::choose(ObjectId user, std::span<const Source> sources) {
    const std::span<const Reference> references = process_[user].elf().references();
    Choice choice;
    std::vector<Binding> bindings(references.size());
    std::vector<uint8_t> is_settled(references.size());
    for (const auto [member, offers] : sources) {
        const bool is_plain = member != main_program && process_.version_misses.empty();
        for (const Offer& offer : offers) {
            if (is_settled[offer.position] != 0) continue;
            Binding& binding = bindings[offer.position];
            if (is_plain &&
                (offer.scope == SymbolScope::global || (offer.scope == SymbolScope::weak && !prefers_strong_)))
                binding = {member, offer.definition};
            else if (!take(user, references[offer.position], member, offer, binding))
                continue;
            else if (offer.scope == SymbolScope::unique && binding.provider == member)
                choice.unique.push_back(offer.position);
            is_settled[offer.position] = 1;
        }
    }
    choice.bindings = Bindings(std::move(bindings));
    for (const ObjectId provider : choice.bindings.providers())
        choice.sources.push_back(
            static_cast<uint32_t>(std::ranges::find(sources, provider, &Source::member) - sources.begin()));
    return choice;
}

void GlibcLookup::bind_to(ObjectId user, std::span<const Source> sources, const Choice& choice) {
    std::vector<ObjectId> providers(choice.sources.size());
    std::ranges::transform(choice.sources, providers.begin(), [&](uint32_t source) { return sources[source].member; });
    process_.objects[user].bindings = choice.bindings.with_providers(std::move(providers));
    claim_unique(user, choice.unique);
}

const Choice& GlibcLookup::remembered_choice(ObjectId user, std::span<const Source> sources) {
    CacheKey digest;
    digest.add(process_[user].file->serial).add(prefers_strong_ ? 1 : 0);
    for (const auto& [member, offers] : sources)
        digest.add(std::bit_cast<uintptr_t>(offers.data()) + (member == main_program ? 1 : 0));
    return choices_.get(digest.value(), [&] { return choose(user, sources); });
}

void GlibcLookup::bind(const std::vector<ObjectId>& objects, const std::vector<ObjectId>& scope) {
    constexpr uint32_t batch_size = 8192;
    constexpr size_t lookups_for_a_thread = 100'000;
    std::vector<const OpenedFile*> files(scope.size());
    std::ranges::transform(scope, files.begin(), [&](ObjectId member) { return process_[member].file.get(); });

    std::vector<Batch> batches;
    std::vector<bool> is_newcomer(process_.objects.size());
    size_t to_look_up = 0;
    for (const ObjectId id : objects) {
        is_newcomer[id] = !offers_.is_worth_keeping(*process_[id].file, process_[id].parent != no_object);
        if (!is_newcomer[id]) continue;
        const auto count = static_cast<uint32_t>(process_[id].elf().references().size());
        for (uint32_t first = 0; first == 0 || first < count; first += batch_size)
            batches.push_back({id, first, std::min(first + batch_size, count)});
        to_look_up += count;
    }
    const FirstDefiners definers(files, to_look_up);
    for_each_in_parallel(batches.size(), to_look_up * scope.size() < lookups_for_a_thread ? SIZE_MAX : 1,
                         [&](size_t i) { look_up(batches[i], scope, files, definers); });

    auto batch = batches.begin();
    for (const ObjectId id : objects) {
        std::vector<Source> sources = is_newcomer[id] ? std::vector<Source>() : remembered_sources(id, scope, files);
        for (; batch != batches.end() && batch->user == id; ++batch)
            for (const auto& [member, offers] : batch->offers) sources.push_back({member, offers});
        const bool may_recur = !is_newcomer[id] && std::ranges::none_of(sources, [&](const Source& each) {
            return is_newcomer[each.member];
        }) && std::ranges::count(process_.version_misses, id, &VersionMiss::requester) == 0;
        if (may_recur)
            bind_to(id, sources, remembered_choice(id, sources));
        else
            bind_to(id, sources, choose(id, sources));
        if (process_[id].elf().relocations().has_protected_or_copied) apply_protection(id, scope_of(id, scope));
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
    std::vector<Binding> bindings = process_[id].bindings.copy();
    for (uint32_t position = 0; position < bindings.size(); ++position) {
        const Reference& reference = file.references()[position];
        Binding& binding = bindings[position];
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
    process_.objects[id].bindings.change_to(std::move(bindings));
}

/// True if the offer ends the lookup.
bool GlibcLookup::take(ObjectId user, const Reference& reference, ObjectId member, const Offer& offer,
                       Binding& binding) {
    if (reference.use == Use::copy && member == main_program) return false;
    if (!process_.version_misses.empty() && trips_on_missing_versions(user, reference, member)) return true;
    if (offer.scope == SymbolScope::local) return false;

    const bool is_final = !prefers_strong_ || offer.scope != SymbolScope::weak;
    if (is_final || binding.provider == no_object) binding = {member, offer.definition};
    return is_final;
}

/// The same, and a unique symbol is claimed at once.
bool GlibcLookup::accept(ObjectId user, const Reference& reference, ObjectId member, const Offer& offer,
                         Binding& binding) {
    if (!take(user, reference, member, offer, binding)) return false;
    if (offer.scope == SymbolScope::unique && binding.provider == member)
        binding = claim_unique(user, reference, binding);
    return true;
}

void GlibcLookup::apply_protection(ObjectId user, const std::vector<ObjectId>& scope) {
    const ElfFile& file = process_[user].elf();
    const std::span<const Reference> references = file.references();
    std::vector<Binding> bindings = process_[user].bindings.copy();
    for (uint32_t position = 0; position < references.size(); ++position) {
        const Reference& reference = references[position];
        Binding& binding = bindings[position];
        if (binding.provider == no_object || binding.provider == user) continue;
        if (reference.is_protected) {
            // The owner keeps its own, unless all that stands before it is a program's stub.
            Binding real;
            for (const ObjectId member : scope)
                if (const auto offer = find_offer(file, position, process_[member].elf(), true);
                    offer && accept(user, reference, member, *offer, real))
                    break;
            if (real.provider != no_object && real.provider != user) binding = {user, reference.index};
        } else if (reference.use == Use::copy && process_.runtime->features.guards_protected_data) {
            const ElfFile& owner = process_[binding.provider.value()].elf();
            if (owner.notes().needs_indirect_access &&
                owner.symbols().at(binding.definition).visibility == Visibility::protected_)
                process_.refusals.push_back({.flaw = Flaw::copied_protected_symbol,
                                             .loader_says = "error due to GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS",
                                             .detail = std::string(reference.name.text()),
                                             .path = process_[user].path});
        }
    }
    process_.objects[user].bindings.change_to(std::move(bindings));
}

void GlibcLookup::claim_unique(ObjectId user, std::span<const uint32_t> positions) {
    if (positions.empty()) return;
    const std::span<const Reference> references = process_[user].elf().references();
    Bindings& bindings = process_.objects[user].bindings;
    std::vector<Binding> changed;
    for (const uint32_t position : positions) {
        const Binding claimed = claim_unique(user, references[position], bindings[position]);
        if (claimed == bindings[position]) continue;
        if (changed.empty()) changed = bindings.copy();
        changed[position] = claimed;
    }
    if (!changed.empty()) bindings = Bindings(std::move(changed));
}

// The first definition to be bound serves the whole process, across RTLD_LOCAL and whatever its version.
Binding GlibcLookup::claim_unique(ObjectId user, const Reference& reference, Binding found) {
    const bool is_copy = reference.use == Use::copy;
    for (auto [at, end] = unique_.equal_range(reference.name.hash()); at != end; ++at)
        if (const auto& [name, first] = at->second; first == found || name == reference.name)
            return is_copy ? found : first;
    unique_.emplace(reference.name.hash(), std::pair(reference.name, is_copy ? Binding{user, reference.index} : found));
    return found;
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
