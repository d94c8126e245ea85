#pragma once

#include <sched.h>
#include <unistd.h>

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

/// For a short-lived thread that closes all that it opens. Threads that share a table of descriptors queue for its
/// lock.
inline void use_own_descriptor_table() {
#ifndef __SANITIZE_THREAD__  // It takes two descriptors of one number for the same.
    ::unshare(CLONE_FILES);
#endif
}

}  // namespace libdoctor
