#pragma once

#include <string>
#include <string_view>

#include "system/module.h"

namespace libdoctor {

/// What is done with OpenSSL. It lives in a module that is opened on first use, as merely loading OpenSSL takes longer
/// than most checks.
struct DigestModule {
    /// The hashes of the pages, one after another, each cut to `hash_size`.
    std::string (*hash_pages)(const char* algorithm, std::string_view code, size_t page_size, size_t hash_size);
};

/// Throws Error.
inline const DigestModule& digest_module() {
    return *static_cast<const DigestModule*>(open_module("digest", "computing a checksum"));
}

}  // namespace libdoctor
