#include "support/paths.h"

#include "support/text.h"

namespace libdoctor {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string directory_of(std::string_view path) {
    const size_t slash = path.rfind('/');
    if (slash == std::string_view::npos) return ".";
    return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string join_path(std::string_view directory, std::string_view name) {
    if (directory.empty() || is_absolute(name)) return std::string(name);
    std::string path;
    path.reserve(directory.size() + 1 + name.size());
    path += directory;
    if (!name.empty() && !path.ends_with('/')) path += '/';
    return path.append(name);
}

std::string normalize(std::string_view path) {
    if (is_absolute(path) && !path.ends_with('/') && !has_part(path, "/.") && !has_part(path, "//"))
        return std::string(path);
    std::vector<std::string_view> kept;
    for (const std::string_view part : split_words(path, "/")) {
        if (part == ".") continue;
        if (part == ".." && !kept.empty() && kept.back() != "..")
            kept.pop_back();
        else if (part != ".." || !is_absolute(path))
            kept.push_back(part);
    }
    std::string result = is_absolute(path) ? "/" : "";
    for (const std::string_view part : kept) result.append(result.empty() || result == "/" ? "" : "/").append(part);
    return result.empty() ? "." : result;
}

bool is_within(std::string_view path, std::string_view directory) {
    if (!path.starts_with(directory)) return false;
    return path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/';
}

std::string relative_path(std::string_view from, std::string_view to) {
    const auto from_parts = split_words(from, "/");
    const auto to_parts = split_words(to, "/");
    auto [up, down] = std::ranges::mismatch(from_parts, to_parts);
    std::string way;
    for (; up != from_parts.end(); ++up) way = join_path(way, "..");
    for (; down != to_parts.end(); ++down) way = join_path(way, *down);
    return way;
}

namespace {

bool ends_with_hash(std::string_view stem) {
    return stem.size() > 12 && stem[stem.size() - 9] == '-' &&
           stem.find_first_not_of("0123456789abcdef", stem.size() - 8) == std::string_view::npos;
}

}  // namespace

bool is_bundled_name(std::string_view name) {
    const std::string_view file = base_name(name);
    return ends_with_hash(file.substr(0, file.find('.')));
}

std::string_view library_stem(std::string_view name) {
    std::string_view stem = base_name(name);
    size_t suffix = stem.rfind('.');
    while (suffix != std::string_view::npos && !stem.substr(suffix).starts_with(".so."))
        suffix = stem.substr(0, suffix).rfind('.');
    stem = stem.substr(0, suffix);
    if (stem.ends_with(".so")) stem.remove_suffix(3);
    if (stem.ends_with(".dylib")) stem.remove_suffix(6);
    while (ends_with_hash(stem)) stem.remove_suffix(9);
    // A version may also stand before the suffix: libfoo-1.2.so, libpython3.11.so.
    if (!stem.empty() && is_letter(stem.back())) return stem;
    const size_t last_letter = stem.find_last_not_of("0123456789.");
    if (last_letter == std::string_view::npos || last_letter + 1 == stem.size()) return stem;
    if (stem[last_letter] == '-') return stem.substr(0, last_letter);
    return has_part(stem.substr(last_letter), ".") ? stem.substr(0, last_letter + 1) : stem;
}

std::string library_family(std::string_view name) {
    std::string stem = lowercase(library_stem(name));
    if (stem.ends_with(".dll")) stem.resize(stem.size() - 4);
    while (stem.starts_with("lib")) stem.erase(0, 3);
    return stem;
}

bool is_library_name(std::string_view name) {
    return name.ends_with(".so") || name.ends_with(".node") || name.ends_with(".dylib") ||
           has_part(base_name(name), ".so.") || is_dll_name(name);
}

bool is_dll_name(std::string_view name) {
    return name.size() > 4 && name[name.size() - 4] == '.' &&
           matches_any(lowercase(name.substr(name.size() - 3)), "dll pyd");
}

bool is_windows_path(std::string_view path) {
    return path.starts_with("\\\\") ||
           (path.size() > 2 && is_letter(path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/'));
}

std::string from_windows_path(std::string_view path) {
    if (path.starts_with(R"(\\?\UNC\)")) return "/UNC:" + replace_all(path.substr(7), "\\", "/");
    if (path.starts_with(R"(\\?\)")) path.remove_prefix(4);
    std::string own = replace_all(path, "\\", "/");
    if (!is_windows_path(path)) return own;
    if (own[0] == '/') return "/UNC:" + own.substr(1);
    if (own[0] >= 'a') own[0] = static_cast<char>(own[0] - 'a' + 'A');
    return "/" + own;
}

bool is_on_drive(std::string_view path) {
    return path.starts_with("/UNC:/") || (path.size() > 2 && path[0] == '/' && is_letter(path[1]) && path[2] == ':' &&
                                          (path.size() == 3 || path[3] == '/'));
}

std::string to_windows_path(std::string_view path) {
    if (path.starts_with("/UNC:/")) return "\\" + replace_all(path.substr(5), "/", "\\");
    if (!is_on_drive(path)) return replace_all(path, "/", "\\");
    return replace_all(path.substr(1), "/", "\\") + (path.size() == 3 ? "\\" : "");
}

}  // namespace libdoctor
