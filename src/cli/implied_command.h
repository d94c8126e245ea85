#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "judge/session.h"

namespace libdoctor {

// What `libdoctor WORDS` means when no command is named.

/// The text to explain, if the words are a message or a log, or if there are none and text is piped in.
std::optional<std::string> message_in(const Arguments& arguments);

/// Throws Error, with the line to paste, if the words start with a program.
void reject_if_command(const std::vector<std::string>& words);

/// The same, but only if a later word cannot be a target of its own.
void reject_if_command_with_arguments(const std::vector<std::string>& words, Session& session);

}  // namespace libdoctor
