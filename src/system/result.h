#pragma once

#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "system/error_codes.h"

namespace libdoctor {

struct Failure {
    Errno error;
};

/// A value, or the errno that says why there is none. The loaders act differently on different errors.
template <class T>
class Result {
public:
    Result() = default;
    Result(T value) : value_(std::move(value)) {}
    Result(Failure failure) : error_(failure.error) {}

    explicit operator bool() const { return error_ == Errno::none; }
    Errno error() const { return error_; }
    Failure failure() const { return {error_}; }

    // After a failure these throw, so that nothing unread can pass for an empty file.
    T& operator*() {
        require_value();
        return value_;
    }
    const T& operator*() const {
        require_value();
        return value_;
    }
    T* operator->() { return &**this; }
    const T* operator->() const { return &**this; }

    /// The value, which after a failure is an empty one.
    T or_empty() && { return std::move(value_); }

private:
    void require_value() const {
        if (!*this) throw std::runtime_error("a file could not be read: " + error_text(error_));
    }

    T value_{};
    Errno error_ = Errno::none;
};

}  // namespace libdoctor
