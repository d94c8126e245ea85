#pragma once

#include <string>
#include <string_view>

#include "libdoctor/error.h"

namespace libdoctor {

/// This build goes without it, as the static program does without all.
class MissingModule : public Error {
public:
    using Error::Error;
};

// libdoctor's own modules hold what is too slow to load at every start, and the shim. These throw Error, which names
// `purpose`, if the module is not installed.

/// The module's table of functions.
const void* open_module(std::string_view name, std::string_view purpose);

std::string module_path(std::string_view name, std::string_view purpose);

/// A program that is installed among the modules, if its library was to be had.
std::string helper_path(std::string_view name, std::string_view purpose);

}  // namespace libdoctor
