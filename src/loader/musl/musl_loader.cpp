#include "loader/musl/musl_loader.h"

#include "format/elf/elf_file.h"
#include "loader/kernel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view names_of_libc = "libc.* libpthread.* librt.* libm.* libdl.* libutil.* libxnet.*";

/// From 1.2.4 these are in no symbol table, and are served by the function without the "64".
constexpr std::string_view large_file_names =
    "aio_*64 alphasort64 creat64 fallocate64 fgetpos64 fopen64 freopen64 fseeko64 fsetpos64 fstat*64 ftello64 "
    "ftruncate64 ftw64 getdents64 getrlimit64 glob64 globfree64 lio_listio64 lockf64 lseek64 lstat64 mkostemp*64 "
    "mkstemp*64 mmap64 nftw64 open64 openat64 posix_fadvise64 posix_fallocate64 pread64 preadv64 prlimit64 pwrite64 "
    "pwritev64 readdir64 readdir64_r scandir64 sendfile64 setrlimit64 stat64 statfs64 statvfs64 tmpfile64 truncate64 "
    "versionsort64 __fxstat64 __fxstatat64 __lxstat64 __xstat64";

bool is_a_libc(const ElfFile& file) { return file.has_export("__libc_start_main"sv) && file.has_export("stdin"sv); }

std::optional<Refusal> musl_refusal(const OpenedFile& file, const Runtime& runtime, MountFlags mount) {
    constexpr const char* bad_format = "Exec format error";
    if (file.status.type == FileType::directory) return Refusal{Flaw::not_a_file, "Is a directory"};
    if (file.status.type != FileType::regular) return Refusal{Flaw::not_a_file};
    if (file.format != BinaryFormat::elf) return Refusal{Flaw::wrong_format, bad_format};
    // musl does not look at the machine. It fails later, on the first relocation that it does not know.
    if (const auto found = elf_architecture(file.bytes()); found && !found->suits(runtime.architecture))
        return Refusal{Flaw::wrong_architecture, found->wide == runtime.architecture.wide ? "" : bad_format};
    if (auto refusal = mapping_refusal(file, mount)) {
        refusal->loader_says = refusal->flaw == Flaw::object_file || refusal->flaw == Flaw::core_dump ? bad_format : "";
        return refusal;
    }
    if (elf_of(file)->dynamic().entries().empty())
        return Refusal{Flaw::corrupt, bad_format, "it has no dynamic section"};
    return std::nullopt;
}

/// musl takes the first symbol of the name that is not of a hidden version, and only then asks if it will do.
std::optional<uint32_t> definition_in(const ElfFile& file, const SymbolName& name, Use use) {
    std::optional<uint32_t> found;
    file.hash_table().find(name, [&](uint32_t index, const ElfSymbol& symbol) {
        if ((file.versions().of_symbol(index) & ElfVersions::hidden_bit) != 0) return false;
        const bool is_tls = symbol.type == SymbolType::tls;
        const bool has_place =
            symbol.is_defined() ? symbol.value != 0 || is_tls : symbol.value != 0 && !is_tls && use != Use::call;
        if (has_place && symbol.is_code_or_data() && symbol.type != SymbolType::indirect_function &&
            symbol.has_shared_scope())
            found = index;
        return true;
    });
    return found;
}

}  // namespace

std::vector<std::string> MuslLoader::preloads() const {
    if (process_.secure) return {};
    const auto names = split_words(variable("LD_PRELOAD"), " \t\n:");
    return {names.begin(), names.end()};
}

void MuslLoader::find(Request& request) {
    request.object = matches_any(request.name, names_of_libc) ? interpreter : loaded_as(request.name);
    if (request.object != no_object) return;
    if (has_slash(request.name))
        try_file(request, {.path = request.name});
    else if (search(request) && request.object != no_object)
        add_name(request.name, request.object.value());
}

bool MuslLoader::search(Request& request) {
    for (const std::string_view entry : split_words(variable("LD_LIBRARY_PATH"), ":\n")) {
        Attempt attempt{join_path(entry, request.name), Via::library_path, no_object, std::string(entry)};
        if (process_.secure) attempt.outcome = Outcome::ignored_for_privilege;
        if (try_file(request, std::move(attempt))) return true;
    }
    if (request.purpose != Purpose::preload) {
        // The program stands above all that it opens, but not above what is preloaded.
        ObjectId top = request.purpose == Purpose::open ? main_program : request.requester;
        for (MaybeObject next = top; next != no_object;) {
            top = next.value();
            if (try_run_path(request, top)) return true;
            const Request* first = process_.request_for(top);
            next = first != nullptr && first->purpose == Purpose::preload ? no_object : process_[top].parent;
        }
        if (process_[top].stage > 0 && try_run_path(request, main_program)) return true;
    }
    const Via via = runtime_.path_file.empty() ? Via::default_directory : Via::path_file;
    return std::ranges::any_of(runtime_.default_directories, [&](const std::string& directory) {
        return try_file(request, {.path = join_path(directory, request.name), .via = via});
    });
}

bool MuslLoader::try_run_path(Request& request, ObjectId owner) {
    const Object& object = process_[owner];
    // One bad $ word voids the whole list, not just its entry.
    const std::string_view list = object.elf().search_path();
    Outcome fate = Outcome::unopened;
    if (process_.secure && owner == main_program && has_part(list, "$")) fate = Outcome::ignored_for_privilege;
    if (has_part(launch_.platform().with_origin(list, "/"), "$")) fate = Outcome::ignored_for_token;

    const Via via = object.elf().runpath() ? Via::runpath : Via::rpath;
    return std::ranges::any_of(split_words(list, ":\n"), [&](std::string_view entry) {
        return try_file(request, {join_path(launch_.platform().with_origin(entry, object.origin), request.name), via,
                                  owner, std::string(entry), fate});
    });
}

// The first file that opens is final, whatever is in it.
bool MuslLoader::try_file(Request& request, Attempt attempt) {
    const bool is_ignored = attempt.outcome != Outcome::unopened;
    const auto file = is_ignored ? Failure{Errno::no_entry} : store_.open(files_, attempt.path);
    if (!file) {
        attempt.error = file.error();
        request.attempts.push_back(std::move(attempt));
        return !contains(std::array{Errno::no_entry, Errno::not_directory, Errno::access_denied, Errno::name_too_long},
                         file.error());
    }
    if (auto refusal = or_bad_relocations(musl_refusal(**file, runtime_, files_.mount_flags(attempt.path)), *file))
        refuse(request, std::move(attempt), std::move(*refusal));
    else
        accept(request, std::move(attempt),
               is_a_libc(*elf_of(*(*file))) && !runtime_.is_assumed ? runtime_.file : *file);
    return true;
}

void MuslLoader::link(const Stage& stage, const std::vector<ObjectId>& fresh) {
    for (const ObjectId id : fresh) {
        Object& object = process_.objects[id];
        object.is_lazy = !is_starting() && !object.elf().flags().bind_now;
        std::vector<Binding> bindings;
        for (const Reference& reference : object.binary->references())
            bindings.push_back(resolve(reference, stage.scope));
        object.bindings = Bindings(std::move(bindings));
        check_features(id);
    }
}

Binding MuslLoader::resolve(const Reference& reference, const std::vector<ObjectId>& scope) const {
    for (const ObjectId id : scope) {
        if (reference.use == Use::copy && id == main_program) continue;
        if (const auto index = definition_in(process_[id].elf(), reference.name, reference.use)) return {id, *index};
    }
    if (runtime_.musl_drops_64 && matches_any(reference.name.text(), large_file_names)) {
        const std::string plain = replace_all(reference.name.text(), "64", "");
        if (const auto index = definition_in(process_[interpreter].elf(), std::string_view(plain), reference.use))
            return {interpreter, *index};
    }
    return {};
}

void MuslLoader::check_features(ObjectId id) {
    const Object& object = process_[id];
    const ElfRelocations& relocations = object.elf().relocations();
    if (relocations.has_indirect_relative)
        refuse_loaded(id, {Flaw::unsupported_feature, "unsupported relocation type", "indirect functions (GNU_IFUNC)"});
    if (object.elf().has_packed_relocations() && !runtime_.musl_knows_relr)
        refuse_loaded(id, {.flaw = Flaw::unsupported_feature, .detail = "packed relocations (DT_RELR)"});

    // There is no spare static TLS, so only what loaded at the start can be reached by a fixed offset.
    std::vector<ObjectId> owners;
    if (relocations.own_static_tls) owners.push_back(id);
    for (size_t i = 0; i < object.bindings.size(); ++i)
        if (relocations.references[i].static_tls && object.bindings[i].provider != no_object)
            add_once(owners, object.bindings[i].provider.value());
    for (const ObjectId owner : owners)
        if (process_[owner].stage > 0)
            refuse_loaded(owner, {Flaw::static_tls, "initial-exec TLS resolves to dynamic definition",
                                  "musl keeps no room for it"});
}

}  // namespace libdoctor
