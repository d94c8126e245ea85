#include "system/linux/temporary_directory.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <random>
#include <system_error>

#include <fmt/format.h>

#include "support/paths.h"
#include "system/posix/descriptor.h"

namespace libdoctor {
namespace {

void require_made(bool succeeded, const std::string& path) {
    if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot make " + path);
}

}  // namespace

TemporaryDirectory::TemporaryDirectory(const std::string& parent) : path_(join_path(parent, "libdoctor-XXXXXX")) {
    require_made(::mkdtemp(path_.data()) != nullptr, "a directory in " + parent);
    ::chmod(path_.c_str(), 0711);
}

TemporaryDirectory::~TemporaryDirectory() {
    for (const std::string& entry : entries_) ::unlink(entry.c_str());
    ::rmdir(path_.c_str());
}

std::string TemporaryDirectory::add_shared_file() {
    std::random_device random;
    const std::string& path =
        entries_.emplace_back(fmt::format("{}/{:x}{:x}{:x}", path_, random(), random(), random()));
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    require_made(file && ::fchmod(file.number(), 0622) == 0, path);
    return path;
}

std::string TemporaryDirectory::add_link(const std::string& name, const std::string& target) {
    const std::string& path = entries_.emplace_back(join_path(path_, name));
    require_made(::symlink(target.c_str(), path.c_str()) == 0, path);
    return path;
}

}  // namespace libdoctor
