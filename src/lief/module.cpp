#include "lief/functions.h"

extern "C" [[gnu::visibility("default")]] const libdoctor::LiefModule libdoctor_module{
    libdoctor::with_lief::read_macho,
    libdoctor::with_lief::rewrite_elf,
    libdoctor::with_lief::hash_pages,
};
