#include "loader/platform.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr Platform linux_platform{
    .id = PlatformId::linux,
    .name = "Linux",
    .format = BinaryFormat::elf,
    .library_suffix = ".so",
    .library_path_variable = "LD_LIBRARY_PATH",
    .preload_variable = "LD_PRELOAD",
    .preload_separators = " :",
    .origin_token = "$ORIGIN",
    .other_origin_token = "${ORIGIN}",

    .distrusts_origin = true,
    .a_binary = "an ELF file",
    .after_refusal = "the loader looks no further",
    .is_privileged = "runs with extra rights (setuid, setgid or file capabilities)",
    .relink_advice = "Relink it with these flags, placed after the object files",
    .bind_now_variable = "LD_BIND_NOW",
    .no_undefined_flag = "-Wl,-z,defs",
};

constexpr Platform apple_platform{
    .id = PlatformId::macos,
    .name = "macOS",
    .format = BinaryFormat::mach_o,
    .library_suffix = ".dylib",
    .page_size = 16384,
    .ignores_case = true,
    .library_path_variable = "DYLD_LIBRARY_PATH",
    .framework_path_variable = "DYLD_FRAMEWORK_PATH",
    .preload_variable = "DYLD_INSERT_LIBRARIES",
    .preload_separators = ":",
    .origin_token = "@loader_path",
    .other_origin_token = "@executable_path",
    .program_token = "@executable_path",
    .search_prefix = "@rpath/",
    .symbol_prefix = "_",
    .system_paths = "/usr/lib/* /System/Library/* /System/iOSSupport/* /System/DriverKit/*",
    .has_libraries_in_files = false,
    .has_two_level_namespace = true,
    .inherits_search_paths = true,
    .resolves_origin = true,
    .has_slices = true,
    .has_install_names = true,
    .a_binary = "a Mach-O file",
    .after_refusal = "dyld finds no other",
    .is_privileged = "is restricted (hardened runtime, setuid, or a part of macOS)",
    .relink_advice = "Relink it with the library",
};

constexpr Platform windows_platform{
    .id = PlatformId::windows,
    .name = "Windows",
    .format = BinaryFormat::pe,
    .list_separator = ";",
    .library_suffix = ".dll",
    .ignores_case = true,
    .library_path_variable = "PATH",
    .has_two_level_namespace = true,
    .a_binary = "a Windows DLL or program",
    .after_refusal = "Windows looks no further",
};

constexpr Platform android_platform{
    .id = PlatformId::android,
    .name = "Android",
    .format = BinaryFormat::elf,
    .library_suffix = ".so",
    .page_size = 16384,
    .origin_token = "$ORIGIN",
    .other_origin_token = "${ORIGIN}",
    .has_libraries_in_files = false,
    .a_binary = "an ELF file",
    .after_refusal = "the linker looks no further",
};

/// In the order of PlatformId.
constexpr std::array platforms{&linux_platform, &apple_platform, &windows_platform, &android_platform};

}  // namespace

const Platform& platform_of(PlatformId id) { return *platforms.at(static_cast<size_t>(id)); }

const Platform& usual_platform_of(BinaryFormat format) {
    return **std::ranges::find(platforms, format, &Platform::format);
}

std::vector<std::string_view> Platform::entries_of(std::string_view list) const {
    return list.empty() ? std::vector<std::string_view>() : split(list, list_separator);
}

std::string Platform::list_of(const std::vector<std::string_view>& entries) const {
    return fmt::to_string(fmt::join(entries, list_separator));
}

std::string Platform::with_origin(std::string_view entry, std::string_view origin) const {
    if (!has_part(entry, other_origin_token)) return replace_all(entry, origin_token, origin);
    return replace_all(replace_all(entry, other_origin_token, origin_token), origin_token, origin);
}

bool Platform::is_system_path(std::string_view path) const { return matches_any(path, system_paths); }

std::string_view searched_tail(std::string_view name) {
    const std::string_view leaf = base_name(name);
    const size_t at = name.rfind(fmt::format("{}.framework/", leaf));
    return at == std::string_view::npos || (at > 0 && name[at - 1] != '/') ? leaf : name.substr(at);
}

}  // namespace libdoctor
