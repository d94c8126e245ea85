#include <fmt/format.h>

#include "diagnose/hazards/rules.h"
#include "knowledge/libraries.h"

namespace libdoctor {
namespace {

/// "5.15.2", from the name of the real file. Wheels have no such names, but the core also has it in its banner.
std::string qt_release_of(const Context& context, ObjectId id) {
    const std::string real = context.files().resolved(context.process[id].path);
    if (matches(base_name(real), "*.so.?.*.*")) return real.substr(real.rfind(".so.") + 4);
    const std::string_view name = context.process[id].true_name();
    if (!is_qt_core(name)) return {};
    const std::string_view constants = context.process[id].binary->constants_from(fmt::format("Qt {}.", name[5]));
    const std::string_view banner = constants.empty() ? "" : constants.substr(3, 12);
    return matches(banner, "?.*.* (*") ? std::string(banner.substr(0, banner.find(' '))) : "";
}

void report_mixed_qt(HazardCase& hazard, ObjectId first, ObjectId second, std::string message, std::string effect) {
    if (!hazard.claim(first, second)) return;
    Draft& draft = hazard.warn(Code::runtime_conflict, Cause::qt, hazard.target, std::move(message));
    hazard.introduce(draft, {first, second});
    draft.explain(std::move(effect));
    draft.advise(FixKind::command,
                 fmt::format("Take all of Qt from one installation, and keep the other off {} and QT_PLUGIN_PATH",
                             hazard.context.platform().library_path_variable));
}

}  // namespace

void find_mixed_qt(HazardCase& hazard) {
    const Context& context = hazard.context;
    const auto name_of_library = [&](ObjectId id) { return hazard.process[id].true_name(); };
    const auto core = std::ranges::find_if(hazard.members, is_qt_core, name_of_library);
    if (core == hazard.members.end()) return;
    const std::string_view major = name_of_library(*core).substr(0, 6);
    for (const ObjectId id : hazard.members) {
        const std::string_view name = name_of_library(id);
        if (is_qt_core(name) && !name.starts_with(major))
            return report_mixed_qt(hazard, *core, id, fmt::format("Qt {} and Qt {} are both loaded", major[5], name[5]),
                                   "Each has its own application object and types, which usually causes a crash.");
    }
    // These two check the core's release as they start.
    for (const ObjectId id : hazard.members) {
        if (!matches_any(name_of_library(id), fmt::format("{0}Gui.so* {0}Widgets.so*", major)) ||
            context.files().is_same_file(directory_of(hazard.process[id].path),
                                         directory_of(hazard.process[*core].path)))
            continue;
        const std::string own = qt_release_of(context, id);
        if (const std::string cores = qt_release_of(context, *core); !own.empty() && !cores.empty() && own != cores)
            return report_mixed_qt(
                hazard, *core, id,
                fmt::format("{} belongs to Qt {}, and {} to Qt {}", context.name(*core), cores, context.name(id), own),
                "Qt then stops with \"Cannot mix incompatible Qt library\".");
    }
}

}  // namespace libdoctor
