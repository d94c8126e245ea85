#include "diagnose/windows/windows.h"

#include <fmt/format.h>

#include "diagnose/files/files.h"
#include "diagnose/windows/rules.h"
#include "environment/python/search_path.h"
#include "format/pe/pe_file.h"
#include "loader/windows/system_dlls.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void add_missing_dlls(const Context& context, Diagnosis& result) {
    constexpr size_t most_explained_dlls = 200;
    const Process& process = context.process;
    for (const Refusal& refusal : process.refusals)
        if ((refusal.request == no_request || !process.requests[refusal.request.value()].is_optional()) &&
            std::ranges::none_of(result.drafts, [&](const Draft& draft) { return draft.finding.file == refusal.path; }))
            result.drafts.push_back(refused_file(context, refusal));
    std::set<std::string> seen;
    for (const Request& request : process.requests) {
        const std::string name = lowercase(request.name);
        // A missing assembly explains its DLLs.
        const std::string_view release = redistributable_of(name);
        if (!is_unmet(request) || request.refused() != nullptr ||
            !seen.insert(release.empty() || release > "2008" ? name : std::string(release)).second)
            continue;
        if (context.is_provided_by_user(request.name)) {
            result.provided.push_back(request.name);
        } else if (result.drafts.size() >= most_explained_dlls) {
            result.drafts.push_back({{.code = Code::library_not_found,
                                      .cause = Cause::unknown,
                                      .file = process[request.requester].path,
                                      .library = request.name,
                                      .message = fmt::format("{} needs {}, which is missing",
                                                             context.name(request.requester), request.name)}});
        } else if (MissingDll missing = explain_missing_dll(context, request); missing.is_left_to_host) {
            ++result.left_to_host;
        } else {
            result.drafts.push_back(std::move(missing.draft));
        }
    }
}

Draft dll_note(const Context& context, const Request& request, Cause cause, std::string_view rest) {
    return {
        {.code = Code::library_not_found,
         .cause = cause,
         .severity = Severity::note,
         .file = context.process[request.requester].path,
         .library = request.name,
         .message = fmt::format("{} {} {}{}", context.name(request.requester),
                                request.purpose == Purpose::delayed ? "delay-loads" : "needs", request.name, rest)}};
}

/// What is not an error here, but may be missing on the machine that runs it.
void add_dll_notes(const Context& context, Diagnosis& result) {
    std::set<std::string> seen;
    for (const Request& request : context.process.requests) {
        if (!contains(context.process.stages.back().members, request.requester)) continue;
        const std::string name = lowercase(request.name);
        const bool is_assumed =
            request.object != no_object && context.process[request.object.value()].binary->is_opaque();
        const std::string_view release = redistributable_of(name);
        if (request.purpose == Purpose::delayed) {
            const bool is_found = request.object != no_object ||
                                  (!request.attempts.empty() && request.attempts.back().outcome == Outcome::taken);
            if (is_found || name.ends_with(".exe") || is_api_set(name) || !seen.insert(name).second) continue;
            result.opened_by_name.push_back({request.requester, request.name});
            result.drafts.push_back(
                dll_note(context, request, Cause::absent,
                         ", which was not found. That matters only if one of its functions is called"));
        } else if (is_assumed && !release.empty() && seen.emplace(release).second) {
            result.drafts.push_back(
                dll_note(context, request, Cause::vc_runtime,
                         fmt::format(", so the machine must have the Visual C++ {} Redistributable", release)));
            result.drafts.back().propose(redistributable_fix(context, release));
        } else if (is_assumed && !driver_of_dll(name).empty() && seen.insert(name).second) {
            result.drafts.push_back(dll_note(context, request, Cause::driver,
                                             fmt::format(", so the machine must have {}", driver_of_dll(name))));
        }
    }
}

/// Python refuses a module that imports another release's DLL, even if that loads.
void add_python_refusal(const Context& context, Drafts& drafts) {
    const MaybeObject target = context.target();
    if (target == no_object || context.launch.opens.empty() ||
        !lowercase(context.process[target.value()].path).ends_with(".pyd"))
        return;
    const std::string present = windows_python_version(context.files(), context.process[main_program].origin);
    for (const RequestId need : context.process[target.value()].needs) {
        const Request& request = context.process.requests[need];
        const std::string wanted = version_of_python_dll(request.name);
        if (wanted.empty() || present.empty() || wanted == present || request.object == no_object ||
            context.launch.program.empty())
            continue;
        Draft& draft = drafts.emplace_back(Finding{
            .code = Code::not_loadable,
            .cause = Cause::host_version,
            .file = context.process[target.value()].path,
            .message = fmt::format("{} was built for Python {}, and this is Python {}", context.name(target.value()),
                                   wanted, present),
            .loader_says = fmt::format("Module use of {} conflicts with this version of Python", request.name)});
        draft.advise(FixKind::install, "Reinstall or rebuild it with this Python");
    }
}

/// From toolset 14.40 on, std::mutex is initialised in a way that older runtimes crash on. Every import still binds.
void add_old_cxx_runtime(const Context& context, Drafts& drafts) {
    constexpr unsigned first_new_toolset = 40;
    for (const ObjectId id : context.process.stages.back().members) {
        const PeFile* user = pe_of(*context.process[id].file);
        if (user == nullptr || user->linker_version().first != 14 || user->linker_version().second < first_new_toolset)
            continue;
        const auto lock = std::ranges::find(user->references(), SymbolName("_Mtx_lock"), &Reference::name);
        const auto position = static_cast<size_t>(lock - user->references().begin());
        const MaybeObject provider = position < context.process[id].bindings.size()
                                         ? context.process[id].bindings[position].provider
                                         : no_object;
        const PeFile* runtime = provider == no_object ? nullptr : pe_of(*context.process[provider.value()].file);
        if (runtime == nullptr || !runtime->file_version().starts_with("14.") ||
            !version_less(runtime->file_version(), "14.40"))
            continue;
        Draft& draft = drafts.emplace_back(
            Finding{.code = Code::runtime_conflict,
                    .cause = Cause::cxx_runtime,
                    .severity = Severity::warning,
                    .file = context.process[id].path,
                    .message = fmt::format("{} was built with Visual C++ 14.{}, but it gets msvcp140.dll {}",
                                           context.name(id), user->linker_version().second, runtime->file_version()),
                    .explanation = {fmt::format(
                        "With {}, it crashes when it first locks a std::mutex. At start-up, that shows as error 1114.",
                        context.shown(provider.value()))},
                    .related = {{context.process[provider.value()].path, Role::winner}}});
        if (context.process[provider.value()].via == Via::system_folder)
            draft.propose(redistributable_fix(context, "2015+"));
        else
            draft.advise(FixKind::install,
                         fmt::format("Update the software that {} belongs to", context.shown(provider.value())));
        draft.propose({.summary = "Or recompile it with this", .flags = "/D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR"});
        return;
    }
}

}  // namespace

Diagnosis diagnose_for_windows(const Context& context) {
    Diagnosis result;
    add_missing_dlls(context, result);
    if (context.process.stages.empty()) return result;
    for (ObjectId id = 0; id < context.process.objects.size(); ++id)
        append(result.drafts, missing_functions(context, id));
    add_python_refusal(context, result.drafts);
    add_old_cxx_runtime(context, result.drafts);
    add_dll_notes(context, result);
    sort_by_severity(result.drafts);
    return result;
}

}  // namespace libdoctor
