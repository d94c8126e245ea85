#include "diagnose/nearby/search_areas.h"

#include <map>

#include "diagnose/core/context.h"
#include "diagnose/core/search_paths.h"
#include "diagnose/core/shipped_files.h"
#include "diagnose/nearby/nearby_files.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view inner_directories = "bin sbin lib lib32 lib64 libs libexec plugins modules *-linux-*";
constexpr std::string_view crowded_directories =
    "/ /usr /usr/lib /usr/lib64 /lib /lib64 /usr/lib/*-linux-gnu /var /home /mnt /media";

/// Whether the things in a directory have nothing to do with each other.
bool is_crowded(const FileTree& files, const std::string& directory) {
    return matches_any(directory, crowded_directories) || files.status(directory).or_empty().is_sticky();
}

std::vector<Area> neighbourhood(const FileTree& files, const std::string& directory) {
    constexpr unsigned levels_up = 6;
    std::vector<Area> areas{{directory, is_crowded(files, directory) ? 0U : 4U}};
    std::string inner = directory;
    bool is_one_package = true;
    for (unsigned level = 0; level < levels_up && inner != "/"; ++level) {
        const std::string outer = directory_of(inner);
        is_one_package = is_one_package && matches_any(base_name(inner), inner_directories);
        const bool is_project = level < 2 && is_within(outer, files.working_directory());
        const bool holds_packages = matches_any(base_name(outer), "site-packages dist-packages node_modules") ||
                                    files.is_file(join_path(outer, "CMakeCache.txt"));
        if ((is_one_package || is_project || holds_packages) && !is_crowded(files, outer)) areas.push_back({outer, 5});
        inner = outer;
    }
    return areas;
}

std::vector<Area> neighbours(const Context& context, ObjectId needy) {
    std::vector<Area> areas;
    for (const ObjectId id : {needy, context.target().value_or(main_program), main_program}) {
        if (context.process[id].path.empty() || context.process[id].via == Via::shared_cache) continue;
        const std::string real = context.files().resolved(context.process[id].path);
        append(areas, neighbourhood(context.files(), directory_of(context.path_of(id))));
        append(areas, neighbourhood(context.files(), directory_of(real)));
    }
    if (areas.empty()) areas.push_back({context.files().working_directory(), 0});
    return areas;
}

/// The git checkout that the user stands in.
std::vector<Area> checkout(const Context& context) {
    const FileTree& files = context.files();
    for (std::string folder = files.working_directory();
         !is_crowded(files, folder) && folder != context.variable("HOME"); folder = directory_of(folder))
        if (files.status(join_path(folder, ".git"))) return {{folder, 4}};
    return {};
}

std::vector<Area> toolkits(const Context& context) {
    std::vector<Area> areas;
    for (const std::string_view variable : toolkit_variables())
        if (!context.variable(variable).empty()) areas.push_back({context.files().tidy(context.variable(variable)), 3});
    for (const std::string_view pattern : toolkit_homes())
        for (std::string& home : context.files().glob(pattern)) areas.push_back({std::move(home), 5});
    return areas;
}

std::vector<Area> other_installations(const Context& context) {
    std::vector<std::string> patterns{"/usr/lib*", "/lib*", "/usr/local", "/app"};
    for (const std::string_view variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
        if (is_absolute(context.variable(variable)))
            patterns.push_back(join_path(context.variable(variable), "lib/python*/site-packages"));
    if (is_absolute(context.variable("HOME")))
        for (const std::string_view place : {"lib", ".local/lib", "*conda*/lib", "*conda*/envs/*/lib", "miniforge*/lib",
                                             "miniforge*/envs/*/lib", "micromamba/envs/*/lib", ".conda/envs/*/lib"})
            patterns.push_back(join_path(context.variable("HOME"), place));

    std::vector<Area> areas;
    for (const std::string& pattern : patterns)
        for (std::string& place : context.files().glob(pattern)) areas.push_back({std::move(place), 5});
    return areas;
}

/// Homebrew links each formula into opt/, also those that it keeps out of lib/.
std::vector<Area> homebrew_kegs(const Context& context) {
    const std::string home(context.variable("HOME"));
    std::vector<Area> areas;
    for (const std::string& prefix : {std::string(context.variable("HOMEBREW_PREFIX")), std::string("/opt/homebrew"),
                                      std::string("/usr/local"), home + "/homebrew", home + "/.homebrew"})
        if (is_absolute(prefix))
            for (std::string& keg : context.files().glob(prefix + "/opt/*/lib")) areas.push_back({std::move(keg), 2});
    return areas;
}

}  // namespace

std::vector<SearchStop> search_stops(const Context& context, ObjectId needy, Reach reach,
                                     const std::vector<std::string>& named_directories) {
    const FileTree& files = context.files();
    std::vector<SearchStop> stops;
    size_t distance = 0;
    std::map<FileId, unsigned> depth_read;
    const auto add_ring = [&](std::vector<Area> areas) {
        for (Area& area : areas) {
            const auto status = files.status(area.directory);
            if (!status || status->type != FileType::directory || base_name(area.directory) == "stubs") continue;
            if (const auto earlier = depth_read.find(status->id);
                earlier != depth_read.end() && earlier->second >= area.depth)
                continue;
            depth_read[status->id] = area.depth;
            stops.push_back({std::move(area), distance});
        }
        ++distance;
    };
    const auto areas_of = [&](const std::vector<std::string>& directories, unsigned depth) {
        std::vector<Area> areas;
        for (const std::string& directory : directories) areas.push_back({files.tidy(directory), depth});
        return areas;
    };

    add_ring(areas_of(named_directories, 12));
    add_ring(neighbours(context, needy));
    std::vector<std::string> searched;
    for (const SearchEntry& entry : search_entries(context))
        if (!context.platform().is_system_path(entry.directory + "/") || entry.text.starts_with('@'))
            add_once(searched, entry.directory);
    add_ring(areas_of(searched, 0));
    if (!context.launch.has_system_files()) {
        if (context.launch.in_root) add_ring(homebrew_kegs(context));
        return stops;  // The rest is about this machine.
    }
    if (!context.runtime().cache.is_empty()) stops.push_back({std::nullopt, distance});
    add_ring(areas_of(context.runtime().default_directories, 0));
    add_ring(areas_of(context.nearby.listed_for_cache(files), 0));
    add_ring(toolkits(context));
    if (reach == Reach::everywhere && context.shipped != nullptr) {
        std::vector<std::string> trees = context.shipped->paths;
        std::erase_if(trees, [&](const std::string& path) { return is_crowded(files, path); });
        add_ring(areas_of(trees, 5));
    }
    if (reach == Reach::everywhere) add_ring(checkout(context));
    if (reach == Reach::everywhere) add_ring(other_installations(context));
    return stops;
}

}  // namespace libdoctor
