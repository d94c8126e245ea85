#include "diagnose/hosts/placement.h"

#include "diagnose/core/unresolved.h"

namespace libdoctor {

Unresolved::Unresolved(const Process& process) {
    constexpr size_t most_symbols = 32;
    for (const Request& request : process.requests)
        if (request.stage > 0 && is_unmet(request)) add_once(libraries, request.name);
    OpenSymbols open;
    for (ObjectId id = 0; id < process.objects.size(); ++id)
        if (process[id].stage > 0) append(open, open_symbols(process, id));
    for (size_t i = 0; i < open.size(); i += 1 + (open.size() / most_symbols))
        symbols.push_back(open[i].reference->name);
    count = libraries.size() + open.size();
}

bool Unresolved::has_library(std::string_view name) const { return contains(libraries, name); }

size_t Unresolved::supplied_by(const Binary& binary) const {
    if (binary.count_exported(symbols) == 0) return 0;
    return static_cast<size_t>(
        std::ranges::count_if(symbols, [&](const SymbolName& name) { return binary.has_export(name); }));
}

}  // namespace libdoctor
