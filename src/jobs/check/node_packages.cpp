#include "jobs/check/node_packages.h"

#include <algorithm>

#include <fmt/format.h>

#include "diagnose/advice/advice.h"
#include "environment/node_modules.h"
#include "environment/version_managers.h"
#include "knowledge/system_names.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool registers_addon(const Binary& addon) {
    return std::ranges::any_of(addon.exports(),
                               [](const Definition& each) { return matches_any(each.name, "*_register_module_v*"); }) ||
           std::ranges::any_of(addon.references(), [](const Reference& each) {
               return matches_any(each.name.text(), "napi_module_register node_module_register");
           });
}

class NodePackageCheck {
public:
    NodePackageCheck(Session& session, const OtherSystems& systems, const InstalledPackage& package)
        : session_(session),
          systems_(systems),
          files_(*session.sysroot.files()),
          package_(package),
          manifest_(read_node_manifest(files_, package.record_path())) {}

    std::vector<Finding> run() {
        // On a Mac's files there is no Linux to compare them with. Electron unpacks only a part of each package.
        if (systems_.installed(files_).empty() || !session_.settings.arch.empty() ||
            session_.settings.host.ends_with(".exe") ||
            matches_any(package_.place(), "*.app/Contents/* *.asar.unpacked/*"))
            return {};
        std::ranges::for_each(package_.contents().files, [&](const std::string& path) { look_at(path); });
        const bool has_platform_package = check_platform_packages();
        const bool is_for_here = names_this_system(package_.id().name);
        if (!findings_.empty() || has_own_build_ || (has_platform_package && !is_for_here)) return std::move(findings_);

        const std::string main = normalize(join_path(package_.record_path(), manifest_.main));
        if (main.ends_with(".node") && !files_.link_status(main))
            findings_.push_back(lost_files(session_.command_site(), package_, {main}));
        else if (is_for_here && foreign_.empty())
            add(Cause::missing_file, "is missing its native file",
                "is the build for this system, but its native file is gone");
        else if (!foreign_.empty() && (is_for_here || !manifest_.builds_addon) && !has_build_beside())
            add(Cause::platform, "has no build for this system",
                fmt::format(
                    "has native files only for other systems, such as {}. It was probably installed on another machine",
                    foreign_name()));
        else if (manifest_.builds_addon)
            add_unbuilt();
        return std::move(findings_);
    }

private:
    bool names_this_system(std::string_view name) const {
        return names_linux_build(name, session_.loader.machine().processor,
                                 systems_.installed(files_)[0].libc == Libc::musl);
    }

    /// One that lies where the build for this system should be says most.
    std::string_view foreign_name() const {
        const auto misplaced =
            std::ranges::find_if(foreign_, [&](const std::string& path) { return names_this_system(path); });
        return base_name(misplaced == foreign_.end() ? foreign_[0] : *misplaced);
    }

    bool is_for_this_processor(const std::string& path) const {
        const FilePointer file = session_.loader.store().open(files_, path).or_empty();
        return file && file->binary_for(systems_.installed(files_)[0].architecture) != nullptr;
    }

    void look_at(const std::string& path) {
        if (matches_any(path.substr(package_.record_path().size()), "*/test/* */tests/* */fixtures/*")) return;
        const bool is_addon = path.ends_with(".node");
        if (!is_addon && !names_this_system(package_.id().name)) return;
        const std::string start = files_.read_start(path, 8).or_empty();
        if (!is_library_name(path) && !format_of(start)) return;
        const bool is_native = !start.starts_with("MZ") && systems_.is_native(files_, path);
        has_own_build_ = has_own_build_ || is_native;
        if (!is_native) foreign_.push_back(path);
        if (is_addon && !is_native && names_this_system(path.substr(package_.place().size())) &&
            !is_for_this_processor(path)) {
            findings_.push_back(changed_file(session_.command_site(), package_, path,
                                             "is named as the build for this system, but is for another"));
            findings_.back().cause = Cause::platform;
        }
        const FilePointer file =
            is_addon && is_native ? session_.loader.store().open(files_, path).or_empty() : nullptr;
        if (file && file->any_binary() != nullptr && !registers_addon(*file->any_binary())) {
            findings_.push_back(
                changed_file(session_.command_site(), package_, path, "lacks the entry point of an add-on"));
            findings_.back().cause = Cause::entry_point;
        }
    }

    /// A package may have its builds in optional ones, of which npm installs those for this system.
    bool check_platform_packages() {
        std::map<std::string, std::vector<std::string>> choices;
        for (const std::string& name : manifest_.optional_dependencies)
            if (names_this_system(name)) choices[without_system_names(name)].push_back(name);
        for (const auto& [group, names] : choices) {
            const auto is_installed = [&](const std::string& name) {
                return !find_node_package(files_, package_.record_path(), name).empty();
            };
            if (std::ranges::any_of(names, is_installed) || (has_own_build_ && !names_this_system(package_.id().name)))
                continue;
            add(Cause::missing_package, "lacks its build for this system",
                fmt::format("needs the optional package {}, which is not installed", names[0]))
                .library = names[0];
            findings_.back().explanation = {
                "npm leaves it out with --omit=optional, or when node_modules or the lock file was made on another "
                "system."};
        }
        return !choices.empty();
    }

    /// The package is one system's build, and the one for this system is installed too.
    bool has_build_beside() const {
        const std::string group = without_system_names(package_.id().name);
        const auto is_it = [&](const InstalledPackage& other) {
            return &other != &package_ && names_this_system(other.id().name) &&
                   without_system_names(other.id().name) == group;
        };
        // With pnpm, the others are in folders of their own. The package that lists them reports what is missing.
        return std::ranges::any_of(package_.database().packages(), is_it) ||
               (has_part(package_.place(), "/.pnpm/") && has_part(package_.id().name, "musl"));
    }

    void add_unbuilt() {
        Finding& finding = add(Cause::not_built, "has no add-on for this system",
                               "builds or downloads an add-on when it is installed, and has none for this system");
        finding.explanation = {
            foreign_.size() == 1
                ? fmt::format("Its {} is for another system, so it was probably installed on another machine.",
                              foreign_name())
                : "Its install script was skipped, as with --ignore-scripts, or it ran on another system."};
        // A package with prebuilt add-ons had one for this system too.
        if (foreign_.size() < 2)
            finding.fixes = {
                install_fix("Run its install script", commands_for(package_, session_.command_site())->rebuild())};
    }

    /// Whoever lists it as optional can do without it.
    bool is_optional() const {
        const std::string& name = package_.id().name;
        bool is_listed = false;
        for (const InstalledPackage& other : package_.database().packages()) {
            const NodeManifest its = read_node_manifest(files_, other.record_path());
            if (contains(its.dependencies, name)) return false;
            is_listed = is_listed || contains(its.optional_dependencies, name);
        }
        return is_listed && !contains(read_node_manifest(files_, directory_of(package_.place())).dependencies, name);
    }

    Finding& add(Cause cause, std::string_view headline, std::string_view message) {
        Finding& finding =
            findings_.emplace_back(changed_file(session_.command_site(), package_, package_.record_path(), ""));
        finding.cause = cause;
        finding.headline = fmt::format("{} {}", package_.id().name, headline);
        finding.message = fmt::format("The npm package {} {}", package_.title(), message);
        if (!names_this_system(package_.id().name) && is_optional()) finding.severity = Severity::note;
        return finding;
    }

    Session& session_;
    const OtherSystems& systems_;
    const FileTree& files_;
    const InstalledPackage& package_;
    NodeManifest manifest_;
    std::vector<std::string> foreign_;
    bool has_own_build_ = false;
    std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> node_package_faults(Session& session, const OtherSystems& systems,
                                         const InstalledPackage& package) {
    return NodePackageCheck(session, systems, package).run();
}

std::optional<ImportPlan> plan_node_import(Session& session, const std::string& name, const std::string& from) {
    const FileTree& files = *session.sysroot.files();
    const std::string& host = session.settings.host;
    const std::string node = host.empty() ? find_real_program(files, session.settings.environment, "node")
                                          : find_host(host, session.settings.environment, session.sysroot);
    std::string top = find_node_package(files, from, name);
    if (top.empty() && !node.empty()) top = find_node_package(files, normalize(node + "/../../lib"), name);
    if (top.empty()) return std::nullopt;

    ImportPlan plan{.language = "Node.js", .interpreter = files.read_start(node, 2).or_empty() == "#!" ? "" : node};
    std::vector<std::string> folders{top};
    std::set<std::string> seen{top};
    for (size_t next = 0; next < folders.size();) {
        const std::string folder = folders[next++];
        const InstalledPackage* package = session.packages.npm_package_at(folder);
        if (package != nullptr) plan.packages.push_back(package);
        PackageContents contents;
        contents.add_folder(files, folder);
        for (const std::string& path : contents.files)
            if (is_library_name(path) || has_part(folder, "linux")) plan.parts.try_emplace(path, Need::unknown);

        const NodeManifest manifest = read_node_manifest(files, folder);
        std::vector<std::string> names = manifest.dependencies;
        append(names, manifest.optional_dependencies);
        for (const std::string& other : names) {
            const std::string found = find_node_package(files, folder, other);
            if (!found.empty() && seen.insert(found).second) folders.push_back(found);
            if (found.empty() && package != nullptr && contains(manifest.dependencies, other) &&
                !other.starts_with("@types/")) {
                plan.faults.push_back(missing_package(session.command_site(), *package, {{other}}));
                plan.faults.back().fixes = changed_file(session.command_site(), *package, folder, "").fixes;
            }
        }
    }
    return plan;
}

}  // namespace libdoctor
