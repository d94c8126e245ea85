#include "system/module.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "libdoctor/check.h"

namespace libdoctor {

const void* open_module(std::string_view name, std::string_view purpose) {
    // The loader keeps it open, and answers later calls from memory.
    const std::string file = fmt::format("libdoctor-{}-{}.so", name, LIBDOCTOR_VERSION);
    void* module = ::dlopen(file.c_str(), RTLD_NOW);
    const void* functions = module == nullptr ? nullptr : ::dlsym(module, "libdoctor_module");
    if (functions == nullptr) throw Error(fmt::format("{} needs {}, which cannot be loaded", purpose, file));
    return functions;
}

}  // namespace libdoctor
