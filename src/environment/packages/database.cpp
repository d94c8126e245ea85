#include "environment/packages/database.h"

#include <set>

#include "format/digest_module.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

uint32_t hash_of_name(std::string_view name) { return static_cast<uint32_t>(std::hash<std::string_view>()(name)); }

std::span<const std::string> own_files(const InstalledPackage& package) {
    const PackageContents& contents = package.contents();
    return contents.installer == Installer::other_manager ? std::span<const std::string>() : contents.files;
}

Integrity compare_with_record(std::string_view bytes, const RecordedFile& record, bool trusts_size) {
    if (record.size && *record.size != bytes.size()) return Integrity::changed;
    if (record.size == 0) return Integrity::intact;
    if (record.digest.empty() || record.digest.size() > 128 || (record.size && trusts_size)) return Integrity::unknown;
    try {
        const std::string digest =
            digest_module().hash_pages(record.algorithm, bytes, SIZE_MAX / 2, record.digest.size() / 2);
        return hexadecimal(digest) == record.digest ? Integrity::intact : Integrity::changed;
    } catch (const MissingModule&) {
        return Integrity::unknown;
    }
}

bool is_named_like(const InstalledPackage& package, const std::string& path) {
    const std::string_view stem = library_stem(path);
    return has_part(package.id().name, stem.substr(stem.starts_with("lib") ? 3 : 0)) ||
           has_part(path, package.id().name);
}

}  // namespace

std::vector<const InstalledPackage*> InstalledPackage::dependencies(unsigned depth) const {
    struct Visit {
        const InstalledPackage* package;
        bool with_optional;
        unsigned depth;
    };
    std::vector<const InstalledPackage*> found;
    std::set<const InstalledPackage*> seen{this};
    for (std::deque<Visit> pending{{this, true, 0}}; !pending.empty(); pending.pop_front()) {
        const Visit visit = pending.front();
        if (visit.depth == depth) break;
        for (const Requirement& requirement : visit.package->contents().requirements) {
            const InstalledPackage* package = database_.meeting(requirement);
            if (package == nullptr || (requirement.is_optional && !visit.with_optional) || !seen.insert(package).second)
                continue;
            found.push_back(package);
            pending.push_back({package, requirement.with_extras, visit.depth + 1});
        }
    }
    return found;
}

std::vector<const Requirement*> InstalledPackage::missing_requirements() const {
    std::vector<const Requirement*> missing;
    for (const Requirement& requirement : contents().requirements)
        if (!requirement.is_optional && !requirement.names.empty() && database_.meeting(requirement) == nullptr)
            missing.push_back(&requirement);
    return missing;
}

bool InstalledPackage::lacks_package_for(std::string_view library) const {
    return std::ranges::any_of(missing_requirements(),
                               [&](const Requirement* each) { return may_bring(*each, library); });
}

bool may_bring(const Requirement& requirement, std::string_view library) {
    const std::string stem = lowercase(library_stem(library));
    const std::string& name = requirement.names[0];
    return has_part(name, stem.substr(stem.starts_with("lib") ? 3 : 0)) || has_part(stem, name) ||
           matches_any(name, "lib* nvidia-* torch");
}

std::vector<const Requirement*> InstalledPackage::unmet_requirements() const {
    std::vector<const Requirement*> unmet;
    for (const Requirement& requirement : contents().requirements) {
        if (requirement.is_optional || requirement.names.empty()) continue;
        const InstalledPackage* package = database_.meeting(requirement);
        // The version of a name that a package merely provides is not kept.
        if (package == nullptr || (canonical_pip_name(package->id().name) == canonical_pip_name(requirement.names[0]) &&
                                   manager().allows != nullptr && !manager().allows(requirement, *package)))
            unmet.push_back(&requirement);
    }
    return unmet;
}

Integrity InstalledPackage::integrity_of(const std::string& path, bool trusts_size) const {
    if (manager().recorded_file == nullptr) return Integrity::unknown;
    const auto& known = integrity_.get([] { return std::make_unique<TupleMemo<Integrity, std::string, bool>>(); });
    return known->get({path, trusts_size}, [&] {
        const FileTree& files = database_.files();
        const std::string real = files.resolved(path);
        // Where /lib is a link to /usr/lib, the record may have either spelling.
        const auto listed = std::ranges::find_if(contents().files, [&](const std::string& each) {
            return base_name(each) == base_name(real) &&
                   (each == real || files.resolved(directory_of(each)) == directory_of(real));
        });
        const Result<MappedFile> file = listed == contents().files.end() ? Failure{Errno::no_entry} : files.map(real);
        return file ? compare_with_record(file->bytes(), manager().recorded_file(*this, *listed), trusts_size)
                    : Integrity::unknown;
    });
}

bool InstalledPackage::has_lost(const std::string& path) const {
    const FileTree& files = database_.files();
    return files.link_status(path).error() == Errno::no_entry &&
           (manager().leaves_out == nullptr || !manager().leaves_out(files, path));
}

bool InstalledPackage::ships_any_version_of(std::string_view library) const {
    const std::string_view stem = library_stem(library);
    return std::ranges::any_of(contents().files, [&](const std::string& path) {
        // A plugin may be named after the library that it wraps, but has no version.
        return base_name(path).starts_with(stem) && is_library_name(path) && library_stem(path) == stem &&
               (!path.ends_with(std::string(stem) + ".so") || base_name(path) == library);
    });
}

PackageDatabase::PackageDatabase(const FileTree& files, Records records) : files_(files) {
    for (PackageRecord& record : records) {
        const std::vector<std::string> names = std::move(record.names);
        const InstalledPackage& package = packages_.emplace_back(*this, std::move(record));
        for (const std::string& name : names) by_name_.try_emplace(name, &package);
        by_name_[package.id().name] = &package;
    }
}

const InstalledPackage* PackageDatabase::meeting(const Requirement& requirement) const {
    for (const std::string& name : requirement.names)
        if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
    return nullptr;
}

PackageDatabase::Index PackageDatabase::read_index() const {
    constexpr size_t packages_for_a_thread = 8;
    std::vector<std::vector<uint32_t>> hashes(packages_.size());
    for_each_in_parallel(packages_.size(), packages_for_a_thread, [&](size_t i) {
        for (const std::string& path : own_files(packages_[i])) hashes[i].push_back(hash_of_name(base_name(path)));
    });
    Index index;
    std::vector<HashIndex::Entry> entries;
    size_t count = 0;
    for (const std::vector<uint32_t>& of_package : hashes) count += of_package.size();
    entries.reserve(count);
    index.files.reserve(count);
    for (size_t i = 0; i < packages_.size(); ++i) {
        const std::span<const std::string> paths = own_files(packages_[i]);
        for (size_t file = 0; file < paths.size(); ++file) {
            entries.push_back({hashes[i][file], static_cast<uint32_t>(entries.size())});
            index.files.push_back({&paths[file], &packages_[i]});
        }
    }
    index.by_name = HashIndex(entries);
    return index;
}

/// In the order of the packages.
std::vector<ListedFile> PackageDatabase::namesakes_of(std::string_view name) const {
    const auto& [files, by_name] = index();
    std::vector<ListedFile> found;
    by_name.find(hash_of_name(name), [&](uint32_t position) {
        if (base_name(*files[position].path) == name) found.push_back(files[position]);
    });
    return found;
}

// Where /lib is a link to /usr/lib, a package may still list its files under /lib.
bool PackageDatabase::is_same_place(const std::string& listed, const std::string& path) const {
    return listed == path ||
           (base_name(listed) == base_name(path) && files_.is_same_file(directory_of(listed), directory_of(path)));
}

const InstalledPackage* PackageDatabase::owner_of(const std::string& path) const {
    // A system has thousands of lists. For a few questions, those of the packages that are named like the file mostly
    // do.
    constexpr unsigned questions_without_index = 16;
    if (++questions_ <= questions_without_index)
        for (const InstalledPackage& package : packages_)
            if (is_named_like(package, path) && std::ranges::any_of(own_files(package), [&](const std::string& listed) {
                    return is_same_place(listed, path);
                }))
                return &package;

    std::vector<ListedFile> listed = namesakes_of(base_name(path));
    // Thousands are called __init__.py, and comparing their folders would take long.
    constexpr size_t few = 16;
    const auto is_exact = [&](const ListedFile& file) { return *file.path == path; };
    const bool must_be_exact = listed.size() > few && std::ranges::any_of(listed, is_exact);
    std::erase_if(listed, [&](const ListedFile& file) {
        return must_be_exact ? !is_exact(file) : !is_same_place(*file.path, path);
    });
    const auto likeliest =
        std::ranges::find_if(listed, [&](const ListedFile& file) { return is_named_like(*file.package, path); });
    if (likeliest != listed.end()) return likeliest->package;
    return listed.empty() ? nullptr : listed[0].package;
}

std::vector<ListedFile> PackageDatabase::files_named(std::string_view name) const {
    std::vector<ListedFile> listed = namesakes_of(name);
    std::ranges::sort(listed, {}, [](const ListedFile& file) { return std::tie(*file.path, file.package->id().name); });
    return listed;
}

std::vector<ListedFile> PackageDatabase::files_at(const std::string& path) const {
    std::vector<ListedFile> listed;
    index().by_name.find(hash_of_name(base_name(path)), [&](uint32_t position) {
        if (const ListedFile& file = index().files[position]; *file.path == path) listed.push_back(file);
    });
    std::ranges::sort(listed, {}, [](const ListedFile& file) { return std::tie(file.package->id().name); });
    return listed;
}

RecordedFile file_in_contents(const InstalledPackage& package, const std::string& path) {
    const auto found = package.contents().recorded.find(path);
    return found == package.contents().recorded.end() ? RecordedFile() : found->second;
}

}  // namespace libdoctor
