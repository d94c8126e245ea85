#include "jobs/run/unwatched.h"

#include <fmt/format.h>

#include "support/text.h"

namespace libdoctor {

bool suits_shim(const Process& process) {
#ifdef __aarch64__
    constexpr Cpu shims_cpu = Cpu::aarch64;
#else
    constexpr Cpu shims_cpu = Cpu::x86_64;
#endif
    return process.objects.empty() || process[main_program].binary->architecture().suits({.cpu = shims_cpu});
}

std::string obstacle_to_watching(const Process& process) {
    if (!suits_shim(process))
        return "it is for another architecture, " + process[main_program].binary->architecture().name();
    if (process.start == Start::static_program) return "a static program cannot be watched";
    if (process.secure) return "a program with extra rights (setuid, setgid or capabilities) cannot be watched";
    return {};
}

void Unwatched::add(const std::string& program, const std::string& reason) { add_once(by_reason_[reason], program); }

void Unwatched::note_starts(const std::string& program, size_t count, const std::string& obstacle) {
    Starts& starts = starts_[program];
    starts.without_record += static_cast<long>(count);
    if (!obstacle.empty()) starts.obstacle = obstacle;
}

void Unwatched::write_into(Report& report, RunReport& run) {
    constexpr size_t most_named = 20;
    for (const auto& [program, starts] : starts_)
        if (starts.without_record > 0) add(program, starts.obstacle.empty() ? "it left no record" : starts.obstacle);
    for (const auto& [reason, programs] : by_reason_) {
        report.targets.at(0).remarks.push_back(
            fmt::format("What {} opened is unknown, since {}.", listed(programs, most_named), reason));
        for (const std::string& program : programs) add_once(run.unwatched, program);
    }
}

}  // namespace libdoctor
