#include "system/linux/messages.h"

#include <sys/socket.h>

#include <array>
#include <bit>
#include <cerrno>

namespace libdoctor {
namespace {

using Length = std::array<char, sizeof(size_t)>;

bool send_all(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) bytes.remove_prefix(static_cast<size_t>(sent));
    }
    return true;
}

bool receive_all(int socket, char* bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t received = ::recv(socket, bytes + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR)) return false;
        if (received > 0) done += static_cast<size_t>(received);
    }
    return true;
}

}  // namespace

bool send_message(int socket, std::string_view message) {
    const auto length = std::bit_cast<Length>(message.size());
    return send_all(socket, {length.data(), length.size()}) && send_all(socket, message);
}

std::optional<std::string> receive_message(int socket) {
    Length length{};
    if (!receive_all(socket, length.data(), length.size())) return std::nullopt;
    std::string message(std::bit_cast<size_t>(length), '\0');
    if (!receive_all(socket, message.data(), message.size())) return std::nullopt;
    return message;
}

}  // namespace libdoctor
