#include "diagnose/hosts/refusals.h"

#include <fmt/format.h>

#include "diagnose/hosts/abi_numbers.h"
#include "diagnose/hosts/host_versions.h"
#include "diagnose/hosts/rules.h"
#include "environment/packages/commands.h"
#include "environment/python/interpreter.h"
#include "environment/python/search_path.h"
#include "knowledge/libraries.h"
#include "support/escape.h"

namespace libdoctor {
namespace {

Draft& refuse_plugin(HostCase& hosted, std::string message) {
    return hosted.drafts.emplace_back(Finding{.code = Code::not_loadable,
                                              .cause = Cause::host_version,
                                              .file = hosted.plugin.path,
                                              .message = std::move(message)});
}

/// Electron has numbers of its own.
bool is_for_electron(const HostCase& hosted) {
    const std::string project = hosted.plugin.path.substr(0, hosted.plugin.path.find("/node_modules/"));
    return base_name(hosted.host.path).starts_with("node") &&
           (project.ends_with(".asar.unpacked") ||
            hosted.context.files().is_directory(project + "/node_modules/electron"));
}

}  // namespace

// Python imports no module whose name bears another version's tag, even if all its symbols are there.
void blame_abi_tag(HostCase& hosted) {
    const auto& [context, id, plugin, host, drafts] = hosted;
    if (context.plugin_of == nullptr || !has_abi_tag(plugin.path)) return;
    const auto core = std::ranges::find_if(
        context.process.objects, [](const Object& each) { return each.stage == 0 && is_python_core(*each.binary); });
    const std::string suffix = core == context.process.objects.end() ? "" : extension_suffix_of(*core->binary);
    std::string built_for = version_in_abi_tag(plugin.path);
    std::string present = version_of_host(context.files(), host.path, *host.binary, *context.plugin_of);
    // The whole tag counts: it also tells a free-threaded or debug build, and the system.
    if (!suffix.empty() && !plugin.path.ends_with(suffix) && (present.empty() || present == built_for)) {
        const auto tag_of = [](std::string_view name) {
            return replace_all(name.substr(name.rfind(".cpython-") + 1), ".so", "");
        };
        built_for = tag_of(plugin.path);
        present = tag_of(suffix);
    }
    if (present.empty() || present == built_for) return;
    Draft& draft =
        refuse_plugin(hosted, fmt::format("{} was built for Python {}, and {} is Python {}", base_name(plugin.path),
                                          built_for, context.shown(host.path), present));
    draft.finding.code = Code::undefined_symbol;
    draft.explain(
        "That Python does not even try a file with this tag in its name, and says that there is no such module.");
    draft.relate(host.path, Role::host);
    draft.advise(FixKind::rebuild, "Rebuild or reinstall it with this Python");
}

void blame_abi_number(HostCase& hosted) {
    const std::optional<AbiMismatch> mismatch = abi_mismatch(hosted.context.process, hosted.id);
    if (!mismatch) return;
    Draft& draft =
        refuse_plugin(hosted, fmt::format("{} was built for {}'s {} {}, and {} has {}", hosted.context.name(hosted.id),
                                          mismatch->host, mismatch->label, mismatch->built_for,
                                          hosted.context.shown(hosted.host.path), mismatch->required));
    draft.explain(fmt::format("The loader accepts it, and {} then refuses it.", mismatch->host));
    draft.relate(hosted.host.path, Role::host);
    draft.advise(FixKind::rebuild,
                 fmt::format("Rebuild it for this {}, or install its package for this release", mismatch->host));
    if (hosted.context.plugin_of != nullptr && is_for_electron(hosted)) {
        draft.finding.severity = Severity::note;
        draft.explain("It is probably meant for Electron.");
    }
}

void blame_addon_link(HostCase& hosted) {
    const std::string& path = hosted.plugin.path;
    const std::string real = hosted.context.files().resolved(path);
    if (!path.ends_with(".node") || real.ends_with(".node")) return;
    Draft& draft = refuse_plugin(hosted, fmt::format("{} is a symlink to {}, so Node.js reads it as JavaScript",
                                                     base_name(path), base_name(real)));
    draft.finding.cause = Cause::packaging;
    draft.explain("require follows a symlink first, and then goes by the ending of the name.");
    draft.advise_on(path, "Replace the link with a copy",
                    fmt::format("rm {0} && cp {1} {0}", shell_path(path), shell_path(real)));
}

void blame_second_node(HostCase& hosted) {
    const Process& process = hosted.context.process;
    const auto is_new_runtime = [](const Object& each) {
        return each.stage > 0 && library_stem(each.name) == "libnode";
    };
    const auto runtime = std::ranges::find_if(process.objects, is_new_runtime);
    if (runtime == process.objects.end() || !hosted.plugin.path.ends_with(".node") ||
        !base_name(hosted.host.path).starts_with("node"))
        return;
    Draft& draft =
        refuse_plugin(hosted, fmt::format("{} loads {}, a second Node.js beside {}", base_name(hosted.plugin.path),
                                          runtime->name, hosted.context.shown(hosted.host.path)));
    draft.explain("It was built for a distribution's Node.js. Two runtimes in one process usually crash.");
    draft.relate(runtime->path, Role::provider);
    draft.advise(FixKind::rebuild, "Rebuild it with this Node.js, and without -lnode");
}

// NumPy's headers put the name of its core module into each extension. Those of NumPy 2 try both names.
void blame_numpy_release(HostCase& hosted) {
    const Context& context = hosted.context;
    const std::string_view name = base_name(hosted.plugin.path);
    if (!hosted.plugin.binary->has_export(std::string_view("PyInit_" + std::string(name.substr(0, name.find('.'))))))
        return;
    const auto has = [&](std::string_view text) { return !hosted.plugin.binary->constants_from(text).empty(); };
    if (!has("module compiled against ABI version") || !has("numpy.core.") || has("numpy._core._multiarray_umath"))
        return;

    // Under `run` the program is the interpreter's real file, which knows of no virtual environment.
    const size_t site_end = hosted.plugin.path.rfind("-packages/");
    std::vector<std::string> homes;
    if (site_end != std::string::npos)
        homes = context.files().glob(hosted.plugin.path.substr(0, site_end) + "-packages/numpy");
    if (homes.empty()) homes = PythonPath(context.files(), *context.launch.environment, hosted.host.path).find("numpy");
    const std::vector<std::string> cores =
        homes.empty() ? homes : context.files().glob(homes[0] + "/_core/_multiarray_umath*.so");
    if (cores.empty()) return;

    Draft& draft = refuse_plugin(hosted, fmt::format("{} was built for NumPy 1, and NumPy 2 is installed", name));
    draft.explain("NumPy refuses it as it is imported. What was built for NumPy 2 works with both.");
    draft.relate(cores[0], Role::provider);
    draft.advise(FixKind::rebuild, "Rebuild it with NumPy 2");
    const InstalledPackage* numpy = context.packages.installed_owner_of(cores[0]);
    draft.advise(FixKind::command, "Go back to NumPy 1",
                 numpy == nullptr || numpy->is_of_system()
                     ? ""
                     : for_shell(commands_for(*numpy, context.command_site())->install({"numpy<2"}).line));
}

// A plugin for a later minor release already fails in the loader, on its version of qt_version_tag.
void blame_other_qt(HostCase& hosted) {
    const Context& context = hosted.context;
    const Process& process = context.process;
    if (!hosted.plugin.binary->has_export(std::string_view("qt_plugin_instance"))) return;
    const auto is_core = [&](ObjectId id) { return is_qt_core(process[id].true_name()); };
    const std::vector<ObjectId>& members = process.stages.back().members;
    const auto own = std::ranges::find_if(members, is_core);
    if (own == members.end()) return;

    // Qt's core is what opens plugins.
    const ObjectId caller = process.last_open().requester;
    MaybeObject opener = is_core(caller) ? MaybeObject(caller) : no_object;
    for (ObjectId id = 0; id < process.objects.size() && opener == no_object; ++id)
        if (process[*own].stage == hosted.plugin.stage && process[id].stage < hosted.plugin.stage && is_core(id))
            opener = id;
    if (opener == no_object || opener == *own) return;

    Draft& draft =
        refuse_plugin(hosted, fmt::format("{} is a plugin for {}, and the program uses {}", context.name(hosted.id),
                                          context.shown(*own), context.shown(opener.value())));
    draft.explain("Qt then says that it could not load the plugin, even though it was found.");
    draft.relate(process[opener.value()].path, Role::winner);
    draft.advise(FixKind::command,
                 "Use the plugins of the program's own Qt: check that QT_PLUGIN_PATH and QT_QPA_PLATFORM_PLUGIN_PATH "
                 "do not point to other plugins");
    if (has_part(hosted.plugin.path, "/cv2/"))
        draft.advise(FixKind::command,
                     "OpenCV's wheel sets that variable for its own Qt. Install opencv-python-headless in its place");
}

Drafts hosts_refusals(const Context& context) {
    if (context.launch.program.empty() || context.launch.opens.empty()) return {};
    const ObjectId id = context.target().value();
    HostCase hosted{context, id, context.process[id], context.process[main_program]};
    apply_rules(host_rules, hosted);
    return std::move(hosted.drafts);
}

}  // namespace libdoctor
