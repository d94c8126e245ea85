#include "system/module.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "support/paths.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

std::string file_of(std::string_view name) { return fmt::format("libdoctor-{}-{}.so", name, LIBDOCTOR_VERSION); }

/// Where dlopen would find it, so that it serves the program, a wheel's program and the library alike. Else empty.
std::string among_modules(std::string_view file) {
    Dl_info unused{};
    void* self = nullptr;
    Dl_serinfo sizes{};
    if (::dladdr1(reinterpret_cast<void*>(&among_modules), &unused, &self, RTLD_DL_LINKMAP) == 0 ||
        ::dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return {};
    std::vector<Dl_serinfo> room((sizes.dls_size / sizeof sizes) + 1, sizes);
    if (::dlinfo(self, RTLD_DI_SERINFO, room.data()) != 0) return {};
    const auto disk = open_disk();
    for (const Dl_serpath& directory : std::span(&room[0].dls_serpath[0], sizes.dls_cnt))
        if (disk->is_file(join_path(directory.dls_name, file)))
            return join_path(disk->resolved(directory.dls_name), file);
    return {};
}

}  // namespace

const void* open_module(std::string_view name, std::string_view purpose) {
    // The loader keeps it open, and answers later calls from memory.
    void* module = ::dlopen(file_of(name).c_str(), RTLD_NOW);
    const void* functions = module == nullptr ? nullptr : ::dlsym(module, "libdoctor_module");
    if (functions == nullptr)
        throw Error(fmt::format("{} needs {}, which cannot be loaded: {}", purpose, file_of(name), ::dlerror()));
    return functions;
}

std::string module_path(std::string_view name, std::string_view purpose) {
    std::string path = among_modules(file_of(name));
    if (path.empty())
        throw Error(fmt::format("{} needs {}, which is not among libdoctor's modules", purpose, file_of(name)));
    return path;
}

std::string helper_path(std::string_view name, std::string_view purpose) {
    const std::string file = fmt::format("libdoctor-{}-{}", name, LIBDOCTOR_VERSION);
    std::string path = among_modules(file);
    if (path.empty())
        throw MissingModule(fmt::format("{} is not in this build of libdoctor, which has no {}", purpose, file));
    return path;
}

}  // namespace libdoctor
