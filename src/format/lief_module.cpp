#include "format/lief_module.h"

#include <dlfcn.h>

#include "libdoctor/check.h"

namespace libdoctor {

const LiefModule& lief_module() {
    // The loader keeps it open, and answers later calls from memory.
    void* module = ::dlopen(LIBDOCTOR_LIEF_MODULE, RTLD_NOW);
    const void* functions = module == nullptr ? nullptr : ::dlsym(module, "libdoctor_lief_module");
    if (functions == nullptr)
        throw Error("reading Mach-O and rewriting ELF need " LIBDOCTOR_LIEF_MODULE ", which cannot be loaded");
    return *static_cast<const LiefModule*>(functions);
}

}  // namespace libdoctor
