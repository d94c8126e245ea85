#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

namespace libdoctor {

/// A forked process that takes one message from each connection to a socket, handles it, and hangs up. It heeds no
/// signal, and ends with this object. There must be no other thread. If it cannot be set up, connections fail.
class RequestServer {
public:
    using Handler = std::function<void(std::string_view message)>;

    RequestServer(std::string path, const Handler& handle);
    RequestServer(const RequestServer&) = delete;
    RequestServer& operator=(const RequestServer&) = delete;
    ~RequestServer();

private:
    std::string path_;
    pid_t process_ = -1;
};

}  // namespace libdoctor
