#include "knowledge/python_modules.h"

#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

struct BuildDependency {
    std::string_view modules;
    std::string_view debian;
    std::string_view red_hat;
};

// From pyenv's wiki, "Suggested build environment". Up to Python 3.14.
constexpr auto build_dependencies = std::to_array<BuildDependency>({
    {"_ssl _hashlib", "libssl-dev", "openssl-devel"},
    {"_ctypes", "libffi-dev", "libffi-devel"},
    {"_sqlite3", "libsqlite3-dev", "sqlite-devel"},
    {"_bz2", "libbz2-dev", "bzip2-devel"},
    {"_lzma", "liblzma-dev", "xz-devel"},
    {"_zstd", "libzstd-dev", "libzstd-devel"},
    {"zlib", "zlib1g-dev", "zlib-devel"},
    {"readline", "libreadline-dev", "readline-devel"},
    {"_curses _curses_panel", "libncurses-dev", "ncurses-devel"},
    {"_tkinter", "tk-dev", "tk-devel"},
});

}  // namespace

std::string_view build_dependency_of(std::string_view module, bool is_debian) {
    for (const BuildDependency& row : build_dependencies)
        if (matches_any(module, row.modules)) return is_debian ? row.debian : row.red_hat;
    return {};
}

}  // namespace libdoctor
