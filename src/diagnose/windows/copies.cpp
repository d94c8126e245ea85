#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "diagnose/nearby/nearby_files.h"
#include "diagnose/windows/rules.h"
#include "environment/prefixes.h"
#include "loader/windows/folders.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

/// The installation that a file is part of, as far as its path shows.
std::string top_around(const FileTree& files, const std::string& path) {
    if (std::string prefix = environment_of(files, path); !prefix.empty()) return prefix;
    for (const std::string_view marker : {"/node_modules/", "/site-packages/"})
        if (const size_t at = path.find(marker); at != std::string::npos) return path.substr(0, at + marker.size() - 1);
    return directory_of(directory_of(path));
}

void offer_path(const Context& context, Draft& draft, const std::string& folder) {
    Launch launch = context.launch;
    std::string& path = launch.environment.edit()["PATH"];
    path = folder + ";" + path;
    const bool works = loads(context.loader.load(launch));
    if (!works && (launch.dll_search.order == DllSearch::Order::safe || draft.finding.cause == Cause::shadowed)) return;
    if (const std::string prefix = environment_of(context.files(), folder); is_conda_prefix(context.files(), prefix))
        draft.propose({.kind = FixKind::command,
                       .summary = "Activate the conda environment first",
                       .command = "conda activate " + powershell_word(windows_path(context, prefix)),
                       .verified = works});
    else
        draft.propose(
            {.kind = FixKind::environment,
             .summary = "Put its folder first on PATH",
             .command = fmt::format("$env:PATH = {} + $env:PATH", powershell_word(windows_path(context, folder) + ";")),
             .env = {{"PATH", path}},
             .verified = works});
}

void offer_copy(const Context& context, Draft& draft, const std::string& copy) {
    const std::vector<DllFolder> order =
        search_order(context.launch, context.launch.opens.empty() ? "" : context.launch.opens.back().library);
    const std::string place = join_path(order[0].path, base_name(copy));
    if (order[0].via == Via::system_folder || !find_in_any_case(context.files(), place).empty()) return;
    Launch launch = context.launch;
    const auto changed = std::make_shared<LayeredTree>(launch.files);
    changed->graft(place, launch.files, copy);
    launch.files = changed;
    const bool works = loads(context.loader.load(launch));
    if (!works && draft.finding.cause == Cause::shadowed) return;
    const CommandLine command{"Copy-Item", "-LiteralPath", windows_path(context, copy), "-Destination",
                              windows_path(context, order[0].path)};
    draft.propose({.kind = FixKind::command,
                   .summary = "Copy it to where Windows looks first",
                   .command = context.archive.is_archive() ? "" : for_shell(command.in_powershell()),
                   .verified = works && !context.archive.is_archive()});
}

}  // namespace

std::string windows_path(const Context& context, const std::string& path) {
    if (is_on_drive(path)) return to_windows_path(path);
    return context.launch.in_root ? "C:" + to_windows_path(path) : path;
}

std::vector<std::string> copies_of(const Context& context, ObjectId user, std::string_view name) {
    const FileTree& files = context.files();
    std::vector<std::string> found;
    for (const std::string& folder : folders_on_path(context.launch))
        found.push_back(find_in_any_case(files, join_path(folder, name)));
    std::vector<std::string> tops = context.nearby.named();
    for (const MaybeObject id : {MaybeObject(user), context.target()})
        if (id != no_object && is_absolute(context.process[id.value()].path))
            add_once(tops, top_around(files, context.path_of(id.value())));
    for (const std::string& top : tops)
        for (auto [entry, end] = context.nearby.dlls_below(files, top).equal_range(lowercase(name)); entry != end;
             ++entry)
            add_once(found, entry->second);
    std::erase_if(found, [&](const std::string& path) {
        const FilePointer file = context.loader.store().open(files, path).or_empty();
        return !file || file->binary_for(context.launch.architecture) == nullptr;
    });
    return found;
}

void lead_windows_to(const Context& context, Draft& draft, const std::string& copy) {
    const std::string folder = directory_of(copy);
    if (Launch launch = context.launch;
        launch.dll_search.order == DllSearch::Order::safe && draft.finding.cause != Cause::shadowed) {
        launch.dll_search.added.push_back(folder);
        draft.propose(
            {.kind = FixKind::command,
             .summary = "In Python, add its folder before the import",
             .flags = fmt::format(
                 "os.add_dll_directory(\"{}\")",
                 replace_all(replace_all(printable(windows_path(context, folder)), "\\", "\\\\"), "\"", "\\\"")),
             .verified = loads(context.loader.load(launch))});
    }
    if (!context.archive.is_archive()) offer_path(context, draft, folder);
    offer_copy(context, draft, copy);
}

}  // namespace libdoctor
