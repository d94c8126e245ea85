#include "diagnose/hosts/abi_numbers.h"

#include <fmt/format.h>

#include "format/bytes.h"

namespace libdoctor {
namespace {

/// The rest of the first string that starts so, and in which a digit comes next.
std::string_view constant_after(const Binary& binary, std::string_view start) {
    constexpr size_t longest = 100;
    std::string_view rest = binary.constants_from(start);
    for (size_t at = find_bytes(rest, start); at != std::string_view::npos; at = find_bytes(rest, start)) {
        rest.remove_prefix(at + start.size());
        if (!rest.empty() && is_digit(rest[0])) return up_to_nul(rest.substr(0, longest));
    }
    return {};
}

constexpr std::string_view node_entry_point = "node_register_module_v";

/// An add-on that registers itself hands over {version, flags, null, file name, function, function, name, ...}.
std::string registered_node_abi(const Binary& addon) {
    constexpr uint32_t newest_plausible = 1000;
    const uint64_t word = addon.architecture().wide ? 8 : 4;
    const std::map<uint64_t, uint64_t> pointers = addon.relocated_pointers();
    const auto is_text = [&](uint64_t address) {
        const auto pointer = pointers.find(address);
        if (pointer == pointers.end()) return false;
        const std::string_view text = up_to_nul(addon.bytes_at(pointer->second).substr(0, 256));
        return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    };
    for (const auto& [file_name, target] : pointers) {
        const Bytes module(addon.bytes_at(file_name - word - 8), addon.architecture().order);
        if (!module.holds(0, 8 + word) || module.word(8, word == 8) != 0 || pointers.contains(file_name - word) ||
            pointers.contains(file_name - word - 8))
            continue;
        const auto version = module.read<uint32_t>(0);
        if (version > 0 && version < newest_plausible && module.read<uint32_t>(4) < 8 && is_text(file_name) &&
            is_text(file_name + (3 * word)))
            return std::to_string(version);
    }
    return {};
}

std::string node_abi_of_plugin(const Object& addon, std::string_view required) {
    const Binary& binary = *addon.binary;
    // Node-API is stable, and has no such number.
    if (binary.has_any_export(fmt::format("napi_register_module_v1 {}{}", node_entry_point, required))) return {};
    for (const Definition& each : binary.exports())
        if (each.name.starts_with(node_entry_point)) return std::string(each.name.substr(node_entry_point.size()));
    const bool registers =
        std::ranges::count(binary.references(), SymbolName("node_module_register"), &Reference::name) > 0;
    return registers ? registered_node_abi(binary) : "";
}

/// Its "magic block" is {length, version, FUNC_MAX_ARGS, INDEX_MAX_KEYS, NAMEDATALEN, ...}.
std::string postgres_abi_of_plugin(const Object& plugin, std::string_view /*required*/) {
    constexpr std::string_view usual_limits("\x64\0\0\0\x20\0\0\0\x40\0\0\0", 12);
    for (const std::string_view part : plugin.binary->code_and_data())
        if (const size_t at = find_bytes(part, usual_limits); at != std::string_view::npos && at >= 4)
            if (const auto version = Bytes(part, std::endian::little).read<uint32_t>(at - 4);
                version >= 800 && version < 10'000)
                return std::to_string(version / 100);
    return {};
}

std::string php_abi_of(const Binary& binary) {
    const std::string_view rest = constant_after(binary, "API2");
    return matches(rest, "???????,*TS*") ? "API2" + std::string(rest) : "";
}

/// Its function only returns a constant: `mov eax, N` on x86, and `mov w0, N` on ARM.
std::string node_api_of_plugin(const Object& addon, std::string_view highest) {
    constexpr uint32_t highest_plausible = 1000;  // An experimental build has a far higher one, and is accepted.
    const Binary& binary = *addon.binary;
    const std::string_view code =
        binary.bytes_at(binary.exports_named(std::string_view("node_api_module_get_api_version_v1"))[0].address)
            .substr(0, 16);
    const Bytes bytes(code, std::endian::little);
    uint32_t version = 0;
    if (const size_t at = code.find('\xb8'); binary.architecture().cpu == Cpu::x86_64 && bytes.holds(at, 5))
        version = bytes.read<uint32_t>(at + 1);
    for (uint64_t at = 0; binary.architecture().cpu == Cpu::aarch64 && version == 0 && bytes.holds(at, 4); at += 4)
        if ((bytes.read<uint32_t>(at) & 0xffe0001fU) == 0x52800000) version = bytes.read<uint32_t>(at) >> 5U & 0xffffU;
    return version > leading_number(highest) && version < highest_plausible ? std::to_string(version) : "";
}

/// From the version matrix in Node.js's documentation. From Node.js 22 on it depends on the minor release.
std::string node_api_of_host(const Binary& host) {
    const unsigned long abi = leading_number(constant_after(host, node_entry_point));
    if (abi == 0 || abi > 120) return {};  // Node.js 21
    return abi >= 108 ? "9" : "8";         // Node.js 18
}

std::string perl_api_of_host(const Binary& host) {
    const std::vector<Definition> version = host.exports_named(std::string_view("PL_version"));
    const std::string_view byte = version.empty() ? "" : host.bytes_at(version[0].address);
    return byte.empty() ? "" : "5." + std::to_string(static_cast<int>(byte[0]));
}

/// The handshake of a module names the release of Perl that it was built for, such as "v5.36.0".
std::string perl_api_of_plugin(const Object& module, std::string_view /*required*/) {
    const bool shakes_hands =
        std::ranges::count(module.binary->references(), SymbolName("Perl_xs_handshake"), &Reference::name) > 0;
    const std::string_view rest = shakes_hands ? constant_after(*module.binary, "v5.") : "";
    return matches(rest, "??.0") ? "5." + std::string(rest.substr(0, 2)) : "";
}

struct AbiCheck {
    std::string_view host;
    std::string_view label;
    std::string_view host_export;
    std::string_view plugin_export;  ///< Empty if there is none that all plugins have.
    std::string (*of_host)(const Binary&);
    std::string (*of_plugin)(const Object&, std::string_view required);
};

constexpr auto abi_checks = std::to_array<AbiCheck>({
    {"Node.js", "NODE_MODULE_VERSION", "node_module_register", "",
     [](const Binary& host) { return std::string(constant_after(host, node_entry_point)); }, node_abi_of_plugin},
    {"Node.js", "Node-API version", "node_module_register", "node_api_module_get_api_version_v1", node_api_of_host,
     node_api_of_plugin},
    {"Perl", "release", "Perl_xs_handshake", "", perl_api_of_host, perl_api_of_plugin},
    {"PostgreSQL", "major version", "load_external_function", "Pg_magic_func",
     [](const Binary& host) {
         const std::string_view version = constant_after(host, "(PostgreSQL) ");
         return version.empty() ? std::string() : std::to_string(leading_number(version));
     },
     postgres_abi_of_plugin},
    {"PHP", "build id", "zend_register_module_ex", "get_module", php_abi_of,
     [](const Object& plugin, std::string_view) { return php_abi_of(*plugin.binary); }},
});

}  // namespace

std::optional<AbiMismatch> abi_mismatch(const Process& process, ObjectId plugin) {
    for (const AbiCheck& check : abi_checks) {
        if (!check.plugin_export.empty() && !process[plugin].binary->has_export(check.plugin_export)) continue;
        const SymbolName marker(check.host_export);
        // The host's code may be in a library, such as libnode or Apache's libphp.
        const auto host = std::ranges::find_if(process.objects, [&](const Object& object) {
            return object.stage < process[plugin].stage && object.binary != nullptr &&
                   object.binary->has_export(marker);
        });
        std::string required = host == process.objects.end() ? "" : check.of_host(*host->binary);
        std::string built_for = required.empty() ? "" : check.of_plugin(process[plugin], required);
        if (!built_for.empty() && built_for != required)
            return AbiMismatch{check.host, check.label, std::move(built_for), std::move(required)};
    }
    return std::nullopt;
}

}  // namespace libdoctor
