#pragma once

#include <string>
#include <vector>

namespace libdoctor {

/// A private directory, which is removed with what was put there. Throws std::system_error.
class TemporaryDirectory {
public:
    explicit TemporaryDirectory(const std::string& parent);
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    // These return the new path.
    std::string add_file(const std::string& name);
    std::string add_link(const std::string& name, const std::string& target);

private:
    std::string path_;
    std::vector<std::string> entries_;
};

}  // namespace libdoctor
