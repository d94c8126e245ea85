#include "diagnose/plugins.h"

#include "diagnose/faults.h"
#include "support/text.h"

namespace libdoctor {

const HostKind* recognise_plugin(const Process& process, ObjectId library) {
    const std::vector<Definition> exports = process[library].binary->exports();
    for (const HostKind& kind : host_kinds())
        if (std::ranges::any_of(exports,
                                [&](const Definition& each) { return matches_any(each.name, kind.entry_points); }))
            return &kind;

    OpenSymbols lacking;
    for (const ObjectId id : process.stages.back().members) append(lacking, open_symbols(process, id));
    for (const HostKind& kind : host_kinds())
        if (!lacking.empty() &&
            std::ranges::all_of(lacking, [&](auto& symbol) { return matches_any(symbol.name(), kind.api); }))
            return &kind;
    return nullptr;
}

}  // namespace libdoctor
