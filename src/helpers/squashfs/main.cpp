// The helper program that holds all use of squashfuse. Any damage ends it.
#include <fcntl.h>
#include <sys/stat.h>

#include <climits>
#include <stdexcept>

extern "C" {
#include <squashfuse/squashfuse.h>
}

#include "format/packages/squashfs_protocol.h"
#include "helpers/serve/serve.h"

namespace libdoctor {
namespace {

void require(sqfs_err error) {
    if (error != SQFS_OK) throw std::runtime_error("damaged");
}

class SquashfsReader {
public:
    std::string answer(std::string_view request) {
        switch (static_cast<SquashfsRequest>(request.at(0))) {
            case SquashfsRequest::open: return open(std::string(request.substr(1)));
            case SquashfsRequest::next_entry: return next_entry();
            case SquashfsRequest::read: return read();
        }
        return {};
    }

private:
    std::string open(const std::string& place) {
        const int file = ::open(place.substr(place.find(' ') + 1).c_str(), O_RDONLY | O_CLOEXEC);
        const sqfs_err error = ::sqfs_init(&system_, file, std::stoull(place));
        if (error == SQFS_BADVERSION) return "its squashfs is of another version";
        if (error == SQFS_BADCOMP) return "its squashfs has an unknown compression";
        require(error);
        require(::sqfs_traverse_open(&walk_, &system_, ::sqfs_inode_root(&system_)));
        return {};
    }

    std::string next_entry() {
        sqfs_err error = SQFS_OK;
        while (::sqfs_traverse_next(&walk_, &error)) {
            if (walk_.dir_end) continue;
            require(::sqfs_inode_get(&system_, &inode_, walk_.entry.inode));
            position_ = 0;
            size_ = S_ISREG(inode_.base.mode) ? inode_.xtra.reg.file_size : 0;
            return std::to_string(inode_.base.mode) + '\0' + std::to_string(size_) + '\0' + walk_.path + '\0' + link() +
                   '\0';
        }
        require(error);
        return {};
    }

    std::string link() {
        if (!S_ISLNK(inode_.base.mode)) return {};
        std::string text(PATH_MAX, '\0');
        size_t room = text.size();
        require(::sqfs_readlink(&system_, &inode_, text.data(), &room));
        return text.substr(0, text.find('\0'));
    }

    std::string read() {
        constexpr uint64_t piece_size = 1U << 20U;
        std::string piece(std::min(piece_size, size_ - position_), '\0');
        auto size = static_cast<sqfs_off_t>(piece.size());
        if (size > 0)
            require(::sqfs_read_range(&system_, &inode_, static_cast<sqfs_off_t>(position_), &size, piece.data()));
        piece.resize(static_cast<size_t>(size));
        position_ += piece.size();
        return piece;
    }

    sqfs system_{};
    sqfs_traverse walk_{};
    sqfs_inode inode_{};
    uint64_t position_ = 0;
    uint64_t size_ = 0;
};

}  // namespace
}  // namespace libdoctor

int main() {
    libdoctor::SquashfsReader reader;
    libdoctor::serve([&](std::string_view request) { return reader.answer(request); });
}
