#include "environment/packages/pip.h"

#include <climits>
#include <map>

#include <fmt/format.h>

#include "environment/json_record.h"
#include "environment/packages/pixi.h"
#include "environment/packages/records.h"
#include "environment/prefixes.h"
#include "environment/versions/pip_markers.h"
#include "environment/versions/pip_versions.h"
#include "format/binary_format.h"
#include "support/paths.h"
#include "support/secrets.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// From "torch[extra] (==2.1) ; marker". A marker that is false or cannot be decided makes the requirement optional.
Requirement pip_requirement(std::string_view text, const MarkerFacts& facts) {
    const std::string_view before_marker = text.substr(0, text.find(';'));
    const std::string_view versions =
        has_part(before_marker, "@")
            ? ""
            : before_marker.substr(std::min(before_marker.find_first_of("<>=!~"), before_marker.size()));
    return {.names = {canonical_pip_name(text.substr(0, text.find_first_of(" [(<>=!~;@")))},
            .is_optional = before_marker.size() < text.size() &&
                           evaluate_marker(text.substr(before_marker.size() + 1), facts) != true,
            .with_extras = has_part(before_marker, "["),
            .versions = replace_all(versions.substr(0, versions.find(')')), " ", "")};
}

/// `tags` are the platforms of the package's wheel. For a pure wheel, the environment's layout has to tell.
MarkerFacts marker_facts(const FileTree& files, const std::string& site, std::string_view tags) {
    MarkerFacts facts;
    if (const std::string folder(base_name(directory_of(site))); matches(folder, "python3.*"))
        facts.python_version = fmt::format("3.{}", leading_number(folder.substr(folder.find('.') + 1)));
    if (has_part(tags, "macosx"))
        facts.platform = "darwin";
    else if (tags.starts_with("win") || site.ends_with("/Lib/site-packages"))
        facts.platform = "win32";
    else if (has_part(tags, "linux") ||
             format_of(files.read_start(normalize(site + "/../../../bin/python3"), 4).or_empty()) == BinaryFormat::elf)
        facts.platform = "linux";
    for (const std::string_view machine : {"x86_64", "aarch64", "arm64", "ppc64le", "s390x"})
        if (facts.platform != "win32" && tags.ends_with(fmt::format("_{}.", machine))) facts.machine = machine;
    return facts;
}

bool pip_allows(const Requirement& requirement, const InstalledPackage& package) {
    return meets_pip_specifiers(package.id().version, requirement.versions);
}

Installer installer_named(std::string_view name) {
    if (name.empty()) return Installer::none;
    return matches_any(name, "conda debian dpkg rpm apk") ? Installer::other_manager : Installer::this_manager;
}

PackageContents pip_contents(const FileTree& files, const std::string& site, const std::string& folder) {
    PackageContents contents{.installer = installer_named(trim(files.read_text(folder + "/INSTALLER")))};
    // What was installed from a folder was built by its user.
    if (contents.installer == Installer::this_manager &&
        has_part(files.read_text(folder + "/direct_url.json"), "\"dir_info\""))
        contents.installer = Installer::none;
    // No index takes a wheel with such a tag.
    const std::string wheel = files.read_text(folder + "/WHEEL");
    contents.was_compiled_here = has_part(wheel, "-linux_");
    for (const std::string_view line : split_words(wheel, "\r\n"))
        if (line.starts_with("Tag:")) contents.built_for += std::string(line.substr(line.rfind('-') + 1)) + ".";
    const std::string list = files.read_text(folder + "/RECORD");
    // A path is quoted if it holds a comma.
    for (const std::string_view row : split_words(list, "\n"))
        contents.add_file(site,
                          row.starts_with('"') ? row.substr(1, row.find("\",") - 1) : row.substr(0, row.find(',')));

    constexpr std::string_view label = "Requires-Dist:";
    const MarkerFacts facts = marker_facts(files, site, contents.built_for);
    const std::string metadata = files.read_text(folder + "/METADATA");
    for (const std::string_view line : split(metadata, "\n")) {
        if (line.empty() || line == "\r") break;
        if (line.starts_with(label))
            contents.requirements.push_back(pip_requirement(trim(line.substr(label.size())), facts));
    }
    return contents;
}

/// A row is PATH,sha256=DIGEST,SIZE.
RecordedFile pip_file(const InstalledPackage& package, const std::string& path) {
    const std::string list = package.database().files().read_text(package.record_path() + "/RECORD");
    const std::string start = relative_path(package.place(), path) + ",";
    for (const std::string_view row : split_words(list, "\r\n")) {
        if (!row.starts_with(start) || !is_digit(row.back())) continue;
        const std::vector<std::string_view> fields = split(row.substr(start.size()), "=,");
        return {leading_number(fields.back()), "SHA256",
                fields.size() == 3 && fields[0] == "sha256" ? base64_as_hexadecimal(fields[1]) : ""};
    }
    return {};
}

/// Where a package came from, as far as its records show.
struct PipSource {
    std::string url;    ///< Of a file, a folder or a commit.
    std::string build;  ///< Such as "+cu118". The public index has no such versions.
    std::string index;  ///< Empty for the one that pip is set to use.
    bool is_editable = false;
    bool is_unknown = false;
    bool has_credentials = false;
};

PipSource source_of(const InstalledPackage& package) {
    const FileTree& files = package.database().files();
    const nlohmann::json direct = read_json_record(files, package.record_path() + "/direct_url.json");
    const std::string& version = package.id().version;
    PipSource source{without_credentials(text_member(direct, "url")),
                     version.substr(std::min(version.find('+'), version.size()))};
    if (!source.url.empty()) {
        source.has_credentials = source.url != text_member(direct, "url");
        source.is_editable = member_of(member_of(direct, "dir_info"), "editable") == true;
        if (const nlohmann::json& vcs = member_of(direct, "vcs_info"); vcs.is_object())
            source.url = fmt::format("{}+{}@{}", text_member(vcs, "vcs"), source.url, text_member(vcs, "commit_id"));
        if (direct.contains("subdirectory")) source.url += "#subdirectory=" + text_member(direct, "subdirectory");
    } else if (matches_any(source.build, "+cpu +xpu +cu??? +cu?? +rocm?.? +rocm?.?.?")) {
        source.index = "https://download.pytorch.org/whl/" + source.build.substr(1);
    } else {
        source.is_unknown = !source.build.empty() ||
                            has_part(files.read_text(package.record_path() + "/METADATA"), "Classifier: Private ::");
    }
    return source;
}

std::string pinned_by_pip(const InstalledPackage& package) { return package.id().name + "==" + package.id().version; }

/// What to ask of pip, sorted by index: one command can name only one without mixing them up.
class PipOrder {
public:
    /// The very package that is installed.
    void add_same(const InstalledPackage& package) { add(package, package.id().name, "==" + package.id().version); }

    /// Another release from the same source.
    void add(const InstalledPackage& package, const std::string& name, const std::string& versions) {
        const PipSource source = source_of(package);
        if (source.has_credentials)
            note_ = "The address's password or token is left out here. Add it if pip asks for it.";
        if (source.is_unknown) {
            unknown_ = unknown_source(package);
            if (!source.build.empty())
                unknown_.note = fmt::format(
                    "Name the index that has the {} builds of {} with --index-url. "
                    "Its records do not say which that is, and the public index has none.",
                    source.build, package.id().name);
        } else if (source.is_editable) {
            append(by_index_[""], {"--editable", source.url});
        } else {
            const bool is_exact = matches(versions, "==*") && versions.find_first_of("*+,") == std::string::npos;
            add_name(source.url.empty() ? name + versions + (is_exact ? source.build : "") : name + " @ " + source.url,
                     source.index);
        }
    }

    void add_name(const std::string& spec, const std::string& index = {}) {
        is_unsafe_ = is_unsafe_ || spec.starts_with('-');
        by_index_[index].push_back(spec);
    }

    /// `kept` pins what is installed already, so that the resolver does not replace it.
    ManagerCommand command(const CommandLine& start, const std::vector<std::string>& kept = {}) const {
        if (!unknown_.note.empty() || is_unsafe_) return unknown_;
        CommandLine all;
        for (const auto& [index, specs] : by_index_) {
            const CommandLine step =
                (index.empty() ? start : start.with({"--index-url", index})).with(specs).with_names(kept);
            all = all.empty() ? step : all.then(step);
        }
        return {all, note_};
    }

private:
    std::map<std::string, std::vector<std::string>, std::greater<>> by_index_;  ///< The default one comes last.
    std::string note_;
    ManagerCommand unknown_;
    bool is_unsafe_ = false;
};

std::string python_of_site(const FileTree& files, const std::string& site) {
    const std::string prefix = environment_of(files, site);
    if (files.is_file(prefix + "/bin/python") && !prefix.empty()) return prefix + "/bin/python";
    for (const char* windows : {"/../../python.exe", "/../../Scripts/python.exe"})
        if (files.is_file(normalize(site + windows))) return normalize(site + windows);
    const std::string name(base_name(directory_of(site)));
    if (!matches(name, "python3.*")) return "python3";
    const std::string own = normalize(site + "/../../../bin/" + name);
    return files.is_file(own) ? own : name;
}

class PipCommands final : public PackageCommands {
public:
    using PackageCommands::PackageCommands;

    ManagerCommand reinstall() const override {
        if (const CommandLine command = pixi_command(files(), environment_of(files(), package_.place()), "reinstall");
            !command.empty())
            return {command.with_names({canonical_pip_name(name())})};
        PipOrder order;
        order.add_same(package_);
        // uv's files are hard links into its cache, so a damaged one would come back.
        return noted(
            order.command(pip("install")
                              .with({"--force-reinstall", "--no-deps"})
                              .with(uses_uv() ? std::vector<std::string>{"--no-cache"} : std::vector<std::string>())));
    }
    ManagerCommand upgrade(const InstalledPackage* other) const override {
        // An address names one build, and so has no newer one.
        if (!source_of(package_).url.empty()) return {};
        PipOrder order;
        order.add(package_, name(), "");
        std::vector<std::string> kept = special_builds({&package_});
        if (other != nullptr && other != &package_ && &other->database() == &package_.database())
            add_once(kept, pinned_by_pip(*other));
        return noted(order.command(pip("install").with({"--upgrade"}), kept));
    }
    ManagerCommand satisfy(const Requirements& unmet) const override {
        PipOrder order;
        std::vector<const InstalledPackage*> changed;
        for (const Requirement* each : unmet) {
            const InstalledPackage* other = package_.database().meeting(*each);
            if (other == nullptr) {
                order.add_name(each->names[0] + each->versions);
                continue;
            }
            if (!source_of(*other).url.empty())
                return {.note = fmt::format("{} came from {}. Get a release {} from there.", other->id().name,
                                            source_of(*other).url, each->versions)};
            order.add(*other, each->names[0], each->versions);
            changed.push_back(other);
        }
        std::vector kept{pinned_by_pip(package_)};
        for (const std::string& pin : special_builds(changed)) add_once(kept, pin);
        return noted(order.command(pip("install"), kept));
    }
    ManagerCommand rebuild() const override {
        const PipSource source = source_of(package_);
        if (source.url.ends_with(".whl") || (source.url.empty() && !source.build.empty())) return {};
        PipOrder order;
        order.add_same(package_);
        CommandLine start =
            pip("install").with({"--force-reinstall", "--no-deps", uses_uv() ? "--no-cache" : "--no-cache-dir"});
        // An isolated build would fetch the newest release of these, and compile against that.
        const auto is_built_against = [](const InstalledPackage* each) {
            return matches_any(each->id().name, "torch numpy tensorflow jaxlib pyarrow");
        };
        const bool shares_environment = std::ranges::any_of(package_.dependencies(1), is_built_against);
        if (shares_environment) start = start.with({"--no-build-isolation"});
        ManagerCommand command = noted(order.command(start.with({"--no-binary"}).with_names({name()})));
        if (shares_environment && !command.line.empty() && package_.database().meeting({{"setuptools"}}) == nullptr)
            command.line = pip("install").with({"setuptools", "wheel"}).then(command.line);
        return command;
    }

    ManagerCommand replace_with(const OtherBuild& build) const override {
        std::vector<std::string> unwanted = build.unwanted;
        std::erase_if(unwanted,
                      [&](const std::string& each) { return package_.database().meeting({{each}}) == nullptr; });
        PipOrder order;
        for (const std::string& each : build.wanted) order.add_name(each, build.index);
        ManagerCommand command = noted(order.command(pip("install")));
        if (!unwanted.empty()) command.line = pip("uninstall").with(unwanted).then(command.line);
        return command;
    }

    ManagerCommand uninstall() const override { return noted({pip("uninstall").with_names({name()})}); }
    ManagerCommand install(const std::vector<std::string>& names) const override {
        return noted({pip("install").with_names(names)});
    }

private:
    /// Otherwise `pip install --target` made the folder.
    bool is_site() const { return base_name(package_.place()).ends_with("-packages"); }

    bool lacks_pip() const {
        return !environment_of(files(), package_.place()).empty() && !files().is_directory(package_.place() + "/pip");
    }

    bool uses_uv() const {
        return trim(files().read_text(package_.record_path() + "/INSTALLER")).starts_with("uv") ||
               (lacks_pip() && site_.has_program("uv"));
    }

    /// By PEP 668, pip then refuses even --user.
    bool is_externally_managed() const {
        return is_site() && environment_of(files(), package_.place()).empty() &&
               !has_part(package_.place(), "/versions/") &&
               files().is_file(
                   fmt::format("/usr/lib/{}/EXTERNALLY-MANAGED", base_name(directory_of(package_.place()))));
    }

    ManagerCommand noted(ManagerCommand command) const {
        if (is_externally_managed() && command.note.empty() && !command.line.empty())
            command.note =
                "The system manages this Python, so pip needs --break-system-packages. A virtual environment is safer.";
        return command;
    }

    CommandLine pip(const std::string& verb) const {
        const std::string python = python_of_site(files(), package_.place());
        CommandLine command{python, "-m", "pip", verb};
        if (uses_uv())
            command = {"uv", "pip", verb, "--python", python};
        else if (lacks_pip() && site_.has_program("pip3"))
            command = {"pip3", "--python", python, verb};
        else if (lacks_pip())
            command = CommandLine{python, "-m", "ensurepip"}.then(command);
        command = command.in_powershell(python.ends_with(".exe"));
        if (!is_site())
            return verb == "install" ? command.with({"--target", package_.place(), "--upgrade"}) : CommandLine();
        if (verb == "install" && !uses_uv() && has_part(package_.place(), "/.local/lib/"))
            command = command.with({"--user"});
        return is_externally_managed() ? command.with({"--break-system-packages"}) : command;
    }

    /// Pins for the dependencies that the default index would replace with another build.
    std::vector<std::string> special_builds(const std::vector<const InstalledPackage*>& except) const {
        std::vector<std::string> pins;
        for (const InstalledPackage* each : package_.dependencies(UINT_MAX))
            if (const PipSource source = source_of(*each);
                !contains(except, each) && each->contents().installer != Installer::other_manager &&
                (!source.url.empty() || !source.build.empty() || source.is_unknown))
                pins.push_back(pinned_by_pip(*each));
        return pins;
    }
};

constexpr PackageManager pip_manager{make_commands<PipCommands>, pip_allows, pip_file};

}  // namespace

std::string canonical_pip_name(std::string_view name) {
    return replace_all(replace_all(lowercase(name), "_", "-"), ".", "-");
}

Records read_pip_records(const FileTree& files, const std::string& site) {
    Records records;
    for (const DirectoryEntry& entry : files.list(site).or_empty()) {
        if (!entry.name.ends_with(".dist-info") && !entry.name.ends_with(".egg-info")) continue;
        const auto parts = split(std::string_view(entry.name).substr(0, entry.name.rfind('.')), "-");
        const std::string folder = join_path(site, entry.name);
        records.push_back({.manager = &pip_manager,
                           .id = {"pip", std::string(parts[0]), std::string(parts.size() > 1 ? parts[1] : "")},
                           .names = {canonical_pip_name(parts[0])},
                           .read_contents = [&files, site, folder] { return pip_contents(files, site, folder); },
                           .place = site,
                           .path = folder});
    }
    return records;
}

ManagerCommand pip_installation_of(const std::vector<const InstalledPackage*>& packages,
                                   const CommandLine& pip_install) {
    PipOrder order;
    for (const InstalledPackage* package : packages) order.add_same(*package);
    return order.command(pip_install.with({"--no-deps"}));
}

}  // namespace libdoctor
