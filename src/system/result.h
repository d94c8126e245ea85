#pragma once

#include <string>
#include <system_error>
#include <utility>

namespace libdoctor {

struct Failure {
    int error;  ///< An errno value.
};

/// A value, or the errno that says why there is none. The loaders act differently on different errors.
template <class T>
class Result {
public:
    Result() = default;
    Result(T value) : value_(std::move(value)) {}
    Result(Failure failure) : error_(failure.error) {}

    explicit operator bool() const { return error_ == 0; }
    int error() const { return error_; }
    Failure failure() const { return {error_}; }

    // After a failure these throw std::system_error, so that nothing unread can pass for an empty file.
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
        if (error_ != 0) throw std::system_error(error_, std::generic_category(), "a file could not be read");
    }

    T value_{};
    int error_ = 0;
};

inline std::string error_text(int error) { return std::generic_category().message(error); }

}  // namespace libdoctor
