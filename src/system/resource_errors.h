#pragma once

#include <string>

#include "libdoctor/error.h"
#include "system/result.h"

namespace libdoctor {

/// Memory or address space has run out.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// The failure to read a file, if the errno value says something about that file. Where it only says that this process
/// or machine is in trouble, no verdict could be trusted, and this throws Error.
Failure failure_to_read(const std::string& path, int error);

}  // namespace libdoctor
