#include "jobs/run/crashes.h"

#include <csignal>

#include <fmt/format.h>

#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/linux/command.h"

namespace libdoctor {
namespace {

/// What the first bytes of an x86 instruction show.
std::string_view instruction_set_of(std::string_view code) {
    if (code.starts_with('\x62')) return "AVX-512";
    return code.starts_with('\xc4') || code.starts_with('\xc5') ? "AVX, AVX2, FMA or BMI" : "";
}

/// Compilers put these where a program must stop: ud2 and ud1 on x86, and udf on ARM.
bool is_trap(std::string_view code) {
    return code.starts_with("\x0f\x0b") || code.starts_with("\x0f\xb9") || code.starts_with("\x67\x0f\xb9") ||
           code == std::string_view("\0\0\0\0", 4);
}

void describe_instruction(Finding& finding, std::string_view code, const Machine& machine) {
    const std::string_view set = machine.processor == "x86_64" ? instruction_set_of(code) : "";
    finding.cause = Cause::cpu_level;
    finding.message = fmt::format("{} ran an instruction{} that this processor does not have", base_name(finding.file),
                                  set.empty() ? "" : fmt::format(" of {}", set));
    finding.fixes = {
        {FixKind::install, "Install a build for older processors, or compile it here without -march=native"},
        {FixKind::command, "In a virtual machine or an emulator, pass the host's processor through"}};
}

std::optional<Finding> finding_of(const TracedImage& image, const TracedCrash& crash, Session& session) {
    const FileTree& files = *session.sysroot.files();
    const MappedFile file = files.map(crash.file).or_empty();
    const std::string_view code = file.bytes().substr(std::min<uint64_t>(crash.offset, file.bytes().size()), 4);
    // libc only does what its caller asked for.
    const bool is_in_library =
        !crash.file.empty() && crash.file != image.program && !is_part_of_libc(base_name(crash.file));
    const std::string signal = signal_name(crash.signal);
    Finding finding{.code = Code::crash, .file = crash.file};
    if (crash.signal == SIGILL && !code.empty() && !is_trap(code)) {
        describe_instruction(finding, code, session.loader.machine());
    } else if (crash.open) {
        const TracedOpen& open = image.opens[*crash.open];
        const std::string opened =
            has_slash(open.name) ? files.tidy(join_path(open.directory, open.name)) : std::string(open.name);
        finding.cause = Cause::constructor;
        finding.file = opened;
        finding.message = fmt::format("The process died of {} while it was loading {}", signal, base_name(opened));
        finding.explanation = {"A library's constructors run inside dlopen, before any of its functions is called."};
        if (is_in_library && !files.is_same_file(crash.file, opened)) {
            finding.explanation.push_back(fmt::format("The code that was running is in {}.", crash.file));
            finding.related = {{crash.file, Role::provider}};
        }
        finding.fixes = {
            {FixKind::command, "Try loading it before the other libraries. If that works, two of them conflict"},
            {FixKind::install, "Otherwise reinstall it, or a build that suits this system"}};
    } else if (is_in_library) {
        finding.severity = Severity::warning;
        finding.message = fmt::format("The process died of {} in the code of {}", signal, base_name(crash.file));
        finding.explanation = {"The fault may be that library's, or its caller's. A debugger shows the callers."};
        finding.fixes = {{.kind = FixKind::command,
                          .summary = "To see them, put this before the command",
                          .flags = "gdb -batch -ex run -ex bt --args"}};
    } else {
        return std::nullopt;
    }
    finding.package = session.packages.name_of_owner(finding.file);
    return finding;
}

}  // namespace

std::vector<TargetReport> crash_reports(const TraceLog& log, Session& session) {
    std::vector<TargetReport> reports;
    for (const TracedImage& image : log.images) {
        std::optional<Finding> finding = image.crash ? finding_of(image, *image.crash, session) : std::nullopt;
        if (!finding || std::ranges::count(reports, finding->file, &TargetReport::path) > 0) continue;
        reports.push_back({.target = finding->file,
                           .path = finding->file,
                           .kind = finding->file == image.program ? TargetKind::program : TargetKind::library,
                           .verdict = finding->severity == Severity::error ? Verdict::fails : Verdict::loads,
                           .host = finding->file == image.program ? "" : image.program,
                           .findings = {std::move(*finding)}});
    }
    return reports;
}

}  // namespace libdoctor
