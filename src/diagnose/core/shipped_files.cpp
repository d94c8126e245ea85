#include "diagnose/core/shipped_files.h"

#include "knowledge/libraries.h"

namespace libdoctor {

bool ShippedFiles::holds(const std::string& path) const {
    if (packages && packages->owners.contains(path)) return true;
    for (std::string above = path;; above = directory_of(above)) {
        if (std::ranges::binary_search(paths, above)) return true;
        if (above == directory_of(above)) return false;
    }
}

bool ships_with_target(const Context& context, MaybeObject id) {
    if (id == no_object) return false;
    if (id == context.target()) return true;
    // A tree such as /usr holds the system's libc, which is what a policy sets limits on.
    const Object& object = context.process[id.value()];
    if (context.shipped != nullptr && !is_part_of_libc(object.true_name()) &&
        context.shipped->holds(context.files().resolved(object.path)))
        return true;
    const Request* request = context.process.request_for(id.value());
    if (request == nullptr || request->attempts.empty()) return false;
    const bool is_path = has_slash(request->name) && !request->name.starts_with("@rpath");
    return matches_any(is_path ? request->name : request->attempts.back().entry, "$ORIGIN* ${ORIGIN}* @*") &&
           (context.process[id.value()].stage > 0 || context.launch.opens.empty());
}

}  // namespace libdoctor
