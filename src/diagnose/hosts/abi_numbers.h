#pragma once

#include <optional>

#include "loader/process.h"

namespace libdoctor {

/// A plugin carries the number of the interface that it was built for, and its host takes no other.
struct AbiMismatch {
    std::string_view host;
    std::string_view label;  ///< What the host calls the number.
    std::string built_for;
    std::string required;
};

/// For Node.js, Perl, PostgreSQL and PHP. Nothing if either side's number cannot be read.
std::optional<AbiMismatch> abi_mismatch(const Process& process, ObjectId plugin);

}  // namespace libdoctor
