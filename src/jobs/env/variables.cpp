#include "jobs/env/variables.h"

#include <functional>
#include <map>
#include <set>

#include <fmt/format.h>

#include "environment/nccl_config.h"
#include "findings/kinds.h"
#include "format/elf/elf_file.h"
#include "knowledge/variables.h"
#include "support/encoding.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t longest_name = 100;

struct Library {
    std::string path;
    FilePointer file;
};

bool is_of_family(const Library& library, const VariableFamily& family) {
    const Binary& binary = *library.file->any_binary();
    return matches_any(library_stem(binary.true_name(library.path)), family.stems) ||
           binary.has_any_export(family.markers);
}

/// Debugging information, which comes after this, has the names of macros and constants too.
std::string_view loaded_bytes(const OpenedFile& file) {
    if (elf_of(file) == nullptr) return file.bytes();
    uint64_t end = 0;
    for (const Segment& segment : elf_of(file)->layout().segments())
        end = std::max(end, segment.offset + segment.file_size);
    return file.bytes().substr(0, end);
}

bool has_string_ending(std::string_view bytes, std::string_view name) {
    return find_bytes(bytes, std::string(name) + '\0') != std::string_view::npos;
}

/// Whole strings of capitals, digits and underscores that start with the prefix. Symbols and versions are no variables.
/// Newer releases of libgomp spell most names out only in the lines of OMP_DISPLAY_ENV.
std::vector<std::string_view> names_in(const Library& library, std::string_view prefix) {
    std::vector<std::string_view> names;
    std::string_view rest = loaded_bytes(*library.file);
    for (size_t at = find_bytes(rest, prefix); at != std::string_view::npos; at = find_bytes(rest, prefix)) {
        const bool starts_here = at > 0 && (rest[at - 1] < ' ' || rest[at - 1] > '~');
        const std::string_view start = rest.substr(at, longest_name);
        const std::string_view name = start.substr(0, start.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
        const std::string_view after = start.substr(name.size());
        const bool is_displayed = at > 0 && rest[at - 1] == ' ' && after.starts_with(" = '");
        if (((starts_here && after.starts_with('\0')) || is_displayed) && !name.ends_with('_') &&
            !library.file->any_binary()->has_export(name))
            names.push_back(name);
        rest.remove_prefix(at + name.size());
    }
    return names;
}

/// KMP_STACKSIZE is not a typo for OMP_STACKSIZE, but a variable of another runtime.
bool is_for_a_relative(std::string_view name, std::string_view known) {
    return std::ranges::any_of(variable_families(), [&](const VariableFamily& family) {
        return std::ranges::any_of(split_words(family.prefixes), [&](std::string_view prefix) {
            return name.starts_with(prefix) && !known.starts_with(prefix);
        });
    });
}

// Two edits would turn NCCL_ROOT, which build scripts own, into NCCL_PROTO.
bool is_typo_for(std::string_view name, std::string_view known) {
    return name.size() + 1 >= known.size() && name.size() <= known.size() + 1 && !is_for_a_relative(name, known) &&
           edit_distance(lowercase(name), lowercase(known)) <= 1;
}

Finding typo(const std::string& name, const std::string& value, const KnownVariable& meant) {
    const bool is_pasteable = std::ranges::all_of(name, is_word_character);
    return {.code = Code::unknown_variable,
            .cause = Cause::misspelled,
            .severity = Severity::warning,
            .file = meant.library,
            .message = fmt::format("{} is set, but no loaded library knows it. {} knows {}", name,
                                   base_name(meant.library), meant.name),
            .fixes = {{.kind = FixKind::environment,
                       .summary = fmt::format("If {} was meant, set that instead", meant.name),
                       .command = fmt::format("{}export {}={}", is_pasteable ? "unset " + name + "; " : "", meant.name,
                                              shell_word(value)),
                       .env = {{name, ""}, {meant.name, value}}}}};
}

Finding slip_in_file(const NcclSetting& setting, const std::string& what, std::string fix) {
    return {.code = Code::unknown_variable,
            .cause = Cause::misspelled,
            .severity = Severity::warning,
            .file = setting.file,
            .library = std::string(trim(setting.name)),
            .message = fmt::format("Line {} of {} {}", setting.line, setting.file, what),
            .fixes = {{FixKind::command, std::move(fix)}}};
}

/// What an editor or a habit from the shell has added, and NCCL takes for a part of the name or the value.
std::optional<Finding> clutter_in(const NcclSetting& setting) {
    if (decode_text(setting.name) != setting.name)
        return slip_in_file(setting, "is in UTF-16 or starts with a BOM, which NCCL cannot read",
                            "Save the file as UTF-8 without a BOM");
    if (has_part(setting.value, " #"))
        return slip_in_file(setting, "ends in a comment, which NCCL reads as part of the value",
                            "Move the comment to a line of its own");
    if (setting.value.ends_with('\r'))
        return slip_in_file(setting, "ends in CRLF, and NCCL before 2.30 reads the CR as part of the value",
                            "Save the file with LF line ends");
    if (split_words(setting.name).size() > 1 || trim(setting.name) != setting.name ||
        trim(setting.value) != setting.value || matches_any(setting.value, "'*' \"*\""))
        return slip_in_file(
            setting, "has spaces, quotes or a word such as export, which NCCL reads as part of the name or value",
            "Write it as NAME=VALUE, and nothing else");
    return std::nullopt;
}

/// From release 2.30 on, NCCL drops the CR at the end of a line.
std::vector<NcclSetting> nccl_settings(const FileTree& files, const Environment& environment,
                                       const std::vector<Library>& libraries) {
    constexpr std::string_view label = "NCCL version 2.";
    const bool drops_cr = std::ranges::any_of(libraries, [&](const Library& library) {
        const std::string_view text =
            library_stem(library.path) == "libnccl" ? library.file->any_binary()->constants_from(label) : "";
        return !text.empty() && leading_number(text.substr(label.size())) >= 30;
    });
    std::vector<NcclSetting> settings = read_nccl_config(files, environment);
    for (NcclSetting& setting : settings)
        if (drops_cr && setting.value.ends_with('\r')) setting.value.pop_back();
    return settings;
}

using Meant = std::function<const KnownVariable*(const std::string& name)>;

void add_nccl_config(TargetReport& report, std::vector<KnownVariable>& known, const std::vector<NcclSetting>& settings,
                     const Meant& meant_by) {
    std::set<std::string_view> cluttered;
    for (const NcclSetting& setting : settings) {
        const auto variable = std::ranges::find(known, setting.name, &KnownVariable::name);
        if (variable != known.end() && !variable->value) {
            variable->value = setting.value;
            variable->source = setting.file;
        }
        if (std::optional<Finding> clutter = clutter_in(setting)) {
            if (cluttered.insert(setting.file).second) report.findings.push_back(std::move(*clutter));
        } else if (const KnownVariable* meant = meant_by(setting.name)) {
            report.findings.push_back(slip_in_file(setting,
                                                   fmt::format("sets {}, but no loaded library knows it. {} knows {}",
                                                               setting.name, base_name(meant->library), meant->name),
                                                   fmt::format("If {} was meant, write that instead", meant->name)));
        }
    }
}

}  // namespace

void add_variables(TargetReport& report, const FileTree& files, FileStore& store, const Environment& environment) {
    std::vector<Library> libraries;
    for (const LoadedObject& object : report.objects)
        if (FilePointer file = store.open(files, object.path).or_empty(); file && file->any_binary() != nullptr)
            libraries.push_back({object.path, std::move(file)});

    std::map<std::string_view, std::string> owners;
    for (const VariableFamily& family : variable_families()) {
        for (const Library& library : libraries) {
            if (!is_of_family(library, family)) continue;
            add_once(report.remarks, family.remark);
            for (const std::string_view prefix : split_words(family.prefixes))
                for (const std::string_view name : names_in(library, prefix)) owners.try_emplace(name, library.path);
            for (const std::string_view tail : split_words(family.tails))
                if (has_string_ending(library.file->bytes(), tail)) owners.try_emplace(tail, library.path);
        }
    }
    std::vector<KnownVariable>& known = report.variables.emplace();
    for (const auto& [name, library] : owners) {
        const auto set = environment.find(name);
        known.push_back(
            {std::string(name), library, set == environment.end() ? std::nullopt : std::optional(set->second)});
    }

    const Meant meant_by = [&](const std::string& name) -> const KnownVariable* {
        const auto meant =
            std::ranges::find_if(known, [&](const KnownVariable& each) { return is_typo_for(name, each.name); });
        const auto has_it = [&](const Library& library) { return has_string_ending(library.file->bytes(), name); };
        return owners.contains(name) || meant == known.end() || std::ranges::any_of(libraries, has_it) ? nullptr
                                                                                                       : &*meant;
    };
    for (const auto& [name, value] : environment)
        if (const KnownVariable* meant = meant_by(name)) report.findings.push_back(typo(name, value, *meant));
    if (std::ranges::any_of(known, [](const KnownVariable& each) { return each.name.starts_with("NCCL_"); }))
        add_nccl_config(report, known, nccl_settings(files, environment, libraries), meant_by);
    sort_by_severity(report.findings);
}

TargetReport examine_variables(const std::string& word, Session& session) {
    return session.boundary.judge(word, [&] {
        const Loaded loaded = session.examiner.load(session.resolve(word));
        TargetReport report = session.examiner.judge(loaded).report;
        add_variables(report, *loaded.target.launch.files, session.loader.store(), session.settings.environment);
        return report;
    });
}

}  // namespace libdoctor
