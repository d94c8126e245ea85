#include "cli/commands.h"
#include "jobs/run/running_process.h"
#include "libdoctor/error.h"

namespace libdoctor {

int run_command(const Arguments& /*arguments*/) {
    throw Error("run works only on Linux. Check the program or package instead: libdoctor NAME");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the declaration is that of Linux.
TargetReport examine_process(unsigned long /*pid*/, Settings /*settings*/, bool /*lists_variables*/) {
    throw Error("--pid works only on Linux. Check the program instead: libdoctor PROGRAM");
}

}  // namespace libdoctor
