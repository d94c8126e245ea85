#include "knowledge/dropped_libraries.h"

#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

// A line has a release of Debian and a soname. It covers the much-used libraries of Debian 11 and 12.
constexpr std::string_view dropped_by_debian =
#include "dropped_libraries.inc"
    ;

struct DroppedRow {
    std::string_view id;
    DroppedLibrary dropped;
    std::string_view sonames;
};

// Up to Ubuntu 24.04 and RHEL 9.
constexpr auto dropped_by_others = std::to_array<DroppedRow>({
    // Ubuntu 22.04 release notes, "OpenSSL 3.0".
    {"ubuntu", {"Ubuntu", "22.04"}, "libssl.so.1.1 libcrypto.so.1.1"},
    // packages.ubuntu.com: libssl1.0.0, libffi6 and libreadline7 end with 18.04, and libtinfo5 with 22.04.
    {"ubuntu", {"Ubuntu", "20.04"}, "libssl.so.1.0.0 libcrypto.so.1.0.0 libffi.so.6 libreadline.so.7"},
    {"ubuntu", {"Ubuntu", "24.04"}, "libtinfo.so.5 libncurses.so.5 libncursesw.so.5"},
    // "Considerations in adopting RHEL 9", removed packages: compat-openssl10.
    {"rhel", {"RHEL", "9"}, "libssl.so.10 libcrypto.so.10"},
});

}  // namespace

std::optional<DroppedLibrary> dropped_library(std::string_view id, std::string_view release, std::string_view soname) {
    for (const DroppedRow& row : dropped_by_others)
        if (row.id == id && matches_any(soname, row.sonames) && !version_less(release, row.dropped.release))
            return row.dropped;
    for (const std::string_view line : split_words(id == "debian" ? dropped_by_debian : "", "\n"))
        if (const std::string_view first = line.substr(0, line.find(' '));
            line.substr(first.size() + 1) == soname && !version_less(release, first))
            return DroppedLibrary{"Debian", first};
    return std::nullopt;
}

}  // namespace libdoctor
