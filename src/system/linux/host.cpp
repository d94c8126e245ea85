#include "system/host.h"

#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

void add_linux_details(Machine& machine) {
    constexpr unsigned long at_rseq_feature_size = 27;
    constexpr unsigned long at_rseq_align = 28;
    constexpr unsigned long arm_atomics = 1UL << 8U;
    machine.rseq_size = ::getauxval(at_rseq_feature_size);
    machine.rseq_alignment = ::getauxval(at_rseq_align);
    if (machine.processor == "aarch64" && (::getauxval(AT_HWCAP) & arm_atomics) != 0)
        machine.features.insert("atomics");
}

MountFlags mount_flags_of(const std::string& path) {
    struct statvfs mount{};
    // A file that `run` has kept is gone, and its folder may be too.
    if (::statvfs(path.c_str(), &mount) != 0)
        return is_absolute(path) && path != "/" ? mount_flags_of(directory_of(path)) : MountFlags();
    return {.no_exec = (mount.f_flag & ST_NOEXEC) != 0, .no_setuid = (mount.f_flag & ST_NOSUID) != 0};
}

bool has_file_capabilities(const std::string& path) {
    return ::getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
}

bool copy_attributes(const std::string& model, int file) {
    constexpr size_t largest = 65536;
    std::string names(largest, '\0');
    std::string value(largest, '\0');
    names.resize(static_cast<size_t>(std::max<ssize_t>(::listxattr(model.c_str(), names.data(), largest), 0)));
    for (const std::string_view listed : split_words(names, std::string_view("\0", 1))) {
        const std::string name(listed);
        const ssize_t size = ::getxattr(model.c_str(), name.c_str(), value.data(), largest);
        const bool copied =
            size >= 0 && ::fsetxattr(file, name.c_str(), value.data(), static_cast<size_t>(size), 0) == 0;
        if (!copied && name == "security.capability") return false;
    }
    return true;
}

unsigned thread_count(unsigned jobs) {
    if (jobs != 0) return jobs;
    cpu_set_t allowed{};
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                                                 : std::thread::hardware_concurrency();
}

void move_to_other_processor(std::jthread& thread) {
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    cpu_set_t others = allowed;
    CPU_CLR(static_cast<size_t>(::sched_getcpu()), &others);
    if (::pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0)
        ::pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

}  // namespace libdoctor
