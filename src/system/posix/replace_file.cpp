#include "system/replace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>

#include "support/paths.h"
#include "system/host.h"
#include "system/mapped_file.h"
#include "system/posix/descriptor.h"

namespace libdoctor {
namespace {

void require(bool succeeded, const std::string& path) {
    if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

void copy_mode(const std::string& model, int file, bool take_identity) {
    struct stat status{};
    require(::stat(model.c_str(), &status) == 0, model);
    // A set-id bit must not pass to another owner.
    const bool same_owner = take_identity && ::fchown(file, status.st_uid, status.st_gid) == 0;
    if (take_identity && !same_owner) std::ignore = ::fchown(file, static_cast<uid_t>(-1), status.st_gid);
    require(::fchmod(file, status.st_mode & (same_owner ? 07777U : 0777U)) == 0, model);
    require(!take_identity || copy_attributes(model, file), model);
}

}  // namespace

Replacement::Replacement(std::string path, std::string_view contents, const std::string& model, bool take_identity)
    : path_(std::move(path)), temporary_(join_path(directory_of(path_), ".libdoctor-" + std::to_string(::getpid()))) {
    int opened = -1;
    while ((opened = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, model.empty() ? 0666 : 0600)) <
           0) {
        require(errno == EEXIST, path_);
        temporary_ += '~';
    }
    const Descriptor file(opened);
    try {
        errno = write_all(file.number(), contents);
        require(errno == 0, path_);
        if (!model.empty()) copy_mode(model, file.number(), take_identity);
        require(::fsync(file.number()) == 0, path_);
    } catch (const std::system_error&) {
        ::unlink(temporary_.c_str());
        throw;
    }
}

Replacement::~Replacement() {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void Replacement::commit() {
    stop_if_interrupted();
    require(::rename(temporary_.c_str(), path_.c_str()) == 0, path_);
    temporary_.clear();
}

void write_file(const std::string& path, std::string_view contents) {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) return Replacement(path, contents).commit();
    if (S_ISREG(status.st_mode)) return Replacement(path, contents, path).commit();
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666));
    if (file) errno = write_all(file.number(), contents);
    require(file && errno == 0, path);
}

std::string keep_backup(const std::string& path, const std::string& wanted) {
    for (unsigned number = 1;; ++number) {
        std::string backup = number == 1 ? wanted : wanted + "." + std::to_string(number);
        if (::link(path.c_str(), backup.c_str()) == 0) return backup;
        if (errno == EEXIST) continue;
        // Some file systems have no hard links.
        const auto contents = MappedFile::open(path);
        require(static_cast<bool>(contents), backup);
        Replacement(backup, contents->bytes(), path, true).commit();
        return backup;
    }
}

}  // namespace libdoctor
