#include "system/host.h"

#include <sys/types.h>

namespace libdoctor {

// The declarations are those of <mach-o/dyld.h>, <sys/xattr.h> and <sys/sysctl.h>. A cross compiler may lack them.
extern "C" {
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
bool _dyld_shared_cache_contains_path(const char* path);
ssize_t getxattr(const char* path, const char* name, void* value, size_t size, uint32_t position, int options);
int sysctlbyname(const char* name, void* value, size_t* size, void* new_value, size_t new_size);
}

std::optional<bool> is_in_shared_cache(const std::string& path) {
    return _dyld_shared_cache_contains_path(path.c_str());
}

bool is_quarantined(const std::string& path) {
    return getxattr(path.c_str(), "com.apple.quarantine", nullptr, 0, 0, 0) > 0;
}

bool is_translated() {
    int value = 0;
    size_t size = sizeof value;
    return sysctlbyname("sysctl.proc_translated", &value, &size, nullptr, 0) == 0 && value == 1;
}

}  // namespace libdoctor
