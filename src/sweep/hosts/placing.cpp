#include "sweep/hosts/placing.h"

#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/hosts/plugins.h"
#include "knowledge/libraries.h"
#include "sweep/hosts/host_inference.h"

namespace libdoctor {
namespace {

Loaded loaded_in(Placement placement, Target target, const Session& session, const CheckedTree& tree) {
    const ArchivePaths& archive = session.sysroot.archive();
    const bool has_own_host = target.launch.program.empty() && !placement.launch.program.empty();
    target.assumed_host = has_own_host && placement.host.empty() ? placement.kind : nullptr;
    target.is_inferred = !placement.host.empty() || !placement.opened_first.empty();
    target.is_host_a_target = !placement.launch.program.empty() && !placement.process.objects.empty() &&
                              tree.holds(*placement.process[main_program].file);
    target.launch = std::move(placement.launch);
    if (!placement.host.empty())
        target.remarks.push_back(
            fmt::format("It cannot be opened by itself, so it was judged with {}.", archive.shown(placement.host)));
    std::vector<std::string> names;
    for (const std::string& path : placement.opened_first) names.push_back(archive.shown(path));
    if (!names.empty())
        target.remarks.push_back(fmt::format("It counts on {} having been opened first.", listed(names)));
    return {std::move(target), std::move(placement.process), placement.kind};
}

std::optional<Loaded> as_one_of_its_kind(Target target, Loader& loader) {
    const HostKind* family = split_family_of(*target.launch.files, target.path);
    if (is_sanitizer(target.path)) {
        prepend_to(std::string(target.launch.platform().preload_variable), target.path)(target.launch);
        target.remarks.emplace_back("It is a sanitizer's runtime, so it was judged as the first library of a program.");
    } else if (family == nullptr) {
        return std::nullopt;
    }
    Process process = loader.load(target.launch);
    return Loaded{std::move(target), std::move(process), family};
}

}  // namespace

Loaded place_library(Session& session, const PackageFiles& relatives, const CheckedTree& tree, const Target& target,
                     Loaded loaded, bool is_from_directory) {
    Placement placement = infer_host(relatives, tree, target.launch,
                                     {std::move(loaded.target.launch), std::move(loaded.process), loaded.plugin_of});
    if (is_from_directory && target.launch.program.empty() && !loads(placement.process))
        if (std::optional<Loaded> excused = as_one_of_its_kind(target, session.loader)) return std::move(*excused);
    return loaded_in(std::move(placement), target, session, tree);
}

}  // namespace libdoctor
