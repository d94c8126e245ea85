#include "diagnose/search/opened_by_name.h"

#include <fmt/format.h>

#include "diagnose/search/failed_search.h"
#include "knowledge/gpus.h"
#include "libdoctor/error.h"

namespace libdoctor {
namespace {

/// Empty if the file does not spell it out.
std::string name_of_part(const Context& context, const Object& object, const KnownOpen& known) {
    const std::string_view soname = object.binary->soname();
    if (!known.has_minor_version) return std::string(known.part).append(soname.substr(soname.find(".so") + 3));
    const std::string start = fmt::format("{}.", known.part);
    // A look at its neighbours saves reading the file, which is large.
    const std::vector<std::string> beside = context.files().glob(join_path(directory_of(object.path), start + "??.?"));
    if (beside.size() == 1) return std::string(base_name(beside[0]));
    const std::string_view constants = object.binary->constants_from(start);
    if (constants.empty()) return {};
    const std::string_view rest = constants.substr(start.size(), 10);
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789."));
    return has_part(digits, ".") ? start + std::string(digits.substr(0, digits.find_last_not_of('.') + 1)) : "";
}

std::vector<DeclaredOpen> known_opens_of(const Context& context, const Object& object) {
    const Binary& binary = *object.binary;
    std::vector<DeclaredOpen> opens;
    const auto is_runtime = [](std::string_view name) { return name.starts_with("libcudart"); };
    if (is_runtime(binary.soname()) ||
        (binary.has_gpu_code() && std::ranges::none_of(binary.needed_names(), is_runtime)))
        opens.push_back({{std::string(cuda_driver_name)}});
    for (const KnownOpen& known : known_opens()) {
        std::string name = matches(binary.soname(), known.soname) ? name_of_part(context, object, known) : "";
        if (name.empty()) continue;
        // What lies beside it is often opened first by its path, as PyTorch does.
        const bool is_beside =
            context.files().is_file(join_path(directory_of(context.files().resolved(object.path)), name));
        opens.push_back({{std::move(name)}, known.is_required && !is_beside});
    }
    return opens;
}

}  // namespace

std::vector<OpenedByName> libraries_opened_by_name(const Context& context) {
    constexpr size_t most_names = 2000;
    std::vector<OpenedByName> opened;
    std::vector<size_t> of_call;  // A position in `opened`.
    std::vector<Open> calls;
    for (const ObjectId id : context.process.stages.back().members) {
        const Object& object = context.process[id];
        const auto add = [&](const DeclaredOpen& open, bool is_declared) {
            if (calls.size() + open.names.size() > most_names)
                throw Error(
                    fmt::format("{} opens more than the limit of {} libraries by name", object.path, most_names));
            for (const std::string& name : open.names) {
                calls.push_back({.library = name, .caller = id == main_program ? "" : object.path});
                of_call.push_back(opened.size());
            }
            opened.push_back({id, open.names[0], "", open.is_required, is_declared});
        };
        for (const DeclaredOpen& open : object.binary->declared_opens()) add(open, true);
        for (const DeclaredOpen& open : known_opens_of(context, object)) add(open, false);
    }
    if (opened.empty()) return opened;

    Launch launch = context.launch;
    append(launch.opens, calls);
    const Process process = context.loader.load(launch, {.only_finds_files = true});
    for (size_t i = 0; i < calls.size(); ++i) {
        const Request& request = process.requests[process.stages.at(context.process.stages.size() + i).request.value()];
        if (OpenedByName& each = opened[of_call[i]]; request.object != no_object && each.path.empty()) {
            each.name = request.name;
            each.path = process[request.object.value()].path;
        }
    }
    return opened;
}

Drafts missing_parts(const Context& context, const std::vector<OpenedByName>& opened) {
    Drafts drafts;
    for (const OpenedByName& each : opened) {
        if (!each.is_required || !each.path.empty() || context.is_provided(each.name)) continue;
        const std::string& opener = context.process[each.opener].path;
        Launch launch = context.launch;
        launch.opens.push_back({.library = each.name, .caller = each.opener == main_program ? "" : opener});
        const Process process = context.loader.load(launch, {.only_finds_files = true});
        Draft& draft = drafts.emplace_back(missing_library(context.under(launch, process), process.last_open()));
        draft.repair.reset();
        draft.finding.file = opener;
        draft.finding.library = each.name;
        draft.finding.loader_says.clear();
        draft.finding.headline = fmt::format("it cannot open {}", each.name);
        draft.finding.explanation.insert(
            draft.finding.explanation.begin(),
            fmt::format("{} opens that by name, and {}.", context.name(each.opener),
                        each.is_declared ? "its .note.dlopen says that it is required" : "cannot work without it"));
        // A program may be linked to cuDNN, and never call it.
        if (!each.is_declared && context.target() != each.opener) draft.finding.severity = Severity::warning;
    }
    return drafts;
}

}  // namespace libdoctor
