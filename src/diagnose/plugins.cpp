#include "diagnose/plugins.h"

#include <set>

#include <fmt/format.h>

#include "diagnose/faults.h"
#include "diagnose/remedies.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view abi_tag = ".cpython-3";

/// "3.12" for x.cpython-312-x86_64-linux-gnu.so.
std::string version_in_abi_tag(std::string_view path) {
    const size_t tag = base_name(path).find(abi_tag);
    return tag == std::string_view::npos
               ? ""
               : fmt::format("3.{}", leading_number(base_name(path).substr(tag + abi_tag.size())));
}

/// The version that follows a word in a path: "3.12" in lib/python3.12/, "5.1" in lua/5.1/. A lone major number
/// straight after the word, as in python3, tells nothing.
std::string version_in_path(std::string_view path, std::string_view word) {
    std::string version;
    if (word.empty()) return version;
    for (size_t at = path.find(word); at != std::string_view::npos; at = path.find(word, at + 1)) {
        std::string_view rest = path.substr(at + word.size());
        const bool is_directory = rest.starts_with('/');
        rest.remove_prefix(is_directory ? 1 : 0);
        std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
        number = number.substr(0, std::min(number.find('.', number.find('.') + 1), number.find_last_not_of('.') + 1));
        if (is_directory ? rest.substr(number.size()).starts_with('/') && !number.empty() : has_part(number, "."))
            version = number;
    }
    return version;
}

std::string version_of_host(const FileTree& files, const std::string& path, const Binary& binary,
                            const HostKind& kind) {
    const std::string real = files.resolved(path);
    if (base_name(real).starts_with("luajit")) return "5.1";
    std::string version = version_in_path(base_name(real), kind.versioned);
    for (const std::string_view needed : binary.needed_names())
        if (version.empty()) version = version_in_path(needed, kind.versioned);
    return version.empty() ? version_in_path(directory_of(real) + "/", kind.versioned) : version;
}

/// Collects the programs that could be a plugin's host.
class HostSearch {
public:
    HostSearch(Loader& loader, const Launch& alone, const Object& plugin, const HostKind& kind)
        : loader_(loader), alone_(alone), files_(*alone.files), plugin_(plugin), kind_(kind) {
        wanted_version_ = version_in_path(directory_of(plugin.path) + "/", kind.versioned);
        if (wanted_version_.empty()) wanted_version_ = version_in_abi_tag(plugin.path);
        if (wanted_version_.empty()) wanted_version_ = version_in_path(base_name(plugin.path), kind.versioned);
    }

    std::vector<std::string> run() {
        for (const std::string& start : {files_.tidy(plugin_.path), files_.resolved(plugin_.path)}) {
            for (std::string prefix = directory_of(start); prefix != "/" && found_.empty();
                 prefix = directory_of(prefix)) {
                // An environment has one interpreter, and what is installed into it must suit that one.
                const bool is_environment =
                    files_.is_file(prefix + "/pyvenv.cfg") || files_.is_directory(prefix + "/conda-meta");
                add_under(prefix, true);
                if (found_.empty() && is_environment) add_under(prefix, false);
            }
        }
        if (!found_.empty()) return found_;

        for (const std::string_view variable : {kind_.home_variable, std::string_view("CONDA_PREFIX")})
            if (is_absolute(value_of(alone_.environment, variable)))
                add_under(value_of(alone_.environment, variable), true);
        for (const std::string_view directory : split_words(value_of(alone_.environment, "PATH"), ":"))
            for (const std::string_view program : split_words(kind_.programs))
                if (is_absolute(directory)) add_matches(join_path(directory, base_name(program)), true);
        for (const std::string_view prefix : {"/usr/local", "/usr"}) add_under(prefix, true);
        return found_;
    }

private:
    void add_under(std::string_view prefix, bool version_must_match) {
        for (const std::string_view program : split_words(kind_.programs))
            add_matches(join_path(prefix, program), version_must_match);
    }

    void add_matches(const std::string& pattern, bool version_must_match) {
        for (const std::string& path : files_.glob(pattern)) {
            const FilePointer file = loader_.store().open(files_, path).or_empty();
            const Binary* host = file ? file->binary_for(plugin_.binary->architecture()) : nullptr;
            if (host == nullptr || !host->is_program() || host->needed_names().empty()) continue;
            if (file->elf && version_must_match && libc_of(plugin_.elf()) &&
                libc_of(plugin_.elf()) != libc_of(*file->elf))
                continue;
            const std::string version = version_of_host(files_, path, *host, kind_);
            if (version_must_match && !wanted_version_.empty() && !version.empty() && version != wanted_version_)
                continue;
            if (seen_.insert(file->status.id).second) found_.push_back(path);
        }
    }

    Loader& loader_;
    const Launch& alone_;
    const FileTree& files_;
    const Object& plugin_;
    const HostKind& kind_;
    std::string wanted_version_;
    std::set<FileId> seen_;
    std::vector<std::string> found_;
};

}  // namespace

const HostKind* recognise_plugin(const Process& process, ObjectId library) {
    std::vector<std::string_view> symbols;
    for (const ObjectId id : process.stages.back().members)
        for (const OpenSymbol& symbol : open_symbols(process, id)) symbols.push_back(symbol.name());
    std::vector<std::string_view> libraries;
    for (const Request& request : process.requests)
        if (is_unmet(request)) libraries.emplace_back(request.name);
    const std::vector<Definition> exports = process[library].binary->exports();

    const HostKind* by_entry_point = nullptr;
    for (const HostKind& kind : host_kinds()) {
        const auto is_api = [&](std::string_view name) { return matches_any(name, kind.api); };
        const auto is_hosts = [&](std::string_view name) { return matches_any(name, kind.libraries); };
        if (std::ranges::any_of(exports,
                                [&](const Definition& each) { return matches_any(each.name, kind.entry_points); })) {
            // Some entry points have everyday names, so one that the lacking symbols bear out goes first.
            if (std::ranges::any_of(symbols, is_api) || std::ranges::any_of(libraries, is_hosts)) return &kind;
            if (by_entry_point == nullptr && !matches_any(kind.name, "Perl Ruby PHP")) by_entry_point = &kind;
        } else if (libraries.empty()
                       ? !symbols.empty() && !kind.has_irregular_api && std::ranges::all_of(symbols, is_api)
                       : std::ranges::all_of(libraries, is_hosts)) {
            return &kind;
        }
    }
    if (by_entry_point == nullptr && process[library].path.ends_with(".node"))
        return &*std::ranges::find(host_kinds(), "Node.js", &HostKind::name);
    return by_entry_point;
}

std::vector<Launch> launches_in_hosts(Loader& loader, const Launch& alone, const Object& plugin, const HostKind& kind) {
    const FileTree& files = *alone.files;
    std::vector<Launch> launches;
    for (const std::string& host : HostSearch(loader, alone, plugin, kind).run()) {
        Launch launch = alone;
        launch.program = host;
        const std::string home = directory_of(files.resolved(host));
        for (const std::string_view directory : split_words(kind.library_path))
            prepend_to(std::string(launch.library_path_variable()), normalize(join_path(home, directory)))(launch);
        launch.opens.clear();
        for (const std::string_view pattern : split_words(kind.opens_first))
            for (std::string& library : files.glob(normalize(join_path(home, pattern))))
                launch.opens.push_back({std::move(library), true});
        append(launch.opens, alone.opens);
        launches.push_back(std::move(launch));
    }
    return launches;
}

const HostKind* split_family_of(const FileTree& files, const std::string& path) {
    for (const SplitFamily& family : split_families())
        if (matches_any(base_name(path), family.libraries) &&
            (family.sibling.empty() || files.is_file(join_path(directory_of(path), family.sibling))))
            return &family.kind;
    return nullptr;
}

bool has_abi_tag(std::string_view path) { return has_part(base_name(path), abi_tag); }

std::optional<Draft> mismatched_abi_tag(const Inquiry& inquiry) {
    const Object& plugin = inquiry.process[inquiry.target()];
    if (inquiry.plugin_of == nullptr || inquiry.launch.program.empty() || !has_abi_tag(plugin.path))
        return std::nullopt;
    const Object& host = inquiry.process[main_program];
    const std::string built_for = version_in_abi_tag(plugin.path);
    const std::string present = version_of_host(inquiry.files(), host.path, *host.binary, *inquiry.plugin_of);
    if (present.empty() || present == built_for) return std::nullopt;

    Draft draft{{.code = Code::undefined_symbol,
                 .cause = Cause::host_version,
                 .file = plugin.path,
                 .message = fmt::format("{} was built for Python {}, and {} is Python {}", base_name(plugin.path),
                                        built_for, host.path, present)}};
    draft.explain(
        "That Python does not even try a file with this tag in its name, and says that there is no such module.");
    draft.relate(host.path, Role::host);
    draft.advise(FixKind::rebuild, "Build or install it again with this Python");
    return draft;
}

}  // namespace libdoctor
