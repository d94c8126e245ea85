#pragma once

#include <unistd.h>

#include <string>
#include <string_view>

#include "system/result.h"

namespace libdoctor {

/// Closes a file descriptor at the end of a scope.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    explicit operator bool() const { return number_ >= 0; }
    int number() const { return number_; }

private:
    int number_;
};

/// Returns 0 or an errno value.
int write_all(int descriptor, std::string_view bytes);

Result<std::string> read_all(int descriptor, size_t most = SIZE_MAX / 2);

}  // namespace libdoctor
