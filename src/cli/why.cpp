#include "cli/commands.h"
#include "diagnose/examiner.h"
#include "report/text.h"

namespace libdoctor {

int run_why(const Arguments& arguments) {
    Examiner examiner(arguments.settings);
    return deliver({{examiner.examine(arguments.targets.at(0), arguments.name)}}, arguments, render_why);
}

}  // namespace libdoctor
