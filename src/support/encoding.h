#pragma once

#include <string>
#include <string_view>

namespace libdoctor {

/// The bytes of a text file as UTF-8. A byte order mark says what they are, and is dropped.
std::string decode_text(std::string bytes);

}  // namespace libdoctor
