#include "jobs/check/package_health.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "diagnose/advice/advice.h"
#include "diagnose/hosts/roles.h"
#include "environment/prefixes.h"
#include "environment/python/interpreter.h"
#include "environment/python/search_path.h"
#include "jobs/check/node_packages.h"
#include "judge/exclusions.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"
#include "sweep/other_systems.h"

namespace libdoctor {
namespace {

class PackageCheck {
public:
    PackageCheck(Session& session, const OtherSystems& systems, const InstalledPackage& package,
                 const std::string& folder)
        : session_(session),
          systems_(systems),
          files_(*session.sysroot.files()),
          package_(package),
          folder_(folder),
          site_(session.command_site()) {}

    std::vector<Finding> run() {
        if (package_.contents().installer != Installer::this_manager) return {};
        if (const auto [pips, path] = pip_package_over(session_.packages, package_); pips != nullptr)
            return is_within(path, folder_) ? std::vector{installed_twice(site_, package_, *pips, path)}
                                            : std::vector<Finding>();
        std::vector<std::string> lost;
        for (const std::string& path : package_.contents().files) {
            if (!is_native_name(path) || !is_in_scope(path)) continue;
            if (package_.has_lost(path))
                lost.push_back(path);
            else
                check_file(path);
        }
        if (!lost.empty()) findings_.insert(findings_.begin(), lost_files(site_, package_, lost));
        if (package_.id().manager == "npm")
            append(findings_, node_package_faults(session_, systems_, package_));
        else if (!libraries_.empty() || (!package_.is_of_system() && is_within(package_.place(), folder_)))
            check_requirements();
        check_wheel_tag();
        return std::move(findings_);
    }

private:
    /// Not libfoo.so.1.debug, nor the script libfoo.so.1-gdb.py.
    static bool is_native_name(const std::string& path) {
        return is_library_name(path) && (!has_part(base_name(path), ".so.") || is_digit(path.back()));
    }

    bool is_in_scope(const std::string& path) const {
        return (is_within(path, folder_) ||
                (package_.is_of_system() && is_within(files_.resolved(directory_of(path)), folder_))) &&
               !fits_any_pattern(session_.settings.excluded, path, "/");
    }

    void check_file(const std::string& path) {
        // A distribution's DLLs are for Wine or Mono, and are not checked any further.
        if (package_.is_of_system() && is_dll_name(path) && files_.read_start(path, 2).or_empty() == "MZ") return;
        const Result<FileStatus> status = files_.link_status(path);
        const FilePointer file = status && status->type == FileType::regular
                                     ? session_.loader.store().open(files_, path).or_empty()
                                     : nullptr;
        if (!file) return;
        libraries_.push_back(file);
        std::string_view fault;
        if (file->any_binary() == nullptr)
            fault = "is no longer a library";
        else if (is_dll_name(path) ? file->format != BinaryFormat::pe : !systems_.is_native(files_, path))
            fault = "was replaced with a file for another system";
        else if (offers_nothing(path, *file))
            fault = "was replaced with a library that lacks its entry point";
        if (!fault.empty() && package_.integrity_of(path) == Integrity::changed) {
            findings_.push_back(changed_file(site_, package_, path, fault));
        } else if (!package_.is_of_system() &&
                   status->modified > files_.status(package_.record_path()).or_empty().modified &&
                   package_.integrity_of(path, true) == Integrity::changed) {
            findings_.push_back(changed_file(site_, package_, path, "has changed since it was installed"));
            findings_.back().severity = Severity::note;
            findings_.back().headline = fmt::format("a file of {} has changed", package_.title());
        }
    }

    static bool offers_nothing(const std::string& path, const OpenedFile& file) {
        constexpr size_t few = 16;
        constexpr uint64_t small = 1U << 20U;  // Larger ones without functions are data, and would take long to hash.
        const Binary& binary = *file.any_binary();
        if (has_abi_tag(path)) return !has_python_entry_point(path, binary);
        // Only ELF says which exports are functions.
        if (file.format != BinaryFormat::elf) return file.status.size < small && binary.export_indices().empty();
        return file.status.size < small && binary.strong_exports(few).size() < few &&
               std::ranges::none_of(binary.exports(), &Definition::is_function);
    }

    void check_requirements() {
        const bool is_of_pip = package_.id().manager == "pip";
        for (const Requirement* requirement : package_.missing_requirements()) {
            const std::string& name = requirement->names[0];
            // conda adds pip to Python's requirements by itself.
            if (name == "pip" || (is_of_pip && is_installed_elsewhere(name))) continue;
            Finding& finding = findings_.emplace_back(missing_package(site_, package_, *requirement));
            // Wheels are often installed without all that they ask for. A compiled module has the names of its imports.
            const auto imports_it = [&](const FilePointer& file) {
                return file->any_binary() != nullptr && mentions(*file->any_binary(), name);
            };
            if (is_of_pip && std::ranges::none_of(libraries_, imports_it)) finding.severity = Severity::note;
        }
    }

    bool is_installed_elsewhere(const std::string& name) const {
        const std::string python = environment_of(files_, package_.place()) + "/bin/python";
        const PythonPath search(files_, session_.settings.environment,
                                files_.is_file(python) ? python : "/usr/bin/python3");
        return !search.find(replace_all(name, "-", "_")).empty() ||
               std::ranges::any_of(search.sites(), [&](const std::string& site) {
                   return std::ranges::any_of(session_.packages.databases_in(site), [&](const PackageDatabase& other) {
                       return other.meeting({{name}}) != nullptr;
                   });
               });
    }

    /// A whole environment for another system is not at fault. One wheel in an environment for this one is.
    void check_wheel_tag() {
        const std::string& tag = package_.contents().built_for;
        if (tag.empty() || tag.starts_with("any.") || libraries_.empty() || !findings_.empty()) return;
        const std::string python = environment_of(files_, package_.place()) + "/bin/python";
        const auto is_native = [&](const std::string& path) {
            return is_native_name(path) && systems_.is_native(files_, path);
        };
        if (!files_.is_file(python) || !systems_.is_native(files_, python) ||
            std::ranges::any_of(package_.contents().files, is_native))
            return;
        Finding& finding = findings_.emplace_back(changed_file(site_, package_, package_.record_path(), ""));
        finding.cause = Cause::platform;
        finding.message =
            fmt::format("{} was installed from a wheel for {}, and none of its libraries is for this system",
                        package_.title(), tag.substr(0, tag.find('.')));
        finding.headline = package_.title() + " is for another system";
    }

    Session& session_;
    const OtherSystems& systems_;
    const FileTree& files_;
    const InstalledPackage& package_;
    const std::string& folder_;
    CommandSite site_;
    std::vector<FilePointer> libraries_;
    std::vector<Finding> findings_;
};

std::vector<const InstalledPackage*> packages_in(Session& session, const std::string& directory,
                                                 const Inventory& inventory) {
    const bool is_of_system = matches_any(directory, "/ /usr /usr/* /lib /lib/* /lib64 /opt /opt/*");
    std::vector<const PackageDatabase*> databases =
        session.packages.databases_above(join_path(directory, "x"), is_of_system);
    for (const std::string& folder : inventory.package_folders)
        if (is_within(folder, directory))
            for (const PackageDatabase& database : session.packages.databases_in(folder))
                add_once(databases, &database);
    std::vector<const InstalledPackage*> packages;
    for (const PackageDatabase* database : databases)
        for (const InstalledPackage& package : database->packages()) {
            // pnpm links to one package from many places.
            const std::string& folder = package.record_path();
            if (package.id().manager != "npm" ||
                (is_within(folder, directory) && session.sysroot.files()->resolved(folder) == folder))
                packages.push_back(&package);
        }
    return packages;
}

}  // namespace

TargetReport report_of(Session& session, Finding finding) {
    const std::string path = finding.file;
    Target target{.word = path,
                  .kind = session.sysroot.files()->is_file(path) ? TargetKind::library : TargetKind::missing,
                  .path = path,
                  .launch = {.files = session.sysroot.files(), .in_root = session.sysroot.is_root()},
                  .failure = std::move(finding)};
    return session.examiner.judge({std::move(target)}).report;
}

std::vector<TargetReport> package_faults(Session& session, const std::vector<const InstalledPackage*>& packages,
                                         const std::string& folder) {
    const OtherSystems systems(session.loader);
    std::vector<std::vector<Finding>> findings(packages.size());
    for_each_in_parallel(packages.size(), 4,
                         [&](size_t i) { findings[i] = PackageCheck(session, systems, *packages[i], folder).run(); });
    std::vector<TargetReport> reports;
    std::set<std::string> missing;
    for (Finding& finding : findings | std::views::join)
        if (finding.cause != Cause::missing_package || finding.severity != Severity::error ||
            missing.insert(finding.library).second)
            reports.push_back(report_of(session, std::move(finding)));
    return reports;
}

std::vector<TargetReport> directory_faults(Session& session, const std::string& directory, const Inventory& inventory) {
    const FileTree& files = *session.sysroot.files();
    const std::string prefix = files.resolved(directory);
    std::vector<const InstalledPackage*> packages = packages_in(session, prefix, inventory);
    // With Node.js for Windows among the files, the packages are meant for that, and were not copied here by mistake.
    if (inventory.is_for_windows &&
        (session.settings.host.ends_with(".exe") ||
         std::ranges::any_of(inventory.items, [](const Item& item) { return item.word.ends_with("/node.exe"); })))
        std::erase_if(packages, [](const InstalledPackage* package) { return package->id().manager == "npm"; });
    std::vector<TargetReport> reports = package_faults(session, packages, prefix);
    if (const std::optional<Move> move =
            is_environment(files, prefix) ? session.packages.move_of_environment(prefix) : std::nullopt) {
        Finding finding = moved_environment(session.command_site(), session.packages, *move);
        // The scripts of a copy still start, with the original's interpreter.
        if (files.is_file(move->former_prefix + "/bin/" + std::string(base_name(move->interpreter))))
            finding.severity = Severity::note;
        reports.push_back(report_of(session, std::move(finding)));
        reports.back().kind = TargetKind::script;
    }
    return reports;
}

}  // namespace libdoctor
