#include "diagnose/sweep.h"

namespace libdoctor {

void check(const std::vector<std::string>& targets, Examiner& examiner, const Listener& listener) {
    // Archives stand alone, and come first. All other targets are one tree.
    std::vector<std::string> others;
    for (const std::string& word : targets)
        if (!sweep_archive(word, examiner, listener)) others.push_back(word);
    sweep(examiner, take_inventory(others, examiner), listener);
}

}  // namespace libdoctor
