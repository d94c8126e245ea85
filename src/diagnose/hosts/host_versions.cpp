#include "diagnose/hosts/host_versions.h"

#include <fmt/format.h>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {}  // namespace

std::string version_in_path(std::string_view path, std::string_view word) {
    std::string version;
    if (word.empty()) return version;
    for (size_t at = path.find(word); at != std::string_view::npos; at = path.find(word, at + 1)) {
        std::string_view rest = path.substr(at + word.size());
        const bool is_directory = rest.starts_with('/');
        rest.remove_prefix(is_directory ? 1 : 0);
        std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
        number = number.substr(0, std::min(number.find('.', number.find('.') + 1), number.find_last_not_of('.') + 1));
        if (is_directory ? rest.substr(number.size()).starts_with('/') && !number.empty() : has_part(number, "."))
            version = number;
    }
    return version;
}

std::string version_of_host(const FileTree& files, const std::string& path, const Binary& binary,
                            const HostKind& kind) {
    const std::string real = files.resolved(path);
    if (base_name(real).starts_with("luajit")) return "5.1";
    std::string version = version_in_path(base_name(real), kind.versioned);
    for (const std::string_view needed : binary.needed_names())
        if (version.empty()) version = version_in_path(needed, kind.versioned);
    return version.empty() ? version_in_path(directory_of(real) + "/", kind.versioned) : version;
}

}  // namespace libdoctor
