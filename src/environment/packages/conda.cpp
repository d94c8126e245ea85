#include "environment/packages/conda.h"

#include <nlohmann/json.hpp>

#include "environment/json_record.h"
#include "environment/packages/pixi.h"
#include "environment/packages/records.h"
#include "environment/versions/conda_versions.h"
#include "support/paths.h"
#include "support/secrets.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Takes "depends" and "files" from a record, and stops there. Most of a record's megabytes come after them.
class CondaRecordReader {
public:
    CondaRecordReader(std::string_view prefix, PackageContents& contents) : prefix_(prefix), contents_(contents) {}

    bool key(std::string& name) {
        if (depth_ == 1) list_ = name;
        return true;
    }
    bool string(std::string& text) {
        if (depth_ == 2 && list_ == "files") contents_.add_file(prefix_, text);

        // Names such as __glibc stand for what the machine has.
        if (depth_ == 2 && list_ == "depends" && !text.starts_with("__")) {
            const std::string name = text.substr(0, text.find_first_of(" =<>[!"));
            contents_.requirements.push_back(
                {.names = {name}, .versions = std::string(trim(text.substr(name.size())))});
        }
        return true;
    }
    bool start_object(size_t) { return ++depth_ > 0; }
    bool start_array(size_t) { return ++depth_ > 0; }
    bool end_object() { return --depth_ > 0; }
    bool end_array() { return --depth_ != 1 || (list_ != "files" && list_ != "depends") || ++lists_read_ < 2; }

    static bool null() { return true; }
    static bool boolean(bool) { return true; }
    static bool number_integer(int64_t) { return true; }
    static bool number_unsigned(uint64_t) { return true; }
    static bool number_float(double, const std::string&) { return true; }
    static bool binary(nlohmann::json::binary_t&) { return true; }
    static bool parse_error(size_t, const std::string&, const std::exception&) { return false; }

private:
    std::string_view prefix_;
    PackageContents& contents_;
    std::string list_;
    size_t depth_ = 0;
    unsigned lists_read_ = 0;
};

PackageContents conda_contents(const FileTree& files, const std::string& prefix, const std::string& record) {
    PackageContents contents;
    CondaRecordReader reader(prefix, contents);
    const MappedFile file = map_record(files, record);
    nlohmann::json::sax_parse(file.bytes(), &reader);
    return contents;
}

// Parsing the megabytes of a whole record for one file would take long. Its entry has no objects inside.
RecordedFile conda_file(const InstalledPackage& package, const std::string& path) {
    const MappedFile record = map_record(package.database().files(), package.record_path());
    const std::string_view text = record.bytes();
    const std::string relative = relative_path(package.place(), path);
    size_t at = find_bytes(text, R"("_path": ")" + relative + '"');
    if (at == std::string_view::npos) at = find_bytes(text, R"("_path":")" + relative + '"');
    const size_t start = at == std::string_view::npos ? at : text.rfind('{', at);
    if (start == std::string_view::npos) return {};
    const auto entry = nlohmann::json::parse(text.substr(start, text.find('}', at) + 1 - start), nullptr, false);
    // conda writes its prefix into some files. On macOS it then signs them again, which may change their size.
    const bool was_rewritten = entry.contains("prefix_placeholder") || entry.contains("sha256_in_prefix");
    RecordedFile file{.algorithm = "SHA256",
                      .digest = text_member(entry, was_rewritten ? "sha256_in_prefix" : "sha256")};
    const bool may_be_resized = !is_library_name(path) || path.ends_with(".dylib") || has_part(path, "-darwin.");
    if (member_of(entry, "size_in_bytes").is_number_unsigned() &&
        (!may_be_resized || file.digest == text_member(entry, "sha256")))
        file.size = entry["size_in_bytes"].get<uint64_t>();
    return file;
}

bool conda_allows(const Requirement& requirement, const InstalledPackage& package) {
    return meets_conda_spec(package.id().version, package.build(), requirement.versions);
}

/// conda-meta/history has a line "# cmd: PROGRAM ..." for each change. That program may not be on PATH, or may be gone.
std::string conda_client(const CommandSite& site, const std::string& prefix) {
    constexpr std::string_view label = "# cmd: ";
    const std::string history = site.files.read_text(prefix + "/conda-meta/history");
    const size_t last = history.rfind(label);
    const std::string rest = last == std::string::npos ? "" : history.substr(last + label.size());
    std::string program = rest.substr(0, rest.find_first_of(" \n"));
    const bool is_mamba = matches_any(base_name(program), "micromamba mamba");
    std::string name = is_mamba ? std::string(base_name(program)) : "conda";
    if (!is_absolute(program) || site.has_program(name)) return name;
    if (base_name(program) == name && site.files.is_file(program)) return program;
    for (const char* other : {"conda", "mamba", "micromamba"})
        if (site.has_program(other)) return other;
    return name;
}

CommandLine conda_command(const CommandSite& site, const std::string& prefix, const std::vector<std::string>& verb) {
    return CommandLine{conda_client(site, prefix)}
        .with(verb)
        .with({"--prefix", prefix})
        .in_powershell(site.files.is_file(prefix + "/python.exe"));
}

struct Channel {
    std::string name;  ///< A bare name is a channel of the public server, so any other is a whole address.
    bool is_unknown = false;
    bool has_credentials = false;

    bool is_address() const { return has_part(name, "://"); }
};

Channel channel_of(const InstalledPackage& package) {
    const nlohmann::json record = read_json_record(package.database().files(), package.record_path());
    const std::string url = text_member(record, "url");
    const std::string recorded = has_part(url, "://") ? url.substr(0, url.rfind('/')) : text_member(record, "channel");
    Channel channel{without_credentials(recorded)};
    channel.has_credentials = channel.name != recorded;
    std::string& name = channel.name;
    if (name.ends_with('/')) name.pop_back();
    if (has_slash(name) && matches_any(base_name(name), "noarch linux-* osx-* win-*"))
        name.resize(name.rfind('/'));
    else if (has_part(url, "://"))
        channel.is_unknown = true;  // A single file was installed, from no channel.
    if (constexpr std::string_view server = "https://conda.anaconda.org/"; name.starts_with(server))
        name.erase(0, server.size());
    if (matches_any(name, "https://repo.anaconda.com/pkgs/main pkgs/main")) name = "defaults";
    channel.is_unknown = channel.is_unknown || matches_any(name, "<* -* pypi");
    return channel;
}

class CondaCommands final : public PackageCommands {
public:
    using PackageCommands::PackageCommands;

    ManagerCommand reinstall() const override {
        const std::string cache = cached_copy();
        return reinstall_from(cache.empty() || files().is_directory(cache));
    }

    ManagerCommand restore(const std::string& path) const override {
        const std::string cache = cached_copy();
        if (cache.empty() || !files().is_same_file(path, join_path(cache, relative_path(package_.place(), path))))
            return reinstall();
        ManagerCommand command = reinstall_from(false);
        if (command.note.empty())
            command.note = "The file is a hard link into the package cache, so the command removes that copy first.";
        return {CommandLine{"rm", "-r", cache}.then(command.line), command.note};
    }

    ManagerCommand upgrade(const InstalledPackage* other) const override {
        if (other == nullptr || other == &package_ || &other->database() != &package_.database())
            return command("update", {}, {{&package_, name()}});
        // Without the bound, micromamba would keep what is installed.
        return command("install", {}, {{&package_, name() + ">" + package_.id().version}, {other, pinned(*other)}});
    }
    ManagerCommand satisfy(const Requirements& unmet) const override {
        std::vector<Wish> wishes{{&package_, pinned(package_)}};
        for (const Requirement* each : unmet)
            wishes.push_back({package_.database().meeting(*each),
                              each->names[0] + (each->versions.empty() ? "" : " ") + each->versions});
        return command("install", {}, wishes);
    }
    ManagerCommand replace_with(const OtherBuild& build) const override { return install(build.wanted); }

    ManagerCommand install(const std::vector<std::string>& names) const override {
        if (const CommandLine pixi = pixi_command(files(), package_.place(), "add"); !pixi.empty())
            return {pixi.with_names(names)};
        const Channel own = channel_of(package_);
        const std::string channel = own.is_unknown || own.is_address() || own.name.empty() ? "conda-forge" : own.name;
        return {conda_command(site_, package_.place(), {"install"}).with({"--channel", channel}).with_names(names)};
    }

private:
    struct Wish {
        const InstalledPackage* installed;  ///< Null if there is none of that name yet.
        std::string spec;
    };

    /// The folder of the package cache that its files were linked from. Empty if the record names none.
    std::string cached_copy() const {
        const std::string cache =
            text_member(member_of(read_json_record(files(), package_.record_path()), "link"), "source");
        return is_absolute(cache) && std::string(base_name(cache)) + ".json" == base_name(package_.record_path())
                   ? cache
                   : "";
    }

    ManagerCommand reinstall_from(bool has_cache) const {
        if (const CommandLine pixi = pixi_command(files(), package_.place(), "reinstall"); !pixi.empty())
            return {pixi.with_names({name()})};
        ManagerCommand forced =
            command("install", {"--force-reinstall"}, {{&package_, pinned(package_) + "=" + package_.build()}});
        // Without the cached copy, mamba's --force-reinstall fails. It fetches only what is not installed.
        const std::string url =
            without_credentials(text_member(read_json_record(files(), package_.record_path()), "url"));
        if (has_cache || forced.line.empty() || !has_part(url, "://") ||
            base_name(conda_client(site_, package_.place())) == "conda")
            return forced;
        return {conda_command(site_, package_.place(), {"remove", "--force"})
                    .with_names({name()})
                    .then(conda_command(site_, package_.place(), {"install"}).with_names({url})),
                forced.note};
    }

    static std::string pinned(const InstalledPackage& package) {
        return package.id().name + "=" + package.id().version;
    }

    ManagerCommand command(const std::string& verb, const std::vector<std::string>& options,
                           const std::vector<Wish>& wishes) const {
        if (CommandLine pixi = pixi_command(files(), package_.place(), verb == "update" ? verb : "add");
            !pixi.empty()) {
            for (const Wish& wish : wishes) pixi = pixi.with_names({wish.spec});
            return {pixi};
        }
        ManagerCommand result{conda_command(site_, package_.place(), {verb})};
        std::vector<std::string> channels;
        std::vector<std::string> specs;
        for (const auto& [installed, spec] : wishes) {
            const Channel channel = installed == nullptr ? Channel() : channel_of(*installed);
            if (channel.is_unknown) return unknown_source(*installed);
            if (!channel.name.empty()) add_once(channels, channel.name);
            // --channel only puts it first, and the solver could still go on to a public one.
            specs.push_back(channel.is_address() ? channel.name + "::" + spec : spec);
            if (channel.has_credentials)
                result.note = "The channel's password or token is left out here. Log in first, or add it.";
        }
        for (const std::string& channel : channels) result.line = result.line.with({"--channel", channel});
        result.line = result.line.with(options).with_names(specs);
        return result;
    }
};

constexpr PackageManager conda_manager{make_commands<CondaCommands>, conda_allows, conda_file};

}  // namespace

Records read_conda_records(const FileTree& files, const std::string& prefix) {
    const std::string directory = join_path(prefix, "conda-meta");
    Records records;
    for (const DirectoryEntry& entry : files.list(directory).or_empty()) {
        if (!matches(entry.name, "?*-*-*.json")) continue;  // NAME-VERSION-BUILD.json
        const std::string start = entry.name.substr(0, entry.name.rfind('-'));
        const std::string name = start.substr(0, start.rfind('-'));
        const std::string record = join_path(directory, entry.name);
        records.push_back({.manager = &conda_manager,
                           .id = {"conda", name, start.substr(name.size() + 1)},
                           .names = {name},
                           .read_contents = [&files, prefix, record] { return conda_contents(files, prefix, record); },
                           .place = prefix,
                           .build = entry.name.substr(start.size() + 1, entry.name.rfind('.') - start.size() - 1),
                           .path = record});
    }
    return records;
}

CommandLine conda_forge_installation(const CommandSite& site, const std::string& prefix, const std::string& spec) {
    const CommandLine pixi = pixi_command(site.files, prefix, "add");
    return (pixi.empty() ? conda_command(site, prefix, {"install"}).with({"--channel", "conda-forge"}) : pixi)
        .with({spec});
}

CommandLine conda_recreation(const CommandSite& site, const std::string& prefix, const std::string& list,
                             const CommandLine& between) {
    const CommandLine listing = base_name(conda_client(site, prefix)) == "conda"
                                    ? conda_command(site, prefix, {"list"})
                                    : conda_command(site, prefix, {"env", "export"});
    return listing.with({"--explicit"})
        .into(list)
        .then(between)
        .then(conda_command(site, prefix, {"create"}).with({"--file", list}));
}

}  // namespace libdoctor
