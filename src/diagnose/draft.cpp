#include "diagnose/draft.h"

namespace libdoctor {

void Draft::explain(std::string sentence) { finding.explanation.push_back(std::move(sentence)); }

void Draft::relate(std::string path, Role role) { finding.related.push_back({std::move(path), role}); }

void Draft::propose(Fix fix, Change change) { proposals.push_back({std::move(fix), std::move(change)}); }

void Draft::advise(FixKind kind, std::string summary, std::string command) {
    propose({.kind = kind, .summary = std::move(summary), .command = std::move(command)});
}

}  // namespace libdoctor
