#include <fmt/format.h>

#include "diagnose/core/shipped_files.h"
#include "diagnose/policy/rules.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// From Microsoft's "Windows API sets": those of Windows 7, and those that the Universal CRT's update adds to it.
bool windows_7_has_api_set(std::string_view name) {
    constexpr std::string_view of_core =
        "console datetime debug delayload errorhandling fibers file handle heap interlocked io libraryloader "
        "localization localregistry memory misc "
        "namedpipe processenvironment processthreads profile rtlsupport string synch sysinfo threadpool timezone util "
        "xstate";
    return matches_any(name,
                       "api-ms-win-crt-* api-ms-win-security-base-l1-1-0.dll api-ms-win-service-* "
                       "api-ms-win-core-file-l?-?-0.dll api-ms-win-core-localization-l1-2-0.dll") ||
           std::ranges::any_of(split_words(of_core), [&](std::string_view each) {
               return name == fmt::format("api-ms-win-core-{}-l1-1-0.dll", each);
           });
}

bool comes_with_windows(const ShippedFile& shipped, std::string_view name) {
    return std::ranges::any_of(shipped.object().needs, [&](RequestId need) {
        const Request& request = shipped.context.process.requests[need];
        return request.name == name && !ships_with_target(shipped.context, request.object);
    });
}

// Each function's page in Microsoft's documentation names Windows 8 or later.
constexpr std::string_view functions_after_windows_7 =
    "CreateFile2 GetCurrentThreadStackLimits GetProcessMitigationPolicy GetSystemTimePreciseAsFileTime "
    "SetProcessInformation SetProcessMitigationPolicy "
    "SetThreadDescription WaitOnAddress WakeByAddress* ProcessPrng";

}  // namespace

void check_windows_release(ShippedFile& shipped) {
    if (shipped.policy.windows != 7) return;
    const Binary& file = *shipped.object().binary;
    std::vector<std::string> newer;
    for (const std::string_view name : file.needed_names())
        if (const std::string lower = lowercase(name);
            lower.starts_with("api-ms-")
                ? !windows_7_has_api_set(lower)
                : matches_any(lower, "combase.dll shcore.dll d3d12.dll icu*.dll") && comes_with_windows(shipped, name))
            add_once(newer, name);
    for (const Reference& reference : file.references())
        if (matches_any(reference.name.text(), functions_after_windows_7) &&
            comes_with_windows(shipped, file.library_of(reference)))
            add_once(newer, reference.name.text());
    if (file.is_program() && version_less("6.1", file.minimum_os()))
        newer.push_back("subsystem version " + file.minimum_os());
    if (newer.empty()) return;
    shipped.violate(Cause::minimum_os, fmt::format("needs {}, which Windows 7 does not have", listed(newer)))
        .propose({.summary = "Rebuild it for Windows 7, with a toolchain that still supports that",
                  .flags = "/D_WIN32_WINNT=0x0601"});
}

}  // namespace libdoctor
