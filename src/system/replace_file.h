#pragma once

#include <string>
#include <string_view>

#include "system/interrupts.h"

// Writing that cannot lose a file. Everything here throws std::system_error.
namespace libdoctor {

/// New contents for a path, written in full beside it and then renamed over it. A full disk or a kill leaves the old
/// file whole, and its other hard links keep the old contents.
class Replacement {
public:
    /// The new file gets the mode of `model`, if that is given. With `take_identity` it also gets its owner, set-id
    /// bits and extended attributes.
    Replacement(std::string path, std::string_view contents, const std::string& model = {}, bool take_identity = false);
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;
    ~Replacement();

    void commit();

private:
    DeferredInterrupts interrupts_;
    std::string path_;
    std::string temporary_;
};

/// A Replacement that keeps the mode, except that a device, a pipe or a link is written to, and stays what it is.
void write_file(const std::string& path, std::string_view contents);

/// Keeps the file under `wanted`, or under that with a number if the name is taken. Returns the name.
std::string keep_backup(const std::string& path, const std::string& wanted);

}  // namespace libdoctor
