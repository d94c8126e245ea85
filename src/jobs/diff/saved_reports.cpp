#include "jobs/diff/saved_reports.h"

#include <map>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "libdoctor/error.h"
#include "support/text.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

using Json = nlohmann::json;

std::string text_in(const Json& object, const char* key) {
    const auto found = object.find(key);
    return found == object.end() || found->is_null() ? "" : found->get<std::string>();
}

/// The JSON library would convert any number, also one that does not fit.
uint64_t size_in(const Json& object) {
    const auto found = object.find("size");
    return found != object.end() && found->is_number_unsigned() ? found->get<uint64_t>() : 0;
}

template <class Enum>
Enum named(const std::string& name, std::initializer_list<Enum> values) {
    const auto* found = std::ranges::find(values, name, [](Enum value) { return name_of(value); });
    return found == values.end() ? *values.begin() : *found;
}

LoadedObject read_object(const Json& json) {
    LoadedObject object{
        json.at("name"),           json.at("path"), text_in(json, "via"), text_in(json, "needed_by"), {},
        text_in(json, "build_id"), size_in(json)};
    if (json.contains("needs"))
        for (const Json& need : json["needs"])
            object.needs.push_back(
                {need.at("name"), text_in(need, "path"), need.value("refused", false), need.value("optional", false)});
    return object;
}

/// For a code or cause of a later release, the value after the last.
template <class Enum>
Enum named_from(Enum first, const std::string& name) {
    auto number = static_cast<uint8_t>(first);
    while (!name_of(Enum{number}).empty() && name_of(Enum{number}) != name) ++number;
    return Enum{number};
}

/// Its identity, severity and message.
Finding read_finding(const Json& json) {
    const std::string cause = text_in(json, "cause");
    Finding finding{.code = named_from(Code::library_not_found, text_in(json, "code")),
                    .cause = cause.empty() ? Cause::none : named_from(Cause::unknown, cause),
                    .severity = named(json.at("severity"), {Severity::note, Severity::warning, Severity::error}),
                    .file = text_in(json, "file"),
                    .library = text_in(json, "library"),
                    .message = json.at("message")};
    for (const Json& symbol : json.value("symbols", Json::array()))
        finding.symbols.push_back({text_in(symbol, "name"), text_in(symbol, "version")});
    for (const Json& related : json.value("related", Json::array()))
        finding.related.push_back({text_in(related, "path")});
    for (const Json& fix : json.value("fixes", Json::array()))
        finding.fixes.push_back({.env = fix.value("env", Environment())});
    return finding;
}

TargetReport read_target(const Json& json) {
    TargetReport target{
        .target = json.at("target"),
        .path = text_in(json, "path"),
        .kind = named(text_in(json, "kind"), {TargetKind::library, TargetKind::program, TargetKind::script}),
        .verdict = named(json.at("verdict"), {Verdict::unknown, Verdict::loads, Verdict::fails, Verdict::needs_host}),
        .host = text_in(json, "host")};
    if (const auto call = json.find("call"); call != json.end()) target.call = Call{.failed = call->at("failed")};
    for (const Json& object : json.at("objects")) target.objects.push_back(read_object(object));
    for (const Json& finding : json.at("findings")) target.findings.push_back(read_finding(finding));
    if (const auto machine = json.find("machine"); machine != json.end())
        target.machine = {machine->at("name"), text_in(*machine, "rank"), machine->at("variables").get<Environment>()};
    return target;
}

/// mpirun tags each piece that it passes on, so a line that it tore can be put together again.
std::string untangled(std::string_view text) {
    constexpr std::string_view tag_end = "]<stdout>:";
    if (!has_part(text, tag_end)) return std::string(text);
    std::map<std::string_view, std::string> by_rank;
    std::string_view rank;
    for (size_t end = text.find(tag_end); end != std::string_view::npos; end = text.find(tag_end)) {
        const size_t start = std::min(text.rfind('[', end), end);
        by_rank[rank] += text.substr(0, start);
        rank = text.substr(start, end - start);
        text.remove_prefix(end + tag_end.size() + (text.substr(end + tag_end.size()).starts_with(' ') ? 1 : 0));
    }
    by_rank[rank] += text;
    std::string whole;
    for (const auto& [tag, lines] : by_rank) whole += lines + "\n";
    return whole;
}

/// Completes a message that starts with the file's name. `start` is where the object begins that fails at `position`.
std::string why_not_json(std::string_view text, size_t start, size_t position) {
    if (position > text.size()) return " is truncated: its JSON is incomplete";
    const std::string message =
        fmt::format(" is not valid JSON, at line {}", 1 + std::ranges::count(text.substr(0, position - 1), '\n'));
    const size_t next = text.find("\"schema\"", text.find("\"schema\"", start) + 1);
    const bool is_torn = has_part(text, "\"rank\"") && next < text.find('\n', position);
    return is_torn ? message + ". One rank's report starts inside another's. Give mpirun --tag-output, or srun --label"
                   : message;
}

class ReportReader {
public:
    explicit ReportReader(const std::string& source) : source_(source) {}

    std::vector<SavedReport> read(std::string_view text) {
        const std::string whole = untangled(text);
        std::istringstream input(whole);
        while (skip_to_object(input)) {
            const auto start = static_cast<size_t>(input.tellg());
            Json json;
            try {
                input >> json;
            } catch (const Json::parse_error& error) {
                throw Error(where() + why_not_json(whole, start, start + error.byte));
            }
            if (json.at("schema") != 1) throw Error(where() + " is of a newer schema than this release knows");
            if (!json.contains("targets")) {
                add_line(read_target(json));
                continue;
            }
            SavedReport& report = reports_.emplace_back();
            for (const Json& target : json["targets"]) report.targets.push_back(read_target(target));
            if (json.contains("run")) report.programs = json["run"].value("programs", report.programs);
        }
        std::erase_if(reports_, [](const SavedReport& report) { return report.targets.empty(); });
        if (reports_.empty())
            throw Error(where() + " contains no report. Make one with check --json or --format jsonl");
        for (SavedReport& report : reports_)
            report.label = label_of(report.targets[0].machine.value_or(MachineReport()));
        return std::move(reports_);
    }

    std::string where() const { return source_.empty() ? "the input" : source_; }

private:
    /// Launchers put labels before lines, and messages between them.
    static bool skip_to_object(std::istream& input) {
        while (input && input.peek() != '{') input.ignore();
        return static_cast<bool>(input);
    }

    /// A machine's lines make one report, until a target comes a second time.
    void add_line(TargetReport target) {
        const MachineReport machine = target.machine.value_or(MachineReport());
        const size_t turn = turns_[{machine.name, machine.rank, target.target}]++;
        const auto [known, is_new] = positions_.try_emplace({machine.name, machine.rank, turn}, reports_.size());
        (is_new ? reports_.emplace_back() : reports_[known->second]).targets.push_back(std::move(target));
    }

    std::string label_of(const MachineReport& machine) const {
        const std::string label =
            machine.rank.empty() ? machine.name : fmt::format("rank {} on {}", machine.rank, machine.name);
        if (source_.empty()) return label.empty() ? "a report" : label;
        return label.empty() ? source_ : fmt::format("{} from {}", source_, label);
    }

    const std::string& source_;
    std::vector<SavedReport> reports_;
    std::map<std::tuple<std::string, std::string, std::string>, size_t> turns_;
    std::map<std::tuple<std::string, std::string, size_t>, size_t> positions_;
};

}  // namespace

std::vector<SavedReport> read_saved_reports(std::string_view text, const std::string& source) {
    ReportReader reader(source);
    try {
        return reader.read(text);
    } catch (const Json::exception&) {
        throw Error(reader.where() + " is JSON, but not a libdoctor report");
    }
}

std::vector<SavedReport> load_saved_reports(const std::string& path) {
    return read_saved_reports(read_user_text(path), path == "-" ? "" : path);
}

}  // namespace libdoctor
