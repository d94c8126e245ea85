#include <algorithm>

#include "cli/commands.h"
#include "report/text.h"
#include "sweep/sweep.h"

namespace libdoctor {

namespace {

/// Drops the searches that only the target's host makes. Returns whether the target has to do with the name.
bool keep_own_uses(TargetReport& target) {
    if (!target.why) return false;
    std::erase_if(target.why->searches, [&](const Answer::Search& search) {
        return !search.chain.empty() &&
               std::ranges::count(target.objects, search.chain.back(), &LoadedObject::path) == 0;
    });
    return !target.why->searches.empty() || std::ranges::count(target.why->uses, target.path, &Answer::Use::from) > 0 ||
           std::ranges::count(target.why->providers, target.path, &Answer::Provider::path) > 0;
}

}  // namespace

int run_why(const Arguments& arguments) {
    Session session(arguments.settings);
    Inventory inventory = take_inventory(arguments.targets, session.sysroot, session.loader.store(), session.settings);
    const bool is_directory = inventory.items.at(0).from_directory;
    Report report;
    const auto take = [&](TargetReport target) {
        // Of a directory the question is who uses the name, and not what else is wrong.
        if (is_directory) target.findings.clear();
        if (!is_directory || keep_own_uses(target)) report.targets.push_back(std::move(target));
    };
    sweep(session, std::move(inventory), {take}, arguments.name);
    return deliver(report, arguments, is_directory ? render_users : render_why);
}

}  // namespace libdoctor
