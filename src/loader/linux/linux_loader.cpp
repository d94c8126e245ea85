#include "loader/linux/linux_loader.h"

#include "format/elf/elf_file.h"
#include "loader/abi.h"
#include "loader/glibc/glibc_loader.h"
#include "loader/kernel.h"
#include "loader/musl/musl_loader.h"
#include "support/paths.h"
#include "support/task_group.h"

namespace libdoctor {

void LinuxLoader::load(const Launch& launch, const LoadOptions& options, Process& process) {
    if (launch.program.empty())
        start_stand_in(launch, process);
    else
        start_program(launch, process);
    if (process.start != Start::dynamic) return;

    if (process.runtime->libc == Libc::glibc)
        GlibcLoader(launch, machine_, store_, glibc_memo_, process).run(options);
    else
        MuslLoader(launch, store_, process).run(options);
}

void LinuxLoader::read_ahead(const Launch& launch) {
    constexpr uint64_t bytes_for_a_thread = 200'000;
    TaskGroup group(bytes_for_a_thread);
    const auto read_later = [&](const FilePointer& file) {
        group.add([file] { relocation_refusal(*elf_of(*file)); }, elf_of(*file)->symbolic_relocation_bytes());
    };
    Process process;
    load(launch, {.only_finds_files = true, .instead_of_relocations = read_later}, process);
    group.finish();
}

void LinuxLoader::start_stand_in(const Launch& launch, Process& process) {
    const FilePointer file = empty_elf_file();
    process.objects.push_back({.file = file, .binary = elf_of(*file)});
    if (launch.assumes_system)
        process.runtime = assume_bare_runtime(*launch.files, launch.stand_in_interpreter, launch.architecture);
    else if (launch.files->status(launch.stand_in_interpreter))
        start_interpreter(launch, launch.stand_in_interpreter, launch.architecture, process);
    else
        process.runtime = assume_runtime(*launch.files, launch.stand_in_interpreter, launch.architecture);
}

void LinuxLoader::start_program(const Launch& launch, Process& process) {
    const FileTree& files = *launch.files;
    const std::string path = files.absolute(launch.program);
    const auto file = store_.open(files, path);
    if (!file) return refuse_start(process, {.flaw = Flaw::not_a_file, .detail = error_text(file.error())}, path);
    if (auto refusal = kernel_refusal(**file, files.mount_flags(path))) return refuse_start(process, *refusal, path);

    const ElfFile& elf = *elf_of(*(*file));
    process.objects.push_back({.name = std::string(base_name(path)),
                               .path = path,
                               .origin = directory_of(files.resolved(path)),
                               .file = *file,
                               .binary = &elf});
    process.secure = gains_privilege(files, path, (*file)->status, machine_);
    if (!elf.interpreter().empty() && launch.assumes_system)
        process.runtime = assume_bare_runtime(files, std::string(elf.interpreter()), elf.architecture());
    else if (!elf.interpreter().empty())
        start_interpreter(launch, std::string(elf.interpreter()), elf.architecture(), process);
    else if (elf.layout().find(SegmentType::interpreter) != nullptr)
        refuse_start(process, {.flaw = Flaw::corrupt, .detail = "the name of its loader (PT_INTERP) is empty"}, path);
    else if (launch.in_root || launch.assumes_system || runs_on(elf.architecture(), machine_))
        process.start = Start::static_program;
    else
        refuse_start(process, {.flaw = Flaw::wrong_architecture, .loader_says = "Exec format error"}, path);
}

void LinuxLoader::start_interpreter(const Launch& launch, const std::string& interpreter,
                                    const Architecture& architecture, Process& process) {
    const auto file = store_.open(*launch.files, interpreter);
    if (!file) {
        process.start = Start::no_interpreter;
        process.interpreter_error = file.error();
        return;
    }
    const bool is_real_start = !launch.program.empty();
    if (auto refusal = kernel_refusal(**file, is_real_start ? launch.files->mount_flags(interpreter) : MountFlags()))
        return refuse_start(process, *refusal, interpreter);
    if (const Architecture& own = elf_of(*(*file))->architecture(); !own.suits(architecture)) {
        // Several processors share one path for their loaders. The one that is at its own path is not at fault.
        if (is_real_start && abi_of(own).glibc_loader == interpreter)
            return refuse_start(process, {Flaw::wrong_architecture}, process[main_program].path);
        return refuse_start(process, {Flaw::wrong_architecture, error_text(Errno::bad_library)}, interpreter);
    }
    if (is_real_start && !(*file)->status.is_executable())
        return refuse_start(process, {Flaw::not_executable, error_text(Errno::access_denied)}, interpreter);
    process.runtime = runtime_at(*launch.files, interpreter, *file);
    if (!process.runtime) process.start = Start::unknown_interpreter;
}

std::shared_ptr<const Runtime> LinuxLoader::runtime_at(const FileTree& files, const std::string& interpreter,
                                                       FilePointer file) {
    const std::scoped_lock lock(mutex_);
    auto& runtime = runtimes_[{interpreter, file->status.id}];
    if (!runtime) runtime = read_runtime(files, interpreter, std::move(file));
    return runtime;
}

}  // namespace libdoctor
