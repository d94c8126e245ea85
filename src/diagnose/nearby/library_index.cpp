#include "diagnose/nearby/library_index.h"

#include <ranges>
#include <set>
#include <utility>

#include "diagnose/core/context.h"
#include "diagnose/nearby/nearby_files.h"
#include "format/static_archive.h"
#include "knowledge/libraries.h"
#include "support/hash_filter.h"
#include "support/parallel.h"

namespace libdoctor {
namespace {

BinaryPointer binary_at(const Context& context, const std::string& path) {
    const FilePointer file = context.loader.store().peek(context.files(), path).or_empty();
    const Binary* binary = file ? file->binary_for(context.runtime().architecture) : nullptr;
    return binary == nullptr ? nullptr : BinaryPointer(file, binary);
}

std::vector<uint32_t> holders_of_any(const HashIndex& index, const auto& hashes) {
    std::set<uint32_t> positions;
    for (const uint32_t hash : hashes) index.find(hash, [&](uint32_t position) { positions.insert(position); });
    return {positions.begin(), positions.end()};
}

constexpr size_t libraries_for_a_thread = 32;

/// Those of the files that pass a test, which takes opening them.
std::vector<uint32_t> those_that(const std::vector<uint32_t>& files, size_t files_for_a_thread,
                                 const std::function<bool(uint32_t)>& passes) {
    std::vector<uint8_t> has_passed(files.size());
    for_each_in_parallel(files.size(), files_for_a_thread, [&](size_t i) { has_passed[i] = passes(files[i]) ? 1 : 0; });
    std::vector<uint32_t> found;
    for (size_t i = 0; i < files.size(); ++i)
        if (has_passed[i] != 0) found.push_back(files[i]);
    return found;
}

}  // namespace

std::vector<uint32_t> LibraryIndex::starting_with(std::string_view start) const {
    const auto& names = by_name_.get([&] {
        std::vector<std::pair<std::string, uint32_t>> sorted;
        for (uint32_t i = 0; i < paths_.size(); ++i) sorted.emplace_back(lowercase(base_name(paths_[i])), i);
        std::ranges::sort(sorted);
        return sorted;
    });
    const std::pair<std::string, uint32_t> first(lowercase(start), 0);
    std::vector<uint32_t> found;
    for (auto at = std::ranges::lower_bound(names, first); at != names.end() && at->first.starts_with(first.first);
         ++at)
        found.push_back(at->second);
    std::ranges::sort(found);
    return found;
}

const std::vector<uint32_t>& LibraryIndex::libraries(const Context& context) const {
    return libraries_.get([&] {
        std::vector<uint32_t> distinct;
        std::set<FileId> seen;
        for (uint32_t i = 0; i < paths_.size() && distinct.size() <= most_libraries_read; ++i)
            if (!paths_[i].ends_with(".a") && seen.insert(context.files().status(paths_[i]).or_empty().id).second)
                distinct.push_back(i);
        return distinct;
    });
}

HashIndex LibraryIndex::index_libraries(const Context& context) const {
    std::vector<std::vector<uint32_t>> hashes(paths_.size());
    const std::vector<uint32_t>& positions = libraries(context);
    for_each_in_parallel(positions.size(), libraries_for_a_thread, [&](size_t i) {
        const uint32_t position = positions[i];
        if (const BinaryPointer binary = binary_at(context, paths_[position]))
            hashes[position] = binary->export_hashes();
    });
    std::vector<HashIndex::Entry> entries;
    for (uint32_t position = 0; position < hashes.size(); ++position)
        for (const uint32_t hash : std::exchange(hashes[position], {})) entries.push_back({hash, position});
    return HashIndex(entries);
}

std::vector<uint32_t> LibraryIndex::libraries_with(const Context& context, std::span<const SymbolName> symbols) const {
    // The files' own hash tables answer a few questions sooner than an index can be built, while they stay mapped.
    const size_t effort_of_a_question = context.loader.store().has_run_short() ? effort_of_the_index / 3 : 16;
    const size_t effort = effort_ += effort_of_a_question + symbols.size();
    const std::string architecture = context.runtime().architecture.name();
    if (effort > effort_of_the_index)
        return holders_of_any(by_export_.get(architecture, [&] { return index_libraries(context); }),
                              symbols | std::views::transform(&SymbolName::hash));
    return those_that(libraries(context), libraries_for_a_thread, [&](uint32_t position) {
        const BinaryPointer binary = binary_at(context, paths_[position]);
        return binary && binary->count_exported(symbols) > 0;
    });
}

const std::vector<uint32_t>& LibraryIndex::archives(const Context& context) const {
    return archives_.get([&] {
        const FileTree& files = context.files();
        std::vector<uint32_t> distinct;
        std::set<FileId> seen;
        for (uint32_t i = 0; i < paths_.size(); ++i)
            // The runtimes' private names are no API.
            if (const std::string& path = paths_[i];
                path.ends_with(".a") && !is_system_runtime(path.substr(0, path.size() - 2)) && files.is_file(path) &&
                seen.insert(files.status(path).or_empty().id).second)
                distinct.push_back(i);
        return distinct;
    });
}

std::vector<uint32_t> LibraryIndex::archives_with(const Context& context, std::span<const SymbolName> symbols) const {
    constexpr unsigned questions_without_index = 12;
    const auto hashes_of = [&](uint32_t position) -> auto& {
        return context.nearby.archive_hashes(context.files(), paths_[position]);
    };
    std::set<uint32_t> wanted;
    for (const SymbolName& name : symbols) wanted.insert(hash_in_archive(name.text()));
    if (++questions_on_archives_ > questions_without_index) {
        const HashIndex& index = by_member_symbol_.get([&] {
            std::vector<HashIndex::Entry> entries;
            for (const uint32_t position : archives(context))
                for (const uint32_t hash : std::views::join(hashes_of(position))) entries.push_back({hash, position});
            return HashIndex(entries);
        });
        return holders_of_any(index, wanted);
    }
    HashFilter filter(16 * symbols.size());
    for (const uint32_t hash : wanted) filter.add(hash);
    constexpr size_t archives_for_a_thread = 4;
    return those_that(archives(context), archives_for_a_thread, [&](uint32_t position) {
        constexpr size_t pieces_for_a_thread = 4;
        const ArchiveHashes& pieces = hashes_of(position);
        std::atomic<bool> has_any = false;
        for_each_in_parallel(pieces.size(), pieces_for_a_thread, [&](size_t i) {
            for (const uint32_t hash : pieces[i])
                if (filter.may_hold(hash) && wanted.contains(hash)) has_any = true;
        });
        return has_any.load();
    });
}

}  // namespace libdoctor
