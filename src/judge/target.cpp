#include "judge/target.h"

#include <fmt/format.h>

#include "diagnose/policy/policy.h"
#include "environment/version_managers.h"
#include "format/elf/elf_file.h"
#include "format/macho/macho_file.h"
#include "judge/android_targets.h"
#include "judge/exclusions.h"
#include "judge/shebang.h"
#include "judge/windows_targets.h"
#include "libdoctor/error.h"
#include "support/escape.h"
#include "support/paths.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

class Resolver {
public:
    Resolver(const Launch& base, const Settings& settings, const Sysroot& sysroot, Loader& loader)
        : settings_(settings), sysroot_(sysroot), loader_(loader), launch_(target_.launch) {
        launch_ = base;
        if (!settings.sdk.empty() && !open_disk()->is_directory(settings.sdk))
            throw Error(fmt::format("the SDK {} is not a directory", settings.sdk));
    }

    Target resolve(const std::string& word, std::string host) {
        if (word.empty()) throw Error("a target cannot be empty");
        target_.word = word;
        if (host.empty()) host = configured_host(word);
        if (!host.empty()) launch_.program = host_program(host);
        if (!host.empty() || !settings_.arch.empty()) choose_slices(launch_.program);
        for (const Open& open : settings_.after)
            launch_.opens.push_back({name_for_dlopen(open.library), open.global,
                                     open.caller.empty() ? "" : bring_in(open.caller), open.deep});
        if (has_slash(word) || is_windows_path(word))
            take_file(bring_in(word));
        else
            take_bare_name(word);
        const FilePointer file = open(target_.path);
        const FilePointer program = host.empty() ? nullptr : open(launch_.program);
        const bool is_windows_file = file ? is_for_windows(*file, target_.path) : is_dll_name(word);
        if (program ? program->format == BinaryFormat::pe : is_windows_file)
            prepare_for_windows(target_, loader_.store());
        else if (file && host.empty() && is_for_android(*file, target_.path, files(), settings_))
            prepare_for_android(target_, *file, settings_);
        return std::move(target_);
    }

private:
    const FileTree& files() const { return *launch_.files; }
    std::string bring_in(const std::string& path) { return sysroot_.bring_in(path, launch_, loader_.store()); }
    FilePointer open(const std::string& path) const { return loader_.store().open(files(), path).or_empty(); }
    bool is_here(const std::string& name) const { return files().link_status(name) && !files().is_directory(name); }

    std::string name_for_dlopen(const std::string& library) {
        if (has_slash(library)) return bring_in(library);
        return is_here(library) ? "./" + library : library;
    }

    /// Empty unless the word names a library that a pattern of libdoctor.toml fits.
    std::string configured_host(const std::string& word) const {
        const std::string path = normalize(files().absolute(sysroot_.inside(word).value_or(word)));
        for (const PluginHost& plugins : settings_.plugin_hosts) {
            if (!fits_any_pattern(plugins.files, path, "/")) continue;
            const FilePointer file = open(path);
            const Binary* binary = file ? file->any_binary() : nullptr;
            if (binary != nullptr && (!binary->is_program() || is_library_name(path))) return plugins.host;
        }
        return {};
    }

    std::string host_program(const std::string& word) {
        std::string path = find_host(word, *launch_.environment, sysroot_);
        if (!files().is_file(path) && has_slash(word)) path = bring_in(word);
        if (!files().is_file(path)) throw Error(fmt::format("the host {} was not found", word));
        const ScriptEnd end = follow_script(loader_, launch_, path);
        if (end.failure) throw Error(fmt::format("the host cannot start: {}", end.failure->message));
        if (end.program != files().absolute(path))
            target_.remarks.push_back(
                fmt::format("The host {} is a script, so its interpreter was used as the host.", path));
        const FilePointer file = open(end.program);
        if (file && elf_of(*file) != nullptr && elf_of(*file)->interpreter().empty())
            throw Error(fmt::format("the host {} is not a dynamically linked program", word));
        return end.program;
    }

    /// Sets the architectures to judge, if the file is Mach-O. The process is the host's, where there is one.
    void choose_slices(const std::string& path) {
        const FilePointer file = open(path);
        if (file ? file->format != BinaryFormat::mach_o : settings_.arch.empty()) return;
        std::vector<Architecture> slices;
        for (const auto& [cpu, is_refined] :
             {std::pair(Cpu::aarch64, false), {Cpu::aarch64, true}, {Cpu::x86_64, false}, {Cpu::x86_64, true}}) {
            const Architecture each{.cpu = cpu, .format = BinaryFormat::mach_o, .is_refined = is_refined};
            const auto is_it = [&](const auto& slice) { return slice->architecture().name() == each.name(); };
            if (settings_.arch.empty() ? std::ranges::any_of(file->binaries, is_it) : settings_.arch == each.name())
                slices.push_back(each);
        }
        if (slices.empty() && !settings_.arch.empty())
            throw Error("--arch takes arm64, arm64e, x86_64 or x86_64h, not " + settings_.arch);
        if (slices.empty())
            slices.push_back(
                {.cpu = Cpu::aarch64, .format = BinaryFormat::mach_o});  // For dyld to say what is wrong with it.
        launch_.platform_id = PlatformId::macos;
        launch_.architecture = slices[0];
        target_.other_slices.assign(slices.begin() + 1, slices.end());
    }

    /// Of a fat host's slices, only those count that the target has too, unless there is none.
    void keep_common_slices(const OpenedFile& file) {
        std::vector<Architecture>& others = target_.other_slices;
        std::erase_if(others, [&](const Architecture& each) { return file.binary_for(each) == nullptr; });
        if (others.empty() || file.binary_for(launch_.architecture) != nullptr) return;
        launch_.architecture = others[0];
        others.erase(others.begin());
    }

    void take_bare_name(const std::string& name) {
        if (is_here(name)) {
            take_file("./" + name);
            if (target_.kind == TargetKind::library && !is_dll_name(name)) remark_on_loaders_choice(name);
            return;
        }
        const std::string found = path_by_dlopen(name);
        const FilePointer file = open(found);
        if (!found.empty() && (is_library_name(name) || (file && file->any_binary() != nullptr))) {
            take_library(name);
        } else if (const std::string program = find_real_program(files(), *launch_.environment, name);
                   !program.empty() && !is_library_name(name)) {
            take_file(program);
        } else if (sysroot_.exists_outside(name)) {
            take_file(bring_in("./" + name));
        } else if (files().is_directory(name)) {
            take_file(name);
        } else {
            take_library(name);
            // Library directories also have folders and data with everyday names, such as ssl.
            if (!found.empty()) give_up_on(name);
        }
    }

    void give_up_on(const std::string& name) {
        target_.kind = TargetKind::missing;
        target_.failure = Finding{.code = Code::library_not_found,
                                  .cause = Cause::absent,
                                  .file = name,
                                  .library = name,
                                  .message = fmt::format("No file, library or program called {} was found", name),
                                  .fixes = {{FixKind::command, "For a Python package, name its Python with --host"}}};
    }

    /// The file at which dlopen's search for a name would end. Empty if there is none.
    std::string path_by_dlopen(const std::string& name) {
        Launch launch = launch_;
        if (launch.program.empty()) choose_stand_in(launch, nullptr);
        launch.opens.resize(settings_.after.size());
        launch.opens.push_back({name});
        const Process process = loader_.load(launch);
        if (process.stages.empty()) return {};
        const Request& request = process.last_open();
        if (request.object != no_object) return process[request.object.value()].path;
        return request.refused() != nullptr ? request.refused()->path : "";
    }

    void remark_on_loaders_choice(const std::string& name) {
        const std::string chosen = path_by_dlopen(name);
        if (!chosen.empty() && !files().is_same_file(chosen, name))
            target_.remarks.push_back(fmt::format(
                "This is the file in the current directory. For the name {}, the loader would use {}.", name, chosen));
    }

    /// A policy is read off the file, so a build for another processor or libc can be gated here.
    bool lacks_policys_system(const std::string& path, const OpenedFile& file) const {
        if (elf_of(file) == nullptr || sysroot_.is_root()) return false;
        const bool assumes_systems = settings_.assumes_systems || host_system() != "Linux";
        if (!(assumes_systems && elf_of(file)->foreign_system().empty()) &&
            (settings_.policy.empty() || !is_for_policys_system(settings_, sysroot_.archive(), path, *elf_of(file))))
            return false;
        const Architecture& architecture = elf_of(file)->architecture();
        const FilePointer loader = open(abi_of(architecture).loader_path(elf_of(file)->libc().value_or(Libc::glibc)));
        return !loader || loader->binary_for(architecture) == nullptr ||
               architecture.cpu != native_architecture(loader_.machine().processor).cpu;
    }

    void take_file(const std::string& path) {
        if (files().is_directory(path) && files().list(path))
            throw Error(fmt::format("{} is a directory, and only check, tree and fix accept one", path));
        target_.path = files().absolute(path);
        const FilePointer file = open(path);
        if (launch_.program.empty() && file) {
            launch_.platform_id = PlatformId::linux;
            launch_.architecture = {};
            choose_slices(path);
        } else if (file) {
            keep_common_slices(*file);
        }
        launch_.assumes_system = file && launch_.program.empty() && lacks_policys_system(path, *file);
        const bool is_opened = !file || !launch_.program.empty() || !launch_.opens.empty() || is_library_name(path);
        if (is_opened || (file->any_binary() != nullptr && !file->any_binary()->is_program()))
            return take_library(path);

        const ScriptEnd end = follow_script(loader_, launch_, path);
        target_.kind = file->bytes().starts_with("#!") ? TargetKind::script : TargetKind::program;
        target_.failure = end.failure;
        launch_.program = end.program;
        if (!file->status.is_executable() && (elf_of(*file) != nullptr || target_.kind == TargetKind::script))
            target_.remarks.push_back("It is not marked as executable. To start it: chmod +x " + shell_path(path));
    }

    void take_library(const std::string& name) {
        if (launch_.program.empty()) choose_stand_in(launch_, has_slash(name) ? open(name) : nullptr);
        launch_.opens.push_back({name});
    }

    /// Picks the loader that a program would need to open this library. If the system has none that suits, its own
    /// loader is the one that a user would meet.
    void choose_stand_in(Launch& launch, const FilePointer& library) const {
        if (launch.platform_id != PlatformId::linux) return;
        const std::optional<Architecture> architecture = library ? elf_architecture(library->bytes()) : std::nullopt;
        const Libc libc =
            library && elf_of(*library) != nullptr ? elf_of(*library)->libc().value_or(Libc::glibc) : Libc::glibc;
        const auto use = [&](std::string interpreter, const Architecture& its_architecture) {
            launch.stand_in_interpreter = std::move(interpreter);
            launch.architecture = its_architecture;
        };
        const std::string usual = architecture ? abi_of(*architecture).loader_path(libc) : "";
        if (const FilePointer file = open(usual);
            architecture && (launch.assumes_system || (file && file->binary_for(*architecture) != nullptr)))
            return use(usual, *architecture);

        const std::vector<InstalledLoader> installed = installed_loaders(files(), loader_.machine().processor);
        for (const InstalledLoader& loader : installed)
            if (architecture && loader.architecture.suits(*architecture)) return use(loader.path, loader.architecture);
        if (!installed.empty()) return use(installed[0].path, installed[0].architecture);
        use(usual.empty() ? "/lib/ld.so" : usual,
            architecture.value_or(native_architecture(loader_.machine().processor)));
    }

    const Settings& settings_;
    const Sysroot& sysroot_;
    Loader& loader_;
    Target target_;
    Launch& launch_;
};

}  // namespace

Launch base_launch(const Settings& settings, const Sysroot& sysroot) {
    return {.files = sysroot.files(),
            .in_root = sysroot.is_root(),
            .environment = settings.environment,
            .sdk = settings.sdk,
            .provided = settings.provided};
}

Target resolve_target(const std::string& word, const std::string& host, const Launch& base, const Settings& settings,
                      const Sysroot& sysroot, Loader& loader) {
    return Resolver(base, settings, sysroot, loader).resolve(word, host.empty() ? settings.host : host);
}

}  // namespace libdoctor
