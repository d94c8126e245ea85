#include "diagnose/hosts/roles.h"

#include "knowledge/hosts.h"

namespace libdoctor {

bool lies_in_library_directory(const std::string& path) {
    return matches_any(base_name(directory_of(path)), "lib lib32 lib64 libx32 *-linux-gnu* *-linux-musl*");
}

bool is_named_for_linking(std::string_view path) { return base_name(path).starts_with("lib"); }

bool is_meant_for_linking(const std::string& path, const Binary& library, bool was_installed) {
    return is_named_for_linking(path) && library.can_be_linked_to() &&
           (lies_in_library_directory(path) || (!was_installed && has_part(library.true_name(path), ".so.")));
}

bool opens_libraries(const Binary& binary) {
    static const auto openers = [] {
        const std::vector<std::string_view> names = split_words(dlopen_and_wrappers());
        return std::vector<SymbolName>(names.begin(), names.end());
    }();
    return std::ranges::any_of(binary.references(), [](const Reference& each) { return contains(openers, each.name); });
}

bool has_own_exports(const Binary& program) {
    const auto copies = static_cast<size_t>(std::ranges::count(program.references(), Use::copy, &Reference::use));
    return program.strong_exports(copies + 1).size() > copies ||
           std::ranges::any_of(program.exports(), &Definition::is_function);
}

Constants::Constants(const Binary& binary) {
    const std::string_view section = binary.section(".rodata");
    parts_ = section.empty() ? binary.code_and_data() : std::vector{section, binary.section(".data")};
}

bool Constants::has_text(std::string_view text) const {
    return std::ranges::any_of(parts_,
                               [&](std::string_view part) { return find_bytes(part, text) != std::string_view::npos; });
}

bool Constants::has_string(std::string_view word) const {
    const std::string ended = std::string(word) + '\0';
    return std::ranges::any_of(parts_, [&](std::string_view part) { return part.starts_with(ended); }) ||
           has_text('\0' + ended);
}

bool names_plugin(const Binary& host, const std::string& plugin) {
    const std::string folder = "/" + std::string(base_name(directory_of(plugin)));
    return std::ranges::any_of(host.code_and_data(), [&](std::string_view bytes) {
        return find_bytes(bytes, library_stem(plugin)) != std::string_view::npos ||
               (!lies_in_library_directory(plugin) && find_bytes(bytes, folder) != std::string_view::npos);
    });
}

}  // namespace libdoctor
