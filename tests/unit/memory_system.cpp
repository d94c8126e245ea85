#include "memory_system.h"

#include <elf.h>

#include "support/paths.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

template <class Record>
std::string bytes_of(const Record& record) {
    return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string elf_bytes(const MadeUpLibrary& library) {
    constexpr size_t strings_start = sizeof(Elf64_Ehdr) + (2 * sizeof(Elf64_Phdr));
    std::string strings(1, '\0');
    std::string dynamic =
        bytes_of(Elf64_Dyn{DT_STRTAB, {strings_start}}) + bytes_of(Elf64_Dyn{DT_SYMTAB, {strings_start}});
    const auto add = [&](Elf64_Sxword tag, std::string_view text) {
        if (text.empty()) return;
        dynamic += bytes_of(Elf64_Dyn{tag, {strings.size()}});
        strings.append(text).push_back('\0');
    };
    for (const std::string& name : library.needed) add(DT_NEEDED, name);
    add(DT_RPATH, library.rpath);
    add(DT_RUNPATH, library.runpath);
    add(DT_SONAME, library.soname.empty() ? base_name(library.path) : std::string_view(library.soname));
    dynamic += bytes_of(Elf64_Dyn{});

    const size_t start = strings_start + strings.size();
    const size_t size = start + dynamic.size();
    const Elf64_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                            .e_type = ET_DYN,
                            .e_machine = EM_X86_64,
                            .e_version = EV_CURRENT,
                            .e_phoff = sizeof(Elf64_Ehdr),
                            .e_phentsize = sizeof(Elf64_Phdr),
                            .e_phnum = 2};
    return bytes_of(header) + bytes_of(Elf64_Phdr{PT_LOAD, PF_R, 0, 0, 0, size, size, 4096}) +
           bytes_of(Elf64_Phdr{PT_DYNAMIC, PF_R, start, start, start, dynamic.size(), dynamic.size(), 8}) + strings +
           dynamic;
}

}  // namespace

std::shared_ptr<LayeredTree> system_of(const std::vector<MadeUpLibrary>& libraries) {
    auto files = std::make_shared<LayeredTree>(open_disk(), "/no/such/directory", "/");
    for (const MadeUpLibrary& library : libraries)
        files->add_file(library.path, MappedFile::holding(elf_bytes(library)), {.mode = 0755});
    return files;
}

Launch launch_in(std::shared_ptr<const FileTree> files, const std::string& library_path, const std::string& loader) {
    return {.files = std::move(files),
            .in_root = true,
            .environment = Environment{{"LD_LIBRARY_PATH", library_path}},
            .stand_in_interpreter = loader,
            .architecture = {.cpu = Cpu::x86_64},
            .opens = {{"/app/top.so"}}};
}

}  // namespace libdoctor
