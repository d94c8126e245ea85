#include "diagnose/search/qt_platform.h"

#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "diagnose/search/failed_search.h"
#include "environment/qt.h"

namespace libdoctor {
namespace {

bool makes_gui_application(const Binary& program) {
    return std::ranges::any_of(program.references(), [](const Reference& reference) {
        return matches_any(reference.name.text(), "_ZN15QGuiApplicationC?E* _ZN12QApplicationC?E*");
    });
}

std::string find_plugin(const Context& context, const Object& gui, std::string_view name) {
    const FileTree& files = context.files();
    std::vector<std::string> folders;
    if (const std::string_view own = context.variable("QT_QPA_PLATFORM_PLUGIN_PATH"); !own.empty())
        folders.emplace_back(own);
    for (const std::string_view entry : split_words(context.variable("QT_PLUGIN_PATH"), ":"))
        folders.push_back(join_path(entry, "platforms"));
    // The layouts of a deployed program, of a distribution, and of Qt's own installer.
    const std::string libraries = directory_of(files.resolved(gui.path));
    folders.push_back(directory_of(files.resolved(context.process[main_program].path)) + "/platforms");
    folders.push_back(fmt::format("{}/qt{}/plugins/platforms", libraries, gui.true_name()[5]));
    folders.push_back(directory_of(libraries) + "/plugins/platforms");
    for (const std::string& folder : folders)
        if (std::string path = files.absolute(fmt::format("{}/libq{}.so", folder, name)); files.is_file(path))
            return path;
    return {};
}

}  // namespace

Drafts missing_for_qt_platform(const Context& context) {
    const Process& own = context.process;
    const auto gui =
        std::ranges::find_if(own.objects, [](const Object& object) { return matches(object.name, "libQt?Gui.so*"); });
    if (gui == own.objects.end() || !matches(gui->true_name(), "libQt?Gui.so*") || !context.launch.opens.empty() ||
        !makes_gui_application(*own[main_program].binary))
        return {};
    const std::string_view name = qt_platform_of(*context.launch.environment, !loads(own));
    const std::string plugin = name.empty() ? "" : find_plugin(context, *gui, name);
    if (plugin.empty()) return {};

    Launch launch = context.launch;
    launch.opens.push_back({.library = plugin, .caller = gui->path});
    const Process process = context.loader.load(launch, {.only_finds_files = true});
    Drafts drafts;
    std::set<std::string_view> seen;
    for (const Request& request : process.requests) {
        if (!is_unmet(request) || !seen.insert(request.name).second || request.stage == 0 ||
            request.purpose != Purpose::needed || context.is_provided(request.name))
            continue;
        Draft& draft = drafts.emplace_back(missing_library(context.under(launch, process), request));
        draft.repair.reset();
        draft.explain(fmt::format("The program needs that for Qt's platform plugin \"{}\".", name));
    }
    return drafts;
}

}  // namespace libdoctor
