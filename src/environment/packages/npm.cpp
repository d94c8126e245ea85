#include <array>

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
        if (tool() == "pnpm") return {in_project({"install", "--force", "--frozen-lockfile"})};
        if (tool() == "bun") return {in_project({"install", "--force", "--no-cache", "--frozen-lockfile"})};
        if (tool() == "yarn" && !has("node_modules/.yarn-state.yml"))
            return {in_project({"install", "--force", "--frozen-lockfile"})};
        // Yarn 2 and later believe their state file, and npm installs nothing that seems to be there.
        if (tool() == "yarn")
            return {CommandLine{"rm", project() + "/node_modules/.yarn-state.yml"}.then(
                in_project({"install", "--immutable"}))};
        if (has("package-lock.json") || has("npm-shrinkwrap.json")) return {npm("ci")};
        if (!has("package.json"))
            return {
                .note =
                    "No package.json is beside this node_modules. Run npm install in the project that it came from."};
        return {CommandLine{"rm", "-r", package_.record_path()}.then(npm("install").with({"--no-save"}))};
    }

    ManagerCommand restore(const std::string& /*path*/) const override {
        // bun's files are hard links into its cache.
        return tool() == "bun" && !is_global()
                   ? ManagerCommand{in_project({"pm", "cache", "rm"}).then(reinstall().line)}
                   : reinstall();
    }

    ManagerCommand upgrade(const InstalledPackage* /*other*/) const override {
        if (is_global()) return install_outermost("latest");
        if (tool() == "npm") return {npm("update").with_names({name()})};
        const std::string yarns = has("node_modules/.yarn-state.yml") ? "up" : "upgrade";
        return {in_project({tool() == "yarn" ? yarns : "update"}).with_names({name()})};
    }

    ManagerCommand rebuild() const override {
        // The others build for the Node.js that runs them, and Electron has its own ABI.
        if (has("node_modules/electron/package.json"))
            return {CommandLine{"npx", "--package", "@electron/rebuild", "electron-rebuild", "--force", "--module-dir",
                                project(), "--only"}
                        .with_names({name()})};
        if (tool() == "npm") return {npm("rebuild").with_names({name()})};
        if (tool() == "pnpm" || has("node_modules/.yarn-state.yml"))
            return {in_project({"rebuild"}).with_names({name()})};
        return reinstall();
    }

private:
    bool has(std::string_view path) const { return files().is_file(join_path(project() + "/", path)); }

    /// What a tool leaves in node_modules counts for more than a lock file, of which a project may have several.
    std::string tool() const {
        constexpr auto signs =
            std::to_array<std::pair<std::string_view, std::string_view>>({{"node_modules/.modules.yaml", "pnpm"},
                                                                          {"node_modules/.yarn-state.yml", "yarn"},
                                                                          {"node_modules/.yarn-integrity", "yarn"},
                                                                          {"node_modules/.package-lock.json", "npm"},
                                                                          {"bun.lock", "bun"},
                                                                          {"bun.lockb", "bun"},
                                                                          {"pnpm-lock.yaml", "pnpm"},
                                                                          {"yarn.lock", "yarn"}});
        for (const auto& [path, program] : signs)
            if (has(path)) return std::string(program);
        return "npm";
    }

    CommandLine in_project(const std::vector<std::string>& words) const {
        if (tool() == "bun") return CommandLine{"bun"}.with(words).with({"--cwd", project()});
        return CommandLine{tool(), tool() == "pnpm" ? "--dir" : "--cwd", project()}.with(words);
    }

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
