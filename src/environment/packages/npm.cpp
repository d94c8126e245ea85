#include <nlohmann/json.hpp>

#include "environment/json_record.h"
#include "environment/packages/commands.h"
#include "environment/packages/records.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Only a project knows where its packages came from and which copy lies where, so the commands go through the project.
class NpmCommands final : public PackageCommands {
public:
    using PackageCommands::PackageCommands;

    ManagerCommand reinstall() const override {
        if (is_global()) return install_outermost(text_member(outermost_manifest(), "version"));
        if (files().is_file(project() + "/package-lock.json") || files().is_file(project() + "/npm-shrinkwrap.json"))
            return {npm("ci")};
        if (!files().is_file(project() + "/package.json")) return unknown_source(package_);
        // npm installs nothing that seems to be there.
        return {CommandLine{"rm", "-r", package_.record_path()}.then(npm("install").with({"--no-save"}))};
    }
    ManagerCommand upgrade(const InstalledPackage* /*other*/) const override {
        return is_global() ? install_outermost("latest") : ManagerCommand{npm("update").with_names({name()})};
    }
    ManagerCommand rebuild() const override { return {npm("rebuild").with_names({name()})}; }

private:
    std::string project() const { return package_.place().substr(0, package_.place().find("/node_modules")); }
    bool is_global() const { return base_name(project()) == "lib" && !files().is_file(project() + "/package.json"); }

    CommandLine npm(const std::string& verb) const {
        if (is_global()) return {"npm", verb, "--global", "--prefix", directory_of(project())};
        return {"npm", verb, "--prefix", project().empty() ? "/" : project()};
    }

    /// The global tool that the package is, or is a part of.
    std::string outermost() const {
        const std::string rest =
            package_.record_path().substr(project().size() + std::string_view("/node_modules/").size());
        return rest.substr(0, rest.find("/node_modules/"));
    }
    nlohmann::json outermost_manifest() const {
        return read_json_record(files(), project() + "/node_modules/" + outermost() + "/package.json");
    }

    ManagerCommand install_outermost(const std::string& version) const {
        if (member_of(outermost_manifest(), "private") == true || version.empty()) return unknown_source(package_);
        return {npm("install").with_names({outermost() + "@" + version})};
    }
};

constexpr PackageManager npm_manager{make_commands<NpmCommands>};

void add_npm_record(Records& records, const FileTree& files, const std::string& folder, const std::string& name) {
    const auto manifest = nlohmann::json::parse(files.read_text(folder + "/package.json"), nullptr, false);
    if (!manifest.is_object()) return;
    std::vector<Requirement> requirements;
    // One that is not in this node_modules may be in another, so none counts as a must.
    for (const char* key : {"dependencies", "optionalDependencies", "peerDependencies"})
        if (manifest.contains(key) && manifest[key].is_object())
            for (const auto& dependency : manifest[key].items()) requirements.push_back({{dependency.key()}, true});
    records.push_back({&npm_manager,
                       {"npm", name, text_member(manifest, "version")},
                       {name},
                       [&files, folder, requirements] {
                           PackageContents contents{.requirements = requirements};
                           contents.add_folder(files, folder);
                           return contents;
                       },
                       folder.substr(0, folder.size() - name.size() - 1),
                       "",
                       folder});
}

}  // namespace

Records read_npm_records(const FileTree& files, const std::string& modules) {
    Records records;
    for (const DirectoryEntry& entry : files.list(modules).or_empty()) {
        const std::string folder = join_path(modules, entry.name);
        if (!entry.name.starts_with('@')) {
            add_npm_record(records, files, folder, entry.name);
            continue;
        }
        for (const DirectoryEntry& scoped : files.list(folder).or_empty())
            add_npm_record(records, files, join_path(folder, scoped.name), join_path(entry.name, scoped.name));
    }
    return records;
}

}  // namespace libdoctor
