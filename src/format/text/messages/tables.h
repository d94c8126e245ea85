#pragma once

#include <span>

#include "format/text/messages/known_messages.h"

namespace libdoctor {

// Each row has a sample in tests/cli/messages.txt.

std::span<const KnownMessage> gpu_messages();
std::span<const KnownMessage> host_messages();
std::span<const KnownMessage> system_messages();

}  // namespace libdoctor
