#include "diagnose/core/nearby_files.h"

#include <sys/stat.h>

#include <deque>
#include <map>
#include <unordered_set>

#include <fmt/format.h>

#include "diagnose/core/context.h"
#include "diagnose/core/search_paths.h"
#include "environment/ld_conf.h"
#include "knowledge/libraries.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using Area = NearbyFiles::Area;

// Stubs and sysroots hold libraries that are meant for the linker only. The rest hold none, and are large.
constexpr std::string_view passed_over =
    "stubs sysroot debug include doc docs man locale zoneinfo terminfo firmware __pycache__ *.dist-info conda-meta "
    "CMakeFiles .git .svn .hg .cache proc sys";

constexpr std::string_view inner_directories = "bin sbin lib lib32 lib64 libs libexec plugins modules *-linux-*";
constexpr std::string_view crowded_directories =
    "/ /usr /usr/lib /usr/lib64 /lib /lib64 /usr/lib/*-linux-gnu /var /home /mnt /media";

/// Whether the things in a directory have nothing to do with each other.
bool is_crowded(const FileTree& files, const std::string& directory) {
    return matches_any(directory, crowded_directories) || (files.status(directory)->mode & S_ISVTX) != 0;
}

bool is_worth_listing(std::string_view directory, const std::string& name) {
    return is_library_name(name) || name.ends_with(".a") ||
           (has_part(directory, ".framework") && has_part(directory, name + ".framework"));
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

void Survey::note_cut_short(const std::string& sentence) {
    if (!contains(places, sentence)) places.insert(places.begin() + static_cast<long>(places_cut_short_++), sentence);
}

std::vector<Survey::File> Survey::gather(const std::function<std::vector<uint32_t>(const Shelf&)>& ask,
                                         unsigned jobs) const {
    std::vector<std::vector<uint32_t>> answers(shelves_.size());
    for_each_in_parallel(shelves_.size(), jobs, [&](size_t i) { answers[i] = ask(*shelves_[i].first); });
    std::vector<File> files;
    std::unordered_set<std::string_view> seen;
    for (size_t i = 0; i < shelves_.size(); ++i)
        for (const auto& [shelf, distance] = shelves_[i]; const uint32_t position : answers[i])
            if (const std::string& path = shelf->paths()[position]; seen.insert(path).second)
                files.push_back({path, distance});
    return files;
}

std::vector<Survey::File> Survey::starting_with(std::string_view start) const {
    return gather([&](const Shelf& shelf) { return shelf.starting_with(start); }, 1);
}

std::vector<Survey::File> Survey::libraries_with(const Context& context, std::span<const SymbolName> symbols) {
    std::vector<File> files = gather([&](const Shelf& shelf) { return shelf.libraries_with(context, symbols); },
                                     jobs_for(context, &Shelf::are_libraries_new));
    if (std::ranges::any_of(shelves_, [&](const auto& each) { return each.first->has_unread_libraries(context); }))
        note_cut_short(fmt::format("(the search stopped after {} libraries of one place)", Shelf::most_libraries_read));
    return files;
}

std::vector<Survey::File> Survey::archives_with(const Context& context, std::span<const SymbolName> symbols) const {
    return gather([&](const Shelf& shelf) { return shelf.archives_with(context, symbols); },
                  jobs_for(context, &Shelf::are_archives_new));
}

// Once its files have been read, a shelf answers sooner than a thread wakes.
unsigned Survey::jobs_for(const Context& context, bool (Shelf::*is_new)() const) const {
    const auto count = std::ranges::count_if(shelves_, [&](const auto& each) { return (each.first->*is_new)(); });
    return threads_for(static_cast<uint64_t>(count) / 2, context.nearby.jobs());
}

// Breadth first, so that a bound cuts off the least likely places. Links to directories are not followed.
NearbyFiles::Listing NearbyFiles::walk(const FileTree& files, const Area& area) const {
    constexpr size_t folders_at_once = 256;
    constexpr size_t folders_for_a_thread = 8;
    Listing listing;
    std::vector<std::string> paths;
    std::deque<Area> queue{area};
    std::deque<std::vector<DirectoryEntry>> read;  // For the front of the queue.
    for (; !queue.empty() && listing.entries_read < most_entries_per_place; queue.pop_front(), read.pop_front()) {
        if (read.empty()) {
            read.resize(std::min(queue.size(), folders_at_once));
            for_each_in_parallel(read.size(), threads_for(read.size() / folders_for_a_thread, jobs_),
                                 [&](size_t i) { read[i] = files.list(queue[i].directory).or_empty(); });
        }
        const Area& here = queue.front();
        for (const DirectoryEntry& entry : read.front()) {
            ++listing.entries_read;
            if (entry.type != FileType::directory) {
                if (is_worth_listing(here.directory, entry.name))
                    paths.push_back(join_path(here.directory, entry.name));
            } else if (here.depth > 0 && !matches_any(entry.name, passed_over)) {
                queue.push_back({join_path(here.directory, entry.name), here.depth - 1});
            }
        }
    }
    listing.cut_short = !queue.empty();
    listing.shelf = std::make_unique<Shelf>(std::move(paths));
    return listing;
}

const NearbyFiles::Listing& NearbyFiles::listing(const FileTree& files, const Area& area) const {
    const std::string key = fmt::format("{} {} {}", files.edition_below(area.directory), area.depth, area.directory);
    return listings_.get(key, [&] { return walk(files, area); });
}

const ArchiveHashes& NearbyFiles::archive_hashes(const FileTree& files, const std::string& path) const {
    return archives_.get(files.status(path)->id, [&] {
        // The end of each mapping interrupts all threads.
        constexpr uint64_t worth_mapping = 1U << 20U;
        const uint64_t end = archive_index_end(files.read_start(path, archive_header_size).or_empty());
        return end < worth_mapping ? archive_symbol_hashes(files.read_start(path, end).or_empty(), jobs_)
                                   : archive_symbol_hashes(files.map(path).or_empty().bytes(), jobs_);
    });
}

const Shelf& NearbyFiles::shelf_of_cache(const Context& context) const {
    const Runtime& runtime = context.runtime();
    const std::string key =
        fmt::format("{} cache {} {}", context.files().edition_below("/"), runtime.cache_path, runtime.interpreter);
    const auto list = [&] {
        std::vector<std::string> paths;
        for (const CacheEntry& entry : runtime.cache.entries())
            if (!entry.in_subdirectory && !has_part(entry.path, "/stubs/")) paths.emplace_back(entry.path);
        return Listing{std::make_unique<Shelf>(std::move(paths))};
    };
    return *listings_.get(key, list).shelf;
}

const std::vector<std::string>& NearbyFiles::listed_for_cache(const FileTree& files) const {
    return ld_confs_.get(files.edition_below("/etc"), [&] { return read_ld_conf(files); });
}

const HashIndex& NearbyFiles::exports_by_key(const FileId& file, const Binary& binary,
                                             uint32_t (*key_of)(std::string_view)) const {
    return by_key_.get(fmt::format("{} {} {}", file.device, file.inode, binary.architecture().name()), [&] {
        constexpr size_t batch = 1024;
        const std::vector<uint32_t> exports = binary.export_indices();
        std::vector<HashIndex::Entry> entries(exports.size());
        for_each_in_parallel((exports.size() + batch - 1) / batch, jobs_, [&](size_t number) {
            for (size_t i = number * batch; i < std::min((number + 1) * batch, exports.size()); ++i)
                entries[i] = {key_of(binary.definition(exports[i]).name), exports[i]};
        });
        return HashIndex(entries);
    });
}

bool NearbyFiles::was_named(const std::string& directory) const {
    return std::ranges::any_of(named_, [&](const std::string& named) { return is_within(directory, named); });
}

Survey NearbyFiles::survey(const Context& context, ObjectId needy, Reach reach) const {
    const FileTree& files = context.files();
    Survey survey;
    size_t distance = 0;
    size_t entries_read = 0;
    std::map<FileId, unsigned> depth_read;
    const auto add_ring = [&](const std::vector<Area>& areas) {
        for (const Area& area : areas) {
            const auto status = files.status(area.directory);
            if (!status || status->type != FileType::directory || base_name(area.directory) == "stubs") continue;
            if (const auto earlier = depth_read.find(status->id);
                earlier != depth_read.end() && earlier->second >= area.depth)
                continue;
            depth_read[status->id] = area.depth;
            if (entries_read >= most_entries) {
                survey.note_cut_short(fmt::format("(the search stopped after {} entries in all)", most_entries));
                return;
            }
            const Listing& found = listing(files, area);
            entries_read += found.entries_read;
            survey.add(*found.shelf, distance);
            if (found.cut_short)
                survey.note_cut_short(fmt::format("{} (stopped after {} entries)", context.shown(area.directory),
                                                  most_entries_per_place));
            else
                add_once(survey.places, context.shown(area.directory));
        }
        ++distance;
    };
    const auto areas_of = [&](const std::vector<std::string>& directories, unsigned depth) {
        std::vector<Area> areas;
        for (const std::string& directory : directories) areas.push_back({files.tidy(directory), depth});
        return areas;
    };

    add_ring(areas_of(named_, 12));
    add_ring(neighbours(context, needy));
    std::vector<std::string> searched;
    for (const SearchEntry& entry : search_entries(context))
        if (!context.platform().is_system_path(entry.directory + "/") || entry.text.starts_with('@'))
            add_once(searched, entry.directory);
    add_ring(areas_of(searched, 0));
    if (!context.platform().is_native) {
        if (reach == Reach::everywhere && context.launch.in_root) add_ring(homebrew_kegs(context));
        return survey;  // The rest is about this machine.
    }
    if (!context.runtime().cache.is_empty()) {
        survey.add(shelf_of_cache(context), distance);
        survey.places.push_back(context.runtime().cache_path);
    }
    add_ring(areas_of(context.runtime().default_directories, 0));
    add_ring(areas_of(listed_for_cache(files), 0));
    add_ring(toolkits(context));
    if (reach == Reach::everywhere) add_ring(other_installations(context));
    return survey;
}

}  // namespace libdoctor
