#include <fmt/format.h>

#include "diagnose/core/search_paths.h"
#include "diagnose/files/files.h"
#include "diagnose/files/rules.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/nearby/nearby_files.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

/// The loader stops at the first file of the right name. A good one may lie just behind it.
void explain_search(RefusedFile& refused, const Request& request) {
    const Context& context = refused.context;
    Draft& draft = refused.draft;
    draft.finding.library = request.name;
    const Attempt* found = request.refused();
    if (found == nullptr || found->via == Via::path) return;
    draft.explain(fmt::format("It was found through {}, and {}.", describe_rule(context, *found),
                              context.platform().after_refusal));
    if (!on_unix.has(context.platform())) return;
    const NearbyResults survey = context.nearby.survey(context, request.requester, Reach::likely);
    for (const NearbyResults::File& other : survey.starting_with(base_name(request.name))) {
        if (base_name(other.path) != base_name(request.name) ||
            context.files().is_same_file(other.path, refused.refusal.path) || !context.usable_library(other.path))
            continue;
        draft.explain(fmt::format("There is another copy at {}.", context.shown(other.path)));
        draft.relate(other.path, Role::shadowed);
        propose_library_path(draft, directory_of(other.path), "Or put that copy first on the search path");
        propose_preload(draft, other.path, "Or load that copy first");
        return;
    }
}

}  // namespace

void RefusedFile::state(Code code, Cause cause, std::string_view predicate) {
    draft.finding.code = code;
    draft.finding.cause = cause;
    draft.finding.message = fmt::format("{} {}", base_name(refusal.path), predicate);
}

bool RefusedFile::is_target() const {
    const MaybeObject target = context.target();
    return target != no_object && context.process[target.value()].path == refusal.path;
}

void explain_unsupported_feature(RefusedFile& refused) {
    const std::optional<Libc> libc = refused.context.runtime().libc;
    refused.state(
        Code::not_loadable, Cause::platform,
        fmt::format("uses {}, which this {} does not accept", refused.refusal.detail, libc ? name_of(*libc) : "dyld"));
    refused.draft.advise(FixKind::rebuild, "Rebuild it with this system's own toolchain and default options");
}

Draft refused_file(const Context& context, const Refusal& refusal) {
    RefusedFile refused{context,
                        refusal,
                        context.files().tidy(refusal.path),
                        context.loader.store().open(context.files(), refusal.path),
                        {{.file = refusal.path}}};
    apply_rules(refusal_rules, refused);
    if (!refused.is_settled()) throw std::logic_error("a flaw has no rule");
    refused.draft.finding.loader_says = refusal.loader_says;
    if (refusal.request != no_request) explain_search(refused, context.process.requests[refusal.request.value()]);
    return std::move(refused.draft);
}

}  // namespace libdoctor
