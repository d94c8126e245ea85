#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace libdoctor {

/// How a file is laid out. Which system it is for is a Platform: Linux and Android share ELF.
enum class BinaryFormat : uint8_t { elf, mach_o, pe };

/// By the file's first bytes. Nothing if it is no program or library of a known format.
std::optional<BinaryFormat> format_of(std::string_view bytes);

}  // namespace libdoctor
