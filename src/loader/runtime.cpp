#include "loader/runtime.h"

#include "format/elf/elf_file.h"
#include "format/elf/glibc_image.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Loaders before 2.33 do not state their release. Their files are mostly named for it, and their libc states it.
unsigned unstated_release(const FileTree& files, const Runtime& runtime) {
    constexpr unsigned assumed_release = 36;
    constexpr unsigned with_tunables = 28;
    constexpr unsigned without_tunables = 17;
    if (runtime.is_assumed) return assumed_release;
    const std::string real = files.resolved(runtime.interpreter);
    if (base_name(real).starts_with("ld-2.")) return static_cast<unsigned>(leading_number(base_name(real).substr(5)));
    for (const std::string& directory : runtime.default_directories)
        if (const unsigned release = stated_glibc_release(files.map(directory + "/libc.so.6").or_empty().bytes());
            release != 0 && release < 33)
            return release;
    return has_part(runtime.file->bytes(), "glibc.malloc.") ? with_tunables : without_tunables;
}

/// The N of musl 1.2.N, which stands in its loader as a string of its own. 0 for an older one.
unsigned long musl_patch_level(std::string_view loader) {
    constexpr std::string_view start = "1.2.";
    for (size_t at = find_bytes(loader, start); at != std::string_view::npos; at = find_bytes(loader, start)) {
        loader.remove_prefix(at + start.size());
        if (matches_any(up_to_nul(loader.substr(0, 20)), "? ?_git* ?-git*") && is_digit(loader[0]))
            return leading_number(loader);
    }
    return 0;
}

/// $LIB is the first default directory without its prefix: "lib64", or "lib/x86_64-linux-gnu" on Debian.
std::string lib_token_of(std::string_view directory) {
    if (directory.starts_with("/usr/")) directory.remove_prefix(4);
    return std::string(directory.starts_with("/lib") ? directory.substr(1) : base_name(directory));
}

std::vector<std::string> read_preload_file(const std::string& text) {
    std::vector<std::string> names;
    for (const std::string_view line : split_words(text, "\n"))
        for (const std::string_view name : split_words(line.substr(0, line.find('#')), ": \t"))
            names.emplace_back(name);
    return names;
}

/// What follows a loader's code, which is three quarters of it. All of it, if that cannot be told.
std::string_view constants_and_data(const OpenedFile& loader) {
    const std::string_view constants = elf_of(loader)->section(".rodata");
    return loader.bytes().substr(constants.empty() ? 0 : static_cast<size_t>(constants.data() - loader.bytes().data()));
}

void configure_glibc(Runtime& runtime, const FileTree& files) {
    runtime.libc = Libc::glibc;
    const std::string_view strings = constants_and_data(*runtime.file);
    GlibcImage image = read_glibc_image(strings);
    runtime.from_debian = image.from_debian;
    runtime.default_directories = std::move(image.default_directories);
    if (runtime.default_directories.empty()) {
        const std::string own = directory_of(runtime.interpreter);
        runtime.default_directories = {own, "/usr" + own};
    }
    runtime.features = glibc_features(image.release != 0 ? image.release : unstated_release(files, runtime), strings);
    runtime.lib_token = lib_token_of(runtime.default_directories[0]);
    runtime.cache_path = image.cache_path.empty() ? "/etc/ld.so.cache" : image.cache_path;
    if (files.is_file(runtime.cache_path))
        runtime.cache = LdCache(files.map(runtime.cache_path).or_empty(), runtime.architecture.order);
    runtime.system_preloads =
        read_preload_file(files.read_text(image.preload_path.empty() ? "/etc/ld.so.preload" : image.preload_path));
}

void configure_musl(Runtime& runtime, const FileTree& files) {
    runtime.libc = Libc::musl;
    // Both came with 1.2.4. Alpine took the one earlier, and went on exporting those names for a while.
    const ElfFile& loader = *elf_of(*runtime.file);
    runtime.musl_drops_64 =
        !loader.has_export(std::string_view("open64")) || musl_patch_level(runtime.file->bytes()) >= 4;
    runtime.musl_knows_relr = runtime.musl_drops_64 || loader.dynamic().has(Tag::relr);
    const std::string prefix = is_absolute(runtime.interpreter) ? directory_of(directory_of(runtime.interpreter)) : "/";
    const std::string path_file =
        join_path(prefix, "etc/ld-musl-" + std::string(abi_of(runtime.architecture).musl_name) + ".path");
    std::string list = "/lib:/usr/local/lib:/usr/lib";
    if (files.status(path_file)) {
        runtime.path_file = path_file;
        list = files.read_text(path_file);
    }
    for (const std::string_view directory : split_words(list, ":\n"))
        runtime.default_directories.emplace_back(directory);
}

bool is_glibc_loader(const ElfFile& file) {
    return std::ranges::any_of(file.versions().defined(),
                               [](auto& version) { return version.name == "GLIBC_PRIVATE"; });
}

bool is_musl_loader(const OpenedFile& file) {
    return elf_of(file)->has_export(std::string_view("_dl_debug_addr")) && has_part(file.bytes(), "musl libc");
}

}  // namespace

std::shared_ptr<const Runtime> read_runtime(const FileTree& files, const std::string& interpreter, FilePointer file) {
    Runtime runtime{.architecture = elf_of(*file)->architecture(), .interpreter = interpreter, .file = std::move(file)};
    if (is_glibc_loader(*elf_of(*runtime.file)))
        configure_glibc(runtime, files);
    else if (has_part(interpreter, "ld-musl") || is_musl_loader(*runtime.file))
        configure_musl(runtime, files);
    else
        return nullptr;
    return std::make_shared<const Runtime>(std::move(runtime));
}

std::shared_ptr<const Runtime> assume_runtime(const FileTree& files, const std::string& interpreter,
                                              const Architecture& architecture) {
    Runtime runtime{
        .architecture = architecture, .interpreter = interpreter, .file = empty_elf_file(), .is_assumed = true};
    if (has_part(interpreter, "ld-musl"))
        configure_musl(runtime, files);
    else
        configure_glibc(runtime, files);
    return std::make_shared<const Runtime>(std::move(runtime));
}

std::shared_ptr<const Runtime> assume_bare_runtime(const FileTree& files, const std::string& interpreter,
                                                   const Architecture& architecture) {
    Runtime runtime = *assume_runtime(files, interpreter, architecture);
    runtime.default_directories.clear();
    runtime.cache = {};
    runtime.system_preloads.clear();
    return std::make_shared<const Runtime>(std::move(runtime));
}

FilePointer empty_elf_file() {
    std::string header = "\177ELF\2\1\1";
    header.resize(64);
    const auto file = std::make_shared<OpenedFile>();
    file->contents = MappedFile::holding(std::move(header));
    file->parse();
    return file;
}

}  // namespace libdoctor
