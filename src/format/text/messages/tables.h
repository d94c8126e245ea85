#pragma once

#include <span>

#include "format/text/messages/known_messages.h"

namespace libdoctor {

// Each row has a sample in tests/cli/messages.txt.

std::span<const KnownMessage> android_messages();
std::span<const KnownMessage> gpu_messages();
std::span<const KnownMessage> host_messages();
std::span<const KnownMessage> system_messages();
std::span<const KnownMessage> windows_messages();

/// Sets what was opened or missed, from the lines of a message of Windows.
void name_windows_file(LoggedFailure& failure, std::string_view lines);

}  // namespace libdoctor
