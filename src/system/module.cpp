#include "system/module.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "support/paths.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

std::string file_of(std::string_view name) { return fmt::format("libdoctor-{}-{}.so", name, LIBDOCTOR_VERSION); }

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
    const auto disk = open_disk();
    std::string path = normalize(fmt::format("{}/{}/{}", directory_of(disk->resolved("/proc/self/exe")),
                                             LIBDOCTOR_MODULES_FROM_PROGRAM, file_of(name)));
    if (!disk->is_file(path)) throw Error(fmt::format("{} needs {}, which is not there", purpose, path));
    return path;
}

// Only the loader knows where that is, for the program and the library alike.
std::string helper_path(std::string_view name, std::string_view purpose) {
    Dl_info module{};
    ::dladdr(open_module("digest", purpose), &module);
    std::string path = fmt::format("{}/libdoctor-{}-{}", directory_of(module.dli_fname), name, LIBDOCTOR_VERSION);
    if (open_disk()->is_file(path)) return path;
    throw MissingModule(fmt::format("{} is not in this build of libdoctor, which has no {}", purpose, path));
}

}  // namespace libdoctor
