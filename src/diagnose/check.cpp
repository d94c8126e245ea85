#include "diagnose/sweep.h"

namespace libdoctor {

void check(const std::vector<std::string>& targets, Examiner& examiner, const Listener& listener) {
    // Archives stand alone, and come first. All other targets are one tree.
    std::vector<std::string> others;
    for (const std::string& word : targets)
        if (!sweep_archive(word, examiner, listener)) others.push_back(word);
    sweep(examiner, take_inventory(others, examiner), listener);
}

void check(const std::vector<std::string>& targets, const Settings& settings, const Listener& listener) {
    Examiner examiner(settings);
    check(targets, examiner, listener);
}

Report check(const std::vector<std::string>& targets, const Settings& settings) {
    Report report;
    check(targets, settings, {[&](TargetReport target) { report.targets.push_back(std::move(target)); }});
    return report;
}

}  // namespace libdoctor
