#include "environment/python/interpreter.h"

#include "format/bytes.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// PyImport_Inittab points to pairs of a name and a function, which end with a null name.
std::set<std::string, std::less<>> builtin_modules(const Binary& core) {
    constexpr uint64_t most_modules = 1000;
    const std::vector<Definition> table = core.exports_named(std::string_view("PyImport_Inittab"));
    if (table.empty()) return {};
    const bool wide = core.architecture().wide;
    const std::map<uint64_t, uint64_t> relocated = core.relocated_pointers();
    const auto pointer_at = [&](uint64_t address) -> uint64_t {
        if (const auto found = relocated.find(address); found != relocated.end()) return found->second;
        const Bytes bytes(core.bytes_at(address), core.architecture().order);
        return bytes.holds(0, 8) ? bytes.word(0, wide) : 0;
    };
    const std::vector<Definition> exported = core.exports_named(std::string_view("_PyImport_Inittab"));
    const uint64_t first = exported.empty() ? pointer_at(table[0].address) : exported[0].address;
    std::set<std::string, std::less<>> names;
    for (uint64_t i = 0; i < most_modules && first != 0; ++i) {
        const uint64_t name = pointer_at(first + (i * (wide ? 16 : 8)));
        if (name == 0) break;
        names.emplace(up_to_nul(core.bytes_at(name).substr(0, 256)));
    }
    if (!names.contains("sys")) names.clear();
    return names;
}

}  // namespace

std::string extension_suffix_of(const Binary& core) {
    const std::string_view suffix = up_to_nul(core.constants_from(".cpython-3").substr(0, 100));
    return suffix.ends_with(".so") ? std::string(suffix) : "";
}

PythonBuild read_python_build(const Binary& core) { return {extension_suffix_of(core), builtin_modules(core)}; }

bool has_python_entry_point(std::string_view path, const Binary& module) {
    const std::string_view name = base_name(path).substr(0, base_name(path).find('.'));
    // A package's __init__ takes the name of its folder, and a name that is not ASCII is encoded.
    return module.has_export(std::string_view("PyInit_" + std::string(name))) ||
           std::ranges::any_of(module.exports(),
                               [](const Definition& each) { return matches_any(each.name, "PyInit* PyModExport*"); });
}

}  // namespace libdoctor
