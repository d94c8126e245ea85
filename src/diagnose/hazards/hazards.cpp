#include "diagnose/hazards/hazards.h"

#include "diagnose/hazards/rules.h"

namespace libdoctor {

Drafts find_hazards(const Context& context, Hazards wanted) {
    HazardCase hazard(context, wanted);
    apply_rules(hazard_rules, hazard);
    return std::move(hazard.drafts);
}

}  // namespace libdoctor
