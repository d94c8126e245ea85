#include "diagnose/nearby/nearby_files.h"

#include <deque>

#include <fmt/format.h>

#include "diagnose/core/context.h"
#include "environment/ld_conf.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

// Stubs and sysroots hold libraries that are meant for the linker only. The rest hold none, and are large.
constexpr std::string_view passed_over =
    "stubs sysroot debug include doc docs man locale zoneinfo terminfo firmware __pycache__ *.dist-info conda-meta "
    "CMakeFiles .git .svn .hg .cache proc sys";

bool is_worth_listing(std::string_view directory, const std::string& name) {
    return is_library_name(name) || name.ends_with(".a") ||
           (has_part(directory, ".framework") && has_part(directory, name + ".framework"));
}

}  // namespace

// Breadth first, so that a bound cuts off the least likely places. Links to directories are not followed.
NearbyFiles::Listing NearbyFiles::walk(const FileTree& files, const Area& area) {
    constexpr size_t folders_at_once = 256;
    constexpr size_t folders_for_a_thread = 8;
    Listing listing;
    std::vector<std::string> paths;
    std::deque<Area> queue{area};
    std::deque<std::vector<DirectoryEntry>> read;  // For the front of the queue.
    for (; !queue.empty() && listing.entries_read < most_entries_per_place; queue.pop_front(), read.pop_front()) {
        if (read.empty()) {
            read.resize(std::min(queue.size(), folders_at_once));
            for_each_in_parallel(read.size(), folders_for_a_thread,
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
    listing.index = std::make_unique<LibraryIndex>(std::move(paths));
    return listing;
}

const NearbyFiles::Listing& NearbyFiles::listing(const FileTree& files, const Area& area) const {
    return listings_.get({files.edition_below(area.directory), area.directory, area.depth},
                         [&] { return walk(files, area); });
}

const ArchiveHashes& NearbyFiles::archive_hashes(const FileTree& files, const std::string& path) const {
    return archives_.get(files.status(path).or_empty().id, [&] {
        // The end of each mapping interrupts all threads.
        constexpr uint64_t worth_mapping = 1U << 20U;
        const uint64_t end = archive_index_end(files.read_start(path, archive_header_size).or_empty());
        return end < worth_mapping ? archive_symbol_hashes(files.read_start(path, end).or_empty())
                                   : archive_symbol_hashes(files.map(path).or_empty().bytes());
    });
}

const LibraryIndex& NearbyFiles::index_of_cache(const Context& context) const {
    const Runtime& runtime = context.runtime();
    const auto list = [&] {
        std::vector<std::string> paths;
        for (const CacheEntry& entry : runtime.cache.entries())
            if (!entry.in_subdirectory && !has_part(entry.path, "/stubs/")) paths.emplace_back(entry.path);
        return Listing{std::make_unique<LibraryIndex>(std::move(paths))};
    };
    return *caches_.get({context.files().edition_below("/"), runtime.cache_path, runtime.interpreter}, list).index;
}

const std::vector<std::string>& NearbyFiles::listed_for_cache(const FileTree& files) const {
    return ld_confs_.get(files.edition_below("/etc"), [&] { return read_ld_conf(files); });
}

const HashIndex& NearbyFiles::exports_by_key(const FileId& file, const Binary& binary,
                                             uint32_t (*key_of)(std::string_view)) const {
    return by_key_.get({file.device, file.inode, binary.architecture().name()}, [&] {
        constexpr size_t batch = 1024;
        const std::vector<uint32_t> exports = binary.export_indices();
        std::vector<HashIndex::Entry> entries(exports.size());
        for_each_in_parallel((exports.size() + batch - 1) / batch, 1, [&](size_t number) {
            for (size_t i = number * batch; i < std::min((number + 1) * batch, exports.size()); ++i)
                entries[i] = {key_of(binary.definition(exports[i]).name), exports[i]};
        });
        return HashIndex(entries);
    });
}

bool NearbyFiles::was_named(const std::string& directory) const {
    return std::ranges::any_of(named_, [&](const std::string& named) { return is_within(directory, named); });
}

NearbyResults NearbyFiles::survey(const Context& context, ObjectId needy, Reach reach) const {
    const FileTree& files = context.files();
    const std::vector<SearchStop> stops = search_stops(context, needy, reach, named_);
    NearbyResults survey;
    size_t entries_read = 0;
    for (const SearchStop& stop : stops) {
        const std::optional<Area>& area = stop.area;
        if (!area) {
            survey.add(index_of_cache(context), stop.distance);
            survey.places.push_back(context.runtime().cache_path);
            continue;
        }
        if (entries_read >= most_entries) {
            survey.note_cut_short(fmt::format("(the search stopped after {} entries in all)", most_entries));
            continue;
        }
        const Listing& found = listing(files, *area);
        entries_read += found.entries_read;
        survey.add(*found.index, stop.distance);
        if (found.cut_short)
            survey.note_cut_short(
                fmt::format("{} (stopped after {} entries)", context.shown(area->directory), most_entries_per_place));
        else
            add_once(survey.places, context.shown(area->directory));
    }
    return survey;
}

const std::multimap<std::string, std::string>& NearbyFiles::dlls_below(const FileTree& files,
                                                                       const std::string& directory) const {
    return dlls_.get({files.edition_below(directory), directory}, [&] {
        std::multimap<std::string, std::string> found;
        size_t entries = 0;
        for (std::deque queue{directory}; !queue.empty() && entries < most_entries_per_place; queue.pop_front()) {
            for (const DirectoryEntry& entry : files.list(queue.front()).or_empty()) {
                ++entries;
                if (entry.type == FileType::directory)
                    queue.push_back(join_path(queue.front(), entry.name));
                else if (is_dll_name(entry.name))
                    found.emplace(lowercase(entry.name), join_path(queue.front(), entry.name));
            }
        }
        return found;
    });
}

}  // namespace libdoctor
