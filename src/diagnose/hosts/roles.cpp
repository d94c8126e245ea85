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

bool mentions(const Binary& binary, std::string_view name) {
    return std::ranges::any_of(binary.code_and_data(),
                               [&](std::string_view part) { return find_bytes(part, name) != std::string_view::npos; });
}

}  // namespace libdoctor
