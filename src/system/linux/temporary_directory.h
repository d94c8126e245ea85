#pragma once

#include <string>
#include <vector>

namespace libdoctor {

/// A directory that only its owner can list, and which is removed with what was put there. Throws std::system_error.
class TemporaryDirectory {
public:
    explicit TemporaryDirectory(const std::string& parent);
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const std::string& path() const { return path_; }

    // These return the new path.
    /// Anyone who is told its name, which cannot be guessed, may write to it.
    std::string add_shared_file();
    std::string add_link(const std::string& name, const std::string& target);

private:
    std::string path_;
    std::vector<std::string> entries_;
};

}  // namespace libdoctor
