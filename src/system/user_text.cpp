#include "libdoctor/error.h"
#include "support/encoding.h"
#include "system/streams.h"

namespace libdoctor {

std::string read_user_text(const std::string& path, size_t most) {
    Result<std::string> bytes = path == "-" ? read_standard_input(most) : read_all(path);
    if (!bytes) throw Error("cannot read " + (path == "-" ? "the input" : path) + ": " + error_text(bytes.error()));
    return decode_text(std::move(*bytes));
}

}  // namespace libdoctor
