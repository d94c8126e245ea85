#include "diagnose/core/unresolved.h"

#include "support/demangle.h"
#include "support/text.h"

namespace libdoctor {

OpenSymbols open_symbols(const Process& process, ObjectId id) {
    const Object& object = process[id];
    OpenSymbols open;
    const std::span<const Reference> references =
        object.bindings.unbound().empty() ? std::span<const Reference>() : object.binary->references();
    for (const uint32_t position : object.bindings.unbound()) {
        const Reference& reference = references[position];
        // Of several uses of one symbol, the ones that cannot wait come first.
        const bool may_be_null = reference.weak && object.bindings[position].definition != Binding::cut_short;
        if (may_be_null || (!open.empty() && open.back().reference->index == reference.index)) continue;
        open.push_back({&reference, object.is_lazy && reference.use == Use::call ? When::first_call : When::load});
    }
    if (!open.empty() && !contains(process.stages.back().members, id))
        std::erase_if(open, [](const OpenSymbol& symbol) { return symbol.when == When::first_call; });

    return open;
}

bool is_fatal(const Process& process, const Refusal& refusal) {
    return refusal.request == no_request || !process.requests[refusal.request.value()].is_optional();
}

bool loads(const Process& process) {
    if (process.start != Start::dynamic) return process.start == Start::static_program;
    if (std::ranges::any_of(process.requests, is_unmet)) return false;
    if (std::ranges::any_of(process.refusals, [&](const Refusal& each) { return is_fatal(process, each); }))
        return false;
    if (std::ranges::any_of(process.version_misses, &VersionMiss::fatal)) return false;
    for (ObjectId id = 0; id < process.objects.size(); ++id)
        if (!open_symbols(process, id).empty()) return false;
    return true;
}

std::string mention(std::string_view first, size_t count) {
    return count == 1 ? readable_name(first) : counted(count, "symbol");
}

SymbolNeed describe_symbol(const Binary& binary, std::string_view name, std::string_view version) {
    return {.name = binary.spelling(name), .version = std::string(version), .demangled = demangle(name)};
}

std::vector<SymbolNeed> describe_symbols(const Binary& binary, const OpenSymbols& symbols) {
    std::vector<SymbolNeed> needs;
    needs.reserve(symbols.size());
    for (const OpenSymbol& symbol : symbols) {
        needs.push_back(describe_symbol(binary, symbol.name(), binary.version_of(*symbol.reference)));
        needs.back().when = symbol.when;
    }
    return needs;
}

}  // namespace libdoctor
