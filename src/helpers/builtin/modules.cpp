#include "environment/packages/sqlite_module.h"
#include "format/digest_module.h"
#include "format/packages/archive_module.h"

namespace libdoctor {

// Outside Linux the modules are linked in, each under a name of its own.
extern "C" const ArchiveModule libdoctor_archive;
extern "C" const DigestModule libdoctor_digest;
extern "C" const SqliteModule libdoctor_sqlite;

const void* open_module(std::string_view name, [[maybe_unused]] std::string_view purpose) {
    if (name == "archive") return &libdoctor_archive;
    if (name == "digest") return &libdoctor_digest;
#ifdef LIBDOCTOR_HAS_SQLITE
    return &libdoctor_sqlite;
#else
    throw MissingModule(std::string(purpose) + " is not in this build of libdoctor");
#endif
}

}  // namespace libdoctor
