#pragma once

#include <memory>

namespace libdoctor {

/// A value whose copies are free until one of them is changed.
template <class T>
class CopyOnWrite {
public:
    CopyOnWrite(T value = {}) : value_(std::make_shared<T>(std::move(value))) {}

    const T& operator*() const { return *value_; }
    const T* operator->() const { return value_.get(); }

    /// The result may be written to until this is next copied or edited.
    T& edit() {
        value_ = std::make_shared<T>(*value_);
        return *value_;
    }

private:
    std::shared_ptr<T> value_;
};

}  // namespace libdoctor
