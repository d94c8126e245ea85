#include "libdoctor/check.h"

#include "cli/commands.h"
#include "report/text.h"

namespace libdoctor {

int run_check(const Arguments& arguments) {
    return deliver(check(arguments.targets, arguments.settings), arguments, render_text);
}

int run_tree(const Arguments& arguments) {
    return deliver(check(arguments.targets, arguments.settings), arguments, render_tree);
}

}  // namespace libdoctor
