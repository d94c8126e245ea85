#include "environment/packages/installed_packages.h"

#include "environment/packages/apt_lists.h"
#include "environment/prefixes.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/module.h"

namespace libdoctor {
namespace {

std::unique_ptr<std::deque<PackageDatabase>> databases_of(const FileTree& files, std::vector<Records> all) {
    auto databases = std::make_unique<std::deque<PackageDatabase>>();
    for (Records& records : all)
        if (!records.empty()) databases->emplace_back(files, std::move(records));
    return databases;
}

/// Empty if this build has no module to read it with. A part of it would pass for all that there is.
template <class Value>
Value unless_missing(Value (*read)(const FileTree&), const FileTree& files, std::atomic<bool>& is_missing) {
    try {
        return read(files);
    } catch (const MissingModule&) {
        is_missing = true;
        return {};
    }
}

bool may_be_of_system(const std::string& path) {
    return matches_any(path, "/usr/* /lib* /bin/* /sbin/* /opt/* /etc/* /var/* /srv/* /app/*");
}

/// conda and the system install the packages of npm, R and Ruby too, and must then be used to repair them.
bool may_have_outer_owner(const InstalledPackage& package) {
    return !package.was_installed() || matches_any(package.id().manager, "npm r gem");
}

}  // namespace

const InstalledPackages::Databases& InstalledPackages::databases_in(const std::string& directory) const {
    return *by_directory_.get(directory, [&] {
        const bool is_npms = base_name(directory) == "node_modules";
        return databases_of(
            files_, {read_pip_records(files_, directory), read_conda_records(files_, directory),
                     is_npms ? read_npm_records(files_, directory) : Records(), read_r_record(files_, directory),
                     read_gem_records(files_, directory), read_homebrew_record(files_, directory)});
    });
}

const InstalledPackages::Databases& InstalledPackages::system_databases() const {
    return *of_system_.get([&] {
        return databases_of(files_, {read_dpkg_records(files_), read_apk_records(files_),
                                     unless_missing(read_rpm_records, files_, lacks_rpm_records_)});
    });
}

std::vector<const PackageDatabase*> InstalledPackages::databases_above(const std::string& path,
                                                                       bool with_system) const {
    std::vector<const PackageDatabase*> found;
    for (std::string above = path; is_absolute(above) && above != "/";) {
        above = directory_of(above);
        for (const PackageDatabase& database : databases_in(above)) found.push_back(&database);
    }
    if (with_system)
        for (const PackageDatabase& database : system_databases()) found.push_back(&database);
    return found;
}

const InstalledPackage* InstalledPackages::owner_of(const std::string& path) const {
    if (!is_absolute(path)) return nullptr;
    return owners_.get(path, [&] { return files_.is_file(path) ? find_owner(files_.resolved(path)) : nullptr; });
}

const InstalledPackage* InstalledPackages::find_owner(const std::string& real) const {
    const InstalledPackage* inner = nullptr;
    const auto is_last_word = [&](const InstalledPackage* owner) {
        if (inner == nullptr) inner = owner;
        return owner != nullptr && !may_have_outer_owner(*owner);
    };
    for (const PackageDatabase* database : databases_above(real, false))
        if (const InstalledPackage* owner = database->owner_of(real); is_last_word(owner)) return owner;
    if (!may_be_of_system(real)) return inner;
    for (const PackageDatabase& database : system_databases())
        if (const InstalledPackage* owner = database.owner_of(real); is_last_word(owner)) return owner;
    return inner;
}

std::optional<Package> InstalledPackages::name_of_owner(const std::string& path) const {
    const InstalledPackage* owner = owner_of(path);
    return owner == nullptr ? std::nullopt : std::optional(owner->id());
}

const InstalledPackage* InstalledPackages::installed_owner_of(const std::string& path) const {
    const InstalledPackage* owner = owner_of(path);
    return owner != nullptr && owner->was_installed() ? owner : nullptr;
}

std::vector<const InstalledPackage*> InstalledPackages::owners_of(const std::string& path) const {
    const std::string real = files_.resolved(path);
    std::vector<const InstalledPackage*> owners;
    for (const PackageDatabase* database : databases_above(real, false))
        for (const ListedFile& file : database->files_at(real))
            if (file.package->was_installed()) add_once(owners, file.package);
    return owners;
}

std::optional<ListedFile> InstalledPackages::lost_file(const std::string& user, std::string_view name,
                                                       std::optional<bool> is_64_bit) const {
    const auto suits = [&](const std::string& path) {
        return !is_64_bit || !matches_any(path, *is_64_bit ? "*/i386-linux-gnu/* */arm-linux-gnueabi* */lib32/*"
                                                           : "*64-linux-gnu/* */lib64/*");
    };
    for (const PackageDatabase* database : databases_above(is_absolute(user) ? files_.resolved(user) : "", true))
        for (const ListedFile& file : database->files_named(name))
            if (suits(*file.path) &&
                (files_.link_status(*file.path) ? !files_.status(*file.path) : file.package->has_lost(*file.path)))
                return file;
    return std::nullopt;
}

std::vector<const InstalledPackage*> InstalledPackages::of_environment(const std::string& prefix) const {
    if (!is_environment(files_, prefix)) return {};
    std::vector<std::string> places{prefix};
    if (files_.is_directory(prefix + "/Lib/site-packages")) places.push_back(prefix + "/Lib/site-packages");
    for (const std::string& site : files_.glob(prefix + "/lib*/python*/site-packages"))
        add_once(places, files_.resolved(site));
    std::vector<const InstalledPackage*> packages;
    for (const std::string& place : places)
        for (const PackageDatabase& database : databases_in(place))
            for (const InstalledPackage& package : database.packages()) packages.push_back(&package);
    return packages;
}

const std::vector<std::string>& InstalledPackages::offered_by_apt() const {
    return offered_by_apt_.get([&] { return unless_missing(read_apt_lists, files_, lacks_apt_lists_); });
}

const InstalledPackage* InstalledPackages::system_package(const std::string& name) const {
    for (const PackageDatabase& database : system_databases())
        if (const InstalledPackage* package = database.meeting({{name}})) return package;
    return nullptr;
}

std::vector<std::string> InstalledPackages::unreadable_records() const {
    std::vector<std::string> names;
    if (lacks_rpm_records_) names.emplace_back("RPM's package records");
    if (lacks_apt_lists_) names.emplace_back("apt's compressed package lists");
    return names;
}

const InstalledPackage* InstalledPackages::npm_package_at(const std::string& folder) const {
    constexpr std::string_view modules = "/node_modules/";
    const size_t at = folder.rfind(modules);
    if (at == std::string::npos) return nullptr;
    for (const PackageDatabase& database : databases_in(folder.substr(0, at + modules.size() - 1)))
        if (const InstalledPackage* package = database.meeting({{folder.substr(at + modules.size())}})) return package;
    return nullptr;
}

}  // namespace libdoctor
