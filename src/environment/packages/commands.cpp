#include "environment/packages/commands.h"

#include <fmt/format.h>

#include "environment/version_managers.h"
#include "support/text.h"

namespace libdoctor {

CommandLine CommandSite::as_root(std::string_view words) const {
    std::vector<std::string> all;
    if (needs_sudo) all.emplace_back("sudo");
    for (const std::string_view word : split_words(words)) all.emplace_back(word);
    return words.empty() ? CommandLine() : CommandLine(std::move(all));
}

bool CommandSite::has_program(std::string_view name) const {
    return !programs_on_path(files, environment, name, 1).empty();
}

CommandLine SystemCommands::command(std::string_view SystemManager::* verb) const {
    const SystemManager* manager = system_manager(files(), package_.id().manager);
    return manager == nullptr ? CommandLine() : site_.as_root(manager->*verb);
}

ManagerCommand SystemCommands::upgrade(const InstalledPackage* other) const {
    std::vector names{name() + package_.build()};
    if (other != nullptr && &other->database() == &package_.database())
        add_once(names, other->id().name + other->build());
    return {command(&SystemManager::upgrade).with_names(names)};
}

ManagerCommand SystemCommands::satisfy(const Requirements& unmet) const {
    std::vector<std::string> names;
    for (const Requirement* each : unmet) names.push_back(each->names[0] + each->versions);
    return install(names);
}

ManagerCommand unknown_source(const InstalledPackage& package) {
    return {.note = fmt::format("Use the source that {} first came from. Its records do not name that source, and a "
                                "public package of the same name may be someone else's.",
                                package.id().name)};
}

}  // namespace libdoctor
