#pragma once

#include <optional>
#include <string>
#include <string_view>

// Whole messages over a stream socket: the length, and then the bytes.
namespace libdoctor {

/// False once the other end is gone.
bool send_message(int socket, std::string_view message);
std::optional<std::string> receive_message(int socket);

}  // namespace libdoctor
