#include "report/json.h"

#include <nlohmann/json.hpp>

namespace libdoctor {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schema_version = 1;

/// An ordered object copies all that it holds whenever it grows, so one that holds long lists gets its room at once.
Json roomy_object(Json::initializer_list_t fields) {
    constexpr size_t most_fields = 20;
    Json json = Json::object(fields);
    json.get_ref<Json::object_t&>().reserve(most_fields);
    return json;
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Value>
void set_unless_empty(Json& object, const char* key, const Value& value) {
    if (!value.empty()) object[key] = value;
}

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
    Json array = Json::array();
    for (const Item& item : items) array.push_back(convert(item));
    return array;
}

Json symbol_json(const SymbolNeed& symbol) {
    Json json{{"name", symbol.name}};
    set_unless_empty(json, "version", symbol.version);
    set_unless_empty(json, "demangled", symbol.demangled);
    if (symbol.when) json["when"] = name_of(*symbol.when);
    return json;
}

Json fix_json(const Fix& fix) {
    Json json{{"kind", name_of(fix.kind)}, {"summary", fix.summary}};
    set_unless_empty(json, "flags", fix.flags);
    set_unless_empty(json, "details", fix.details);
    set_unless_empty(json, "env", fix.env);
    set_unless_empty(json, "command", fix.command);
    set_unless_empty(json, "prefix", fix.prefix);
    json["verified"] = fix.verified;
    return json;
}

void set_package(Json& object, const std::optional<Package>& package) {
    if (package)
        object["package"] = {{"manager", package->manager}, {"name", package->name}, {"version", package->version}};
}

Json related_json(const RelatedFile& file) {
    Json json{{"path", file.path}, {"role", name_of(file.role)}};
    set_package(json, file.package);
    return json;
}

Json finding_json(const Finding& finding) {
    Json json = roomy_object({{"code", name_of(finding.code)}});
    set_unless_empty(json, "cause", name_of(finding.cause));
    json["severity"] = name_of(finding.severity);
    if (finding.inactive) json["inactive"] = true;
    json["file"] = finding.file;
    set_package(json, finding.package);
    set_unless_empty(json, "library", finding.library);
    set_unless_empty(json, "headline", finding.headline);
    json["message"] = finding.message;
    set_unless_empty(json, "explanation", finding.explanation);
    set_unless_empty(json, "loader_says", finding.loader_says);
    json["symbols"] = array_of(finding.symbols, symbol_json);
    json["related"] = array_of(finding.related, related_json);
    json["fixes"] = array_of(finding.fixes, fix_json);
    set_unless_empty(json, "searched", finding.searched);
    set_unless_empty(json, "architectures", finding.architectures);
    set_unless_empty(json, "shared_cause", finding.shared_cause);
    return json;
}

Json dependency_json(const Dependency& need) {
    Json json{{"name", need.name}, {"path", or_null(need.path)}};
    if (need.refused) json["refused"] = true;
    if (need.optional) json["optional"] = true;
    return json;
}

Json object_json(const LoadedObject& object) {
    Json json{{"name", object.name}, {"path", object.path}, {"via", object.via}};
    set_unless_empty(json, "needed_by", object.needed_by);
    set_unless_empty(json, "build_id", object.build_id);
    if (object.size > 0) json["size"] = object.size;
    json["needs"] = array_of(object.needs, dependency_json);
    if (!object.opens.empty()) json["opens"] = array_of(object.opens, dependency_json);
    return json;
}

Json binding_json(const SymbolBinding& binding) {
    return {{"from", binding.from},
            {"symbol", binding.symbol},
            {"version", or_null(binding.version)},
            {"to", or_null(binding.to)}};
}

Json search_json(const Answer::Search& search) {
    const auto place_json = [](const Answer::Place& place) {
        return Json{{"path", or_null(place.path)},
                    {"via", place.via},
                    {"owner", or_null(place.owner)},
                    {"outcome", place.outcome}};
    };
    return {{"library", search.library},
            {"path", or_null(search.path)},
            {"chain", search.chain},
            {"places", array_of(search.places, place_json)}};
}

Json answer_json(const Answer& answer) {
    const auto use_json = [](const Answer::Use& use) {
        return Json{
            {"symbol", symbol_json(use.symbol)}, {"from", use.from}, {"to", or_null(use.to)}, {"weak", use.weak}};
    };
    const auto provider_json = [](const Answer::Provider& provider) {
        return Json{{"symbol", symbol_json(provider.symbol)},
                    {"path", provider.path},
                    {"wins", provider.wins},
                    {"in_scope", provider.in_scope}};
    };
    return {{"name", answer.name},
            {"searches", array_of(answer.searches, search_json)},
            {"uses", array_of(answer.uses, use_json)},
            {"providers", array_of(answer.providers, provider_json)}};
}

Json machine_json(const MachineReport& machine) {
    Json json{{"name", machine.name}};
    set_unless_empty(json, "rank", machine.rank);
    json["variables"] = machine.variables;
    return json;
}

Json call_json(const Call& call) {
    return {{"process", call.process},
            {"caller", call.caller},
            {"flags", call.flags},
            {"failed", call.failed},
            {"error", or_null(call.error)}};
}

Json variable_json(const KnownVariable& variable) {
    Json json{{"name", variable.name},
              {"library", variable.library},
              {"value", variable.value ? Json(*variable.value) : Json()}};
    set_unless_empty(json, "source", variable.source);
    return json;
}

Json difference_json(const Difference& difference) {
    const auto side_json = [](const std::optional<LoadedObject>& object) {
        return object ? object_json(*object) : Json();
    };
    return {{"target", difference.target},
            {"library", or_null(difference.library)},
            {"usual", side_json(difference.usual)},
            {"odd", side_json(difference.odd)},
            {"setting", or_null(difference.setting)},
            {"explanation", difference.explanation},
            {"consequences", difference.consequences}};
}

Json with_target(Json json, const TargetReport& target) {
    json["target"] = target.target;
    json["path"] = or_null(target.path);
    json["kind"] = name_of(target.kind);
    json["verdict"] = name_of(target.verdict);
    set_package(json, target.package);
    if (const auto& import = target.imported_for)
        json["import"] = {{"name", import->name}, {"certain", import->is_certain}};
    set_unless_empty(json, "architectures", target.architectures);
    set_unless_empty(json, "host", target.host);
    if (target.machine) json["machine"] = machine_json(*target.machine);
    if (target.call) json["call"] = call_json(*target.call);
    set_unless_empty(json, "remarks", target.remarks);
    json["objects"] = array_of(target.objects, object_json);
    json["findings"] = array_of(target.findings, finding_json);
    if (target.known_findings > 0) json["known_findings"] = target.known_findings;
    if (target.bindings) json["bindings"] = array_of(*target.bindings, binding_json);
    if (target.variables) json["variables"] = array_of(*target.variables, variable_json);
    if (target.why) json["why"] = answer_json(*target.why);
    if (const auto& mending = target.mending)
        json["mending"] = {{"edits", mending->edits},
                           {"written", or_null(mending->written)},
                           {"backup", or_null(mending->backup)},
                           {"obstacle", or_null(mending->obstacle)}};
    return json;
}

Json target_json(const TargetReport& target) { return with_target(roomy_object({}), target); }

Json report_json(const Report& report) {
    const Json summary{{"targets", report.targets.size()},
                       {"errors", count_findings(report, Severity::error)},
                       {"warnings", count_findings(report, Severity::warning)},
                       {"notes", count_findings(report, Severity::note)}};
    Json json = roomy_object({{"schema", schema_version}});
    json["targets"] = array_of(report.targets, target_json);
    json["summary"] = summary;
    set_unless_empty(json, "stale_baseline_entries", report.stale_baseline_entries);
    if (!report.not_checked.empty())
        json["not_checked"] = array_of(report.not_checked, [](const NotChecked& file) {
            return Json{{"path", file.path}, {"kind", name_of(file.kind)}};
        });
    if (!report.checkup.empty())
        json["checkup"] =
            array_of(report.checkup, [](const Fact& fact) { return Json{{"topic", fact.topic}, {"text", fact.text}}; });
    if (const auto& run = report.run)
        json["run"] = {{"command", run->command},     {"status", run->status}, {"signal", or_null(run->signal_name)},
                       {"processes", run->processes}, {"calls", run->calls},   {"unwatched", run->unwatched},
                       {"programs", run->programs}};
    return json;
}

Json requirements_json(const Requirements& requirements) {
    const auto value_of = [&](std::string_view what) {
        const Floor* floor = requirements.floor_of(what);
        return floor == nullptr ? Json() : Json(floor->value);
    };
    const auto floor_json = [](const Floor& floor) {
        return Json{
            {"what", floor.what}, {"value", floor.value}, {"file", or_null(floor.file)}, {"symbols", floor.symbols}};
    };
    const auto library_json = [](const OutsideLibrary& library) {
        return Json{{"name", library.name}, {"package", or_null(library.package)}, {"path", or_null(library.path)}};
    };
    const auto fit_json = [](const DistributionFit& fit) {
        return Json{{"name", fit.name}, {"fits", fit.obstacle.empty()}, {"why", or_null(fit.obstacle)}};
    };
    Json versions = Json::object();
    for (const Floor& floor : requirements.floors)
        if (!floor.library.empty()) versions[floor.what] = floor.value;
    return {{"versions", versions},
            {"cpu", value_of("cpu")},
            {"macos", value_of("macos")},
            {"gpu", requirements.gpu},
            {"driver", value_of("driver")},
            {"set_by", array_of(requirements.floors, floor_json)},
            {"libraries", array_of(requirements.libraries, library_json)},
            {"distributions", array_of(requirements.distributions, fit_json)}};
}

Json bundled_file_json(const BundledFile& file) {
    Json json{{"path", file.path}, {"source", file.source}};
    set_package(json, file.package);
    return json;
}

/// ASCII only, since JSON may hold raw control codes above 0x7f that a terminal would obey.
std::string dump(const Json& json, int indent = 2) {
    return json.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string render_json(const Report& report) { return dump(report_json(report)); }

std::string render_json_line(const TargetReport& target) {
    return dump(with_target(roomy_object({{"schema", schema_version}}), target), -1);
}

std::string render_json(const std::vector<ManualEntry>& entries) {
    Json json = report_json({});
    json["manual"] = array_of(entries, [](const ManualEntry& entry) {
        return Json{{"code", entry.code}, {"cause", or_null(std::string(entry.cause))}, {"text", entry.text}};
    });
    return dump(json);
}

std::string render_json(const Report& report, const Requirements& requirements) {
    Json json = report_json(report);
    json["requires"] = requirements_json(requirements);
    return dump(json);
}

std::string render_json(const Report& report, const Bundle& bundle) {
    Json json = report_json(report);
    json["bundle"] = {{"directory", bundle.directory},
                      {"files", array_of(bundle.files, bundled_file_json)},
                      {"left_to_system", bundle.left_to_system},
                      {"remarks", bundle.remarks},
                      {"obstacle", or_null(bundle.obstacle)}};
    if (bundle.requirements) json["requires"] = requirements_json(*bundle.requirements);
    return dump(json);
}

std::string render_json(const std::vector<ReleaseChange>& changes) {
    Json json = report_json({});
    json["changes"] = array_of(changes, [](const ReleaseChange& change) {
        return Json{{"kind", change.kind},
                    {"can_break", change.can_break},
                    {"subject", change.subject},
                    {"message", change.message},
                    {"symbols", array_of(change.symbols, symbol_json)}};
    });
    return dump(json);
}

std::string render_json(const Comparison& comparison) {
    Json json = report_json({});
    json["groups"] = array_of(comparison, [](const MachineGroup& group) {
        return Json{{"machines", group.machines},
                    {"verdict", name_of(group.verdict)},
                    {"differences", array_of(group.differences, difference_json)}};
    });
    return dump(json);
}

}  // namespace libdoctor
