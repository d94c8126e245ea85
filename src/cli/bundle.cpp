#include "cli/commands.h"
#include "cli/terminal.h"
#include "libdoctor/error.h"
#include "report/json.h"

namespace libdoctor {

int run_bundle(const Arguments& arguments) {
    const bool is_json = wants_json(arguments, "bundle");
    if (arguments.targets.empty() && arguments.bundle.run_reports.empty())
        throw Error("bundle needs a TARGET or --report");
    if (arguments.bundle.output.empty()) throw Error("bundle needs --output DIR");
    const auto [report, bundle] = make_bundle(arguments.targets, arguments.settings, arguments.bundle);
    print(is_json ? render_json(report, bundle) : render_bundle(report, bundle, arguments.text), arguments.format);
    return bundle.obstacle.empty() ? status_clean : status_findings;
}

}  // namespace libdoctor
