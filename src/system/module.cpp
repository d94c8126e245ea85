#include "system/module.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "support/paths.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

std::string file_of(std::string_view name) { return fmt::format("libdoctor-{}-{}.so", name, LIBDOCTOR_VERSION); }

/// Only the loader knows where they are, for the program, a wheel's program and the library alike.
std::string among_modules(std::string_view file, std::string_view purpose) {
    Dl_info module{};
    ::dladdr(open_module("digest", purpose), &module);
    return join_path(open_disk()->resolved(directory_of(module.dli_fname)), file);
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
    std::string path = among_modules(file_of(name), purpose);
    if (!open_disk()->is_file(path)) throw Error(fmt::format("{} needs {}, which is not there", purpose, path));
    return path;
}

std::string helper_path(std::string_view name, std::string_view purpose) {
    std::string path = among_modules(fmt::format("libdoctor-{}-{}", name, LIBDOCTOR_VERSION), purpose);
    if (open_disk()->is_file(path)) return path;
    throw MissingModule(fmt::format("{} is not in this build of libdoctor, which has no {}", purpose, path));
}

}  // namespace libdoctor
