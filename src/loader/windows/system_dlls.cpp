#include "loader/windows/system_dlls.h"

#include <array>
#include <unordered_set>

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view system_dll_table =
#include "system/host.h"
#include "system_dlls.inc"
    ;

// From Microsoft's "Determining which DLLs to redistribute".
constexpr auto redistributables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"vcruntime140.dll vcruntime140_1.dll vcruntime140_threads.dll msvcp140.dll msvcp140_?.dll "
     "msvcp140_atomic_wait.dll msvcp140_codecvt_ids.dll "
     "concrt140.dll vcomp140.dll vccorlib140.dll vcamp140.dll mfc140.dll mfc140u.dll",
     "2015+"},
    {"msvcr120.dll msvcp120.dll vcomp120.dll mfc120.dll mfc120u.dll", "2013"},
    {"msvcr110.dll msvcp110.dll vcomp110.dll mfc110.dll mfc110u.dll", "2012"},
    {"msvcr100.dll msvcp100.dll vcomp100.dll mfc100.dll mfc100u.dll", "2010"},
    {"microsoft.vc90.crt microsoft.vc90.mfc microsoft.vc90.openmp msvcr90.dll msvcp90.dll", "2008"},
    {"microsoft.vc80.crt microsoft.vc80.mfc microsoft.vc80.openmp msvcr80.dll msvcp80.dll", "2005"},
});

}  // namespace

bool is_dll_of_windows(std::string_view name) {
    static const std::unordered_set<std::string_view> names = [] {
        const std::vector<std::string_view> words = split_words(system_dll_table.substr(system_dll_table.find('\n')));
        return std::unordered_set(words.begin(), words.end());
    }();
    return names.contains(name);
}

// ucrtbase is not on the registry's list, but from Windows 10 on it is treated in the same way.
bool is_known_dll(std::string_view name) {
    static const std::vector<std::string_view> names = split_words(
        "ntdll.dll kernel32.dll kernelbase.dll user32.dll gdi32.dll advapi32.dll ole32.dll oleaut32.dll combase.dll "
        "shell32.dll shlwapi.dll rpcrt4.dll sechost.dll ws2_32.dll msvcrt.dll ucrtbase.dll");
    static const std::vector<std::string> registered = known_dlls();
    return contains(names, name) || contains(registered, name);
}

std::string_view redistributable_of(std::string_view name) {
    for (const auto& [names, release] : redistributables)
        if (matches_any(name, names)) return release;
    return {};
}

std::string_view driver_of_dll(std::string_view name) {
    if (matches_any(name, "nvcuda.dll nvml.dll nvcuvid.dll nvencodeapi*.dll nvapi*.dll")) return "the NVIDIA driver";
    return matches_any(name, "opencl.dll vulkan-1.dll") ? "a graphics driver" : "";
}

}  // namespace libdoctor
