#include <fmt/format.h>

#include "diagnose/core/shipped_files.h"
#include "diagnose/windows/rules.h"
#include "environment/python/search_path.h"
#include "loader/windows/folders.h"
#include "loader/windows/system_dlls.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void blame_host_program(MissingDll& missing) {
    const Context& context = missing.context;
    const bool is_of_host =
        missing.name.ends_with(".exe") || matches_any(missing.name, "python3*.dll python2?.dll jvm.dll jawt.dll");
    if (!is_of_host || context.launch.opens.empty()) return;
    missing.is_left_to_host = context.launch.program.empty();
    if (missing.is_left_to_host || !missing.name.ends_with(".exe")) return;
    missing.conclude(Cause::absent,
                     fmt::format("but the program that opens it is called {}", context.name(main_program)));
    missing.draft.explain("An add-on works in a host of another name only if it delay-loads the program, with a hook.");
    missing.draft.advise(FixKind::rebuild,
                         "Rebuild it with win_delay_load_hook set to true in binding.gyp, or link it with /DELAYLOAD "
                         "and node-gyp's hook");
}

void blame_other_python(MissingDll& missing) {
    const std::string wanted = version_of_python_dll(missing.name);
    const std::string present =
        windows_python_version(missing.context.files(), missing.context.process[main_program].origin);
    if (wanted.empty() || present.empty() || wanted == present) return;
    missing.conclude(Cause::other_version,
                     fmt::format("so it was built for Python {}, and this is Python {}", wanted, present));
    missing.draft.finding.headline = fmt::format("it was built for Python {}, not {}", wanted, present);
    missing.draft.advise(FixKind::install, "Reinstall or rebuild it with this Python");
}

void blame_word_size(MissingDll& missing) {
    const auto skipped = std::ranges::find(missing.request.attempts, Outcome::wrong_architecture, &Attempt::outcome);
    if (skipped == missing.request.attempts.end()) return;
    const std::string wanted = missing.context.launch.architecture.name();
    missing.conclude(Cause::wrong_architecture,
                     fmt::format("but {} is not for {}", missing.context.shown(skipped->path), wanted));
    missing.draft.explain("Windows then says \"not a valid Win32 application\" (error 193 or 0xc000007b).");
    missing.draft.relate(skipped->path, Role::candidate);
    missing.draft.advise(FixKind::install, fmt::format("Install or build {} for {}", missing.request.name, wanted));
}

void blame_redistributable(MissingDll& missing) {
    const std::string_view release = redistributable_of(missing.name);
    if (release.empty()) return;
    missing.conclude(Cause::vc_runtime, fmt::format("which comes with the Visual C++ {} Redistributable for {}",
                                                    release, missing.context.launch.architecture.name()));
    missing.draft.finding.shared_cause = release;
    missing.draft.propose(redistributable_fix(missing.context, release));
}

void blame_developer_runtime(MissingDll& missing) {
    const bool is_debug = matches_any(missing.name,
                                      "ucrtbased.dll vcruntime140*d.dll msvc?1??d.dll msvcp140*d.dll concrt140d.dll "
                                      "vcomp1??d.dll mfc1??*d.dll microsoft.vc?0.debug*");
    if (!is_debug && !matches(missing.name, "libomp140*.dll")) return;
    missing.conclude(Cause::developer_runtime, "which only Visual Studio has");
    missing.draft.explain(is_debug ? "It is a debug build. No Redistributable contains the debug runtime."
                                   : "It was compiled with /openmp:llvm. No Redistributable contains that runtime.");
    missing.draft.finding.shared_cause = missing.draft.finding.file;
    missing.draft.advise(FixKind::rebuild, is_debug
                                               ? "Rebuild it in the Release configuration, with /MD instead of /MDd"
                                               : "Use another release of it, or rebuild it with /openmp");
}

void blame_assembly(MissingDll& missing) {
    if (missing.request.attempts.size() != 1 || missing.request.attempts[0].via != Via::manifest) return;
    missing.conclude(Cause::manifest, "an assembly that its manifest names, and that is not installed");
    missing.draft.explain("Windows then says that the side-by-side configuration is incorrect (error 14001).");
    missing.draft.advise(
        FixKind::install,
        fmt::format("Reinstall the program, or put {}.manifest and its DLLs beside it", missing.request.name));
}

void blame_graphics_driver(MissingDll& missing) {
    const std::string_view driver = driver_of_dll(missing.name);
    if (driver.empty()) return;
    missing.conclude(Cause::driver, fmt::format("which comes with {}, and is not installed", driver));
    missing.draft.advise(FixKind::install, fmt::format("Install {}, or use a build that needs no GPU", driver));
}

void blame_folder(MissingDll& missing) {
    const Context& context = missing.context;
    const std::vector<std::string> copies = copies_of(context, missing.request.requester, missing.request.name);
    if (copies.empty()) return;
    // Whatever opens a private DLL of an installation may have added that folder, or loaded the other DLL first.
    const bool is_installed = context.packages.installed_owner_of(missing.draft.finding.file) != nullptr;
    const bool is_shipped =
        context.shipped != nullptr &&
        std::ranges::any_of(context.shipped->paths, [&](const std::string& top) { return is_within(copies[0], top); });
    const bool is_on_path = contains(folders_on_path(context.launch), directory_of(copies[0]));
    const bool is_of_package = has_part(copies[0], "/site-packages/") && is_installed;
    missing.is_left_to_host = !context.launch.opens.empty() && !is_on_path &&
                              (is_of_package || (context.launch.program.empty() &&
                                                 (is_installed || is_shipped || context.archive.is_archive())));
    if (missing.is_left_to_host) return;
    missing.conclude(is_on_path ? Cause::environment_ignored : Cause::off_path,
                     fmt::format("which is in {}, {}", context.shown(directory_of(copies[0])),
                                 is_on_path ? "but PATH is not searched here" : "where Windows does not look"));
    if (is_on_path)
        missing.draft.explain("From release 3.8 on, Python does not search PATH for the DLLs of an extension.");
    else if (directory_of(copies[0]) == directory_of(missing.draft.finding.file))
        missing.draft.explain("Windows searches the program's folder, and not the folder of the DLL that needs it.");
    missing.draft.finding.shared_cause = directory_of(copies[0]);
    missing.draft.relate(copies[0], Role::candidate);
    lead_windows_to(context, missing.draft, copies[0]);
}

/// "zlib" for zlib1.dll, libzlib.dll and zlib-1a2b3c4d.dll.
std::string dll_family(std::string_view name) {
    const std::string family = library_family(name);
    return family.substr(0, std::min(family.find('-'), family.find_last_not_of("0123456789._") + 1));
}

void blame_other_name(MissingDll& missing) {
    const Context& context = missing.context;
    const Binary& user = *context.process[missing.request.requester].binary;
    for (const Attempt& attempt : missing.request.attempts) {
        const std::string folder = directory_of(attempt.path);
        for (const DirectoryEntry& entry : attempt.via == Via::system_folder
                                               ? std::vector<DirectoryEntry>()
                                               : context.files().list(folder).or_empty()) {
            if (!is_dll_name(entry.name) || dll_family(entry.name) != dll_family(missing.name)) continue;
            const std::string path = join_path(folder, entry.name);
            const FilePointer file = context.loader.store().open(context.files(), path).or_empty();
            const Binary* other = file ? file->binary_for(context.launch.architecture) : nullptr;
            const auto is_met = [&](const Reference& each) {
                return user.library_of(each) != missing.request.name || other->may_export(each.name);
            };
            if (other == nullptr || other == &user || missing.request.purpose != Purpose::needed ||
                !std::ranges::all_of(user.references(), is_met))
                continue;
            missing.conclude(Cause::other_version, fmt::format("and only {} is there", entry.name));
            missing.draft.relate(path, Role::candidate);
            missing.draft.explain(
                "That DLL has the functions that are needed, but another release may still behave differently.");
            missing.draft.advise(FixKind::install,
                                 fmt::format("Install the release that has {}", missing.request.name));
            missing.draft.advise(FixKind::rebuild, fmt::format("Or relink {} to {}",
                                                               context.name(missing.request.requester), entry.name));
            if (missing.request.requester == context.target())
                missing.draft.repair = {.needed = entry.name, .in_place_of = missing.request.name};
            return;
        }
    }
}

void blame_windows_feature(MissingDll& missing) {
    if (!is_dll_of_windows(missing.name) && !is_api_set(missing.name)) return;
    const bool is_media = matches_any(missing.name, "mf.dll mfplat.dll mfreadwrite.dll");
    missing.conclude(Cause::windows_feature, "a part of Windows that this edition or release does not have");
    missing.draft.advise(FixKind::install, is_media
                                               ? "Add the Media Feature Pack in Settings, under Optional features. On "
                                                 "a server, add the Media Foundation feature"
                                               : "Use a newer or fuller edition of Windows, or a build for this one");
}

void blame_absent_dll(MissingDll& missing) {
    missing.conclude(Cause::absent, "but no such file was found");
    for (const Attempt& attempt : missing.request.attempts)
        add_once(missing.draft.finding.searched, missing.context.shown(directory_of(attempt.path)));
    missing.draft.explain(
        "Windows reports only the file that was opened, with \"The specified module could not be found\".");
    if (matches_any(missing.name,
                    "libstdc++-6.dll libgcc_s_*.dll libwinpthread-1.dll libgomp-1.dll libgfortran-?.dll")) {
        missing.draft.advise(
            FixKind::install,
            "Copy it from the bin folder of the MinGW that built the program, and put it beside the program");
        missing.draft.propose({.summary = "Or relink with this", .flags = "-static"});
    } else if (matches_any(
                   missing.name,
                   "cudart64_* cublas*64_* cufft*64_* curand64_* cusolver*64_* cusparse*64_* nvrtc*64_* cudnn*64_*")) {
        missing.draft.advise(
            FixKind::install,
            "Install the CUDA toolkit or cuDNN of the version in its name, or a build for the installed CUDA");
    } else {
        missing.draft.advise(FixKind::install,
                             "Reinstall the software that it belongs to. Do not use a DLL download site");
        missing.draft.advise(FixKind::command,
                             "If it is somewhere else on this machine, name that directory with --search");
    }
}

constexpr auto missing_dll_rules = std::to_array<Rule<MissingDll>>({
    {"host-program", on_windows, blame_host_program},
    {"other-python", on_windows, blame_other_python},
    {"word-size", on_windows, blame_word_size},
    {"redistributable", on_windows, blame_redistributable},
    {"developer-runtime", on_windows, blame_developer_runtime},
    {"assembly", on_windows, blame_assembly},
    {"graphics-driver", on_windows, blame_graphics_driver},
    {"folder", on_windows, blame_folder},
    {"windows-feature", on_windows, blame_windows_feature},
    {"other-name", on_windows, blame_other_name},
    {"absence", on_windows, blame_absent_dll},
});

}  // namespace

void MissingDll::conclude(Cause cause, std::string_view rest) {
    draft.finding.cause = cause;
    draft.finding.message = request.purpose == Purpose::open
                                ? fmt::format("The program asks for {}, {}", context.shown(request.name), rest)
                                : fmt::format("{} needs {}, {}", context.name(request.requester), request.name, rest);
}

Fix redistributable_fix(const Context& context, std::string_view release) {
    const std::string name = lowercase(context.launch.architecture.name());
    return {
        FixKind::install, fmt::format("Install the Visual C++ {} Redistributable", release),
        fmt::format("winget install --exact --id Microsoft.VCRedist.{}.{}", release, name.substr(0, name.find(' ')))};
}

MissingDll explain_missing_dll(const Context& context, const Request& request) {
    const std::string& file = request.purpose == Purpose::open ? request.name : context.process[request.requester].path;
    MissingDll missing{context,
                       request,
                       lowercase(base_name(request.name)),
                       {{.code = Code::library_not_found, .file = file, .library = request.name}}};
    apply_rules(missing_dll_rules, missing);
    return missing;
}

}  // namespace libdoctor
