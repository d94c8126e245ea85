#include "judge/remarks.h"

#include <fmt/format.h>

#include "diagnose/core/rule.h"
#include "diagnose/gpu/gpu.h"
#include "knowledge/hosts.h"
#include "loader/macos_libraries.h"
#include "support/escape.h"
#include "support/text.h"
#include "system/host.h"

namespace libdoctor {
namespace {

bool is_needed_strongly(const Process& process, ObjectId id) {
    return std::ranges::any_of(process.requests,
                               [&](const Request& each) { return each.object == id && !each.is_optional(); });
}

void add_macos_remarks(TargetReport& report, const Context& context) {
    const Process& process = context.process;
    const ObjectId top = context.launch.program.empty() ? context.target().value() : main_program;
    const std::string promised = process[top].binary->minimum_os();
    const bool is_this_mac = !context.launch.in_root && host_system() == context.platform().name;
    if (is_this_mac && context.loader.machine().processor == "aarch64" &&
        context.launch.architecture.cpu == Cpu::x86_64)
        report.remarks.emplace_back(
            "It is for x86_64, so on this Mac it needs Rosetta, and so do all of its libraries.");
    for (const ObjectId id : process.stages.back().members) {
        if (is_this_mac && is_quarantined(process[id].path))
            report.remarks.push_back(fmt::format(
                "{} is quarantined, so Gatekeeper may refuse it. If you trust it: xattr -d com.apple.quarantine {}",
                context.name(id), shell_path(process[id].path)));
        if (process[id].binary->is_opaque())
            add_once(report.remarks,
                     "This was checked for macOS. Its system libraries were assumed to be there, and their symbols "
                     "were not checked. --sdk checks them.");
        if (const MacosLibraries* listed =
                process[id].binary->is_opaque() ? macos_libraries_at(process[id].path) : nullptr;
            listed != nullptr && version_less(promised, listed->since) && is_needed_strongly(process, id))
            report.remarks.push_back(
                fmt::format("{} came with macOS {}, so {} does not load on the {} that it was built for.",
                            context.name(id), listed->since, context.name(top), promised));
        if (const std::string minimum = process[id].binary->minimum_os(); version_less(promised, minimum))
            report.remarks.push_back(
                fmt::format("{} was built for macOS {}, which is newer than the {} of {}. dyld loads it anyway, but on "
                            "an older system it may lack symbols.",
                            context.name(id), minimum, promised, context.name(top)));
    }
}

}  // namespace

void add_remarks(TargetReport& report, const Context& context, const Diagnosis& diagnosis) {
    const Process& process = context.process;
    if (context.launch.assumes_system && on_unix.has(context.platform())) {
        report.remarks.emplace_back(
            "It is for another system than this, so only its policy and the files that ship with it were checked.");
        return;
    }
    if (process.start == Start::unknown_interpreter && !diagnosis.has_error())
        report.remarks.emplace_back("Its loader is neither glibc's nor musl's, so the result is unknown.");
    if (process.runtime && process.runtime->is_assumed && process.runtime->libc)
        report.remarks.push_back(
            fmt::format("There is no loader here, so {}'s usual rules were assumed.", name_of(*process.runtime->libc)));
    if (process.start == Start::dynamic && context.target() != no_object && on_macos.has(context.platform()))
        add_macos_remarks(report, context);
    if (on_windows.has(context.platform()) && !context.launch.has_system_files())
        report.remarks.emplace_back(
            "This was checked for Windows. Its own DLLs were assumed to be there. To check them too, pass drive C: as "
            "--root.");
    if (on_android.has(context.platform()))
        report.remarks.push_back(
            context.launch.app.min_level == 0
                ? "This was checked for Android. Name the oldest API level to support with --policy android-N."
                : fmt::format("This was checked for Android, from API level {} on.", context.launch.app.min_level));
    if (process.start == Start::dynamic && context.target() != no_object) append(report.remarks, gpu_remarks(context));
    if (process.has_unchecked_signatures)
        report.remarks.emplace_back(
            "Code signatures were not checked, because this build of libdoctor cannot compute checksums.");
    if (!diagnosis.provided.empty())
        report.remarks.push_back(
            fmt::format("{} {} to be supplied at run time, and what comes from there was not checked.",
                        listed(diagnosis.provided), diagnosis.provided.size() == 1 ? "is" : "are"));
    if (!diagnosis.unseen.empty())
        report.remarks.push_back(fmt::format(
            "It expects {} from its host, and no visible file defines that. Use --host or --sdk to check it.",
            listed(diagnosis.unseen)));
    if (process.runtime && on_linux.has(context.platform()) && !context.launch.in_root &&
        context.launch.has_system_files() && !runs_on(process.runtime->architecture, context.loader.machine()))
        report.remarks.push_back(fmt::format("It is for {}, so this machine needs an emulator to run it.",
                                             process.runtime->architecture.name()));
    if (diagnosis.left_to_host > 0 && context.left_to_host != nullptr && !context.left_to_host->supplier.empty())
        report.remarks.push_back(
            fmt::format("It needs a host that has loaded {} first. To check it there, use --host and --after-global.",
                        context.shown(context.left_to_host->supplier)));
    else if (diagnosis.left_to_host > 0)
        report.remarks.push_back(fmt::format(
            "It expects some symbols from {}, and no such host was found. To check them, name the program with --host.",
            context.plugin_of == nullptr ? "the program that it was linked for" : context.plugin_of->name));
}

}  // namespace libdoctor
