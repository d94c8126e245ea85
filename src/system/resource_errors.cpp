#include "system/resource_errors.h"

#include <fmt/format.h>

namespace libdoctor {

Failure failure_to_read(const std::string& path, int error) {
    const auto message = [&](std::string_view advice) {
        return fmt::format("cannot read {}: {}{}", path, std::generic_category().message(error), advice);
    };
    if (errno_from(error) == Errno::no_memory)
        throw OutOfMemory(message(". It needs more address space than is left. See ulimit -v"));
    if (error == static_cast<int>(std::errc::too_many_files_open))
        throw Error(message(". Raise ulimit -n, or lower --jobs"));
    if (errno_from(error) == Errno::io_error) throw Error(message(""));
    return {errno_from(error)};
}

}  // namespace libdoctor
