#include "loader/android/api_levels.h"

#include <array>
#include <unordered_map>

#include "support/text.h"

namespace libdoctor {
namespace {

using LevelRow = std::pair<unsigned, std::string_view>;

// From public.libraries.android.txt in AOSP's system/core, up to level 31.
constexpr auto public_libraries = std::to_array<LevelRow>({
    {9,
     "libc.so libm.so libdl.so liblog.so libz.so libstdc++.so libandroid.so libjnigraphics.so libEGL.so "
     "libGLESv1_CM.so libGLESv2.so libOpenSLES.so"},
    {14, "libOpenMAXAL.so"},
    {18, "libGLESv3.so"},
    {21, "libmediandk.so libRS.so libicuuc.so libicui18n.so libwebviewchromium_plat_support.so"},
    {24, "libcamera2ndk.so libvulkan.so"},
    {26, "libaaudio.so libnativewindow.so libsync.so"},
    {27, "libneuralnetworks.so"},
    {29, "libamidi.so libbinder_ndk.so"},
    {31, "libicu.so libnativehelper.so"},
});

// The symbols of bionic's libc.map.txt (The Android Open Source Project) that have an "introduced" level, up to 33.
// Later ones are known by their version tags.
constexpr auto libc_symbols = std::to_array<LevelRow>({
    {23,
     "__cxa_thread_atexit_impl __fbufsize __flbf __fpending __fpurge __freadable __fsetlocking __fwritable "
     "__gnu_basename __gnu_strerror_r __memchr_chk __memrchr_chk __poll_chk __ppoll_chk __pread64_chk __pread_chk "
     "__readlink_chk __readlinkat_chk __register_atfork __system_property_area_serial _flushlbf clearerr_unlocked "
     "clock_getcpuclockid error error_at_line error_message_count error_one_per_line error_print_progname "
     "feof_unlocked ferror_unlocked fmemopen forkpty get_avphys_pages get_nprocs get_nprocs_conf get_phys_pages "
     "gethostbyaddr_r gethostbyname2_r lcong48 login_tty malloc_info mempcpy mkfifoat mkostemp mkostemp64 mkostemps "
     "mkostemps64 mkstemps64 open_memstream open_wmemstream openpty posix_madvise process_vm_readv process_vm_writev "
     "pthread_rwlockattr_getkind_np pthread_rwlockattr_setkind_np seekdir sethostname sigqueue sigtimedwait "
     "sigwaitinfo stderr stdin stdout strcasecmp_l strerror_l strncasecmp_l telldir wcscasecmp_l wcsncasecmp_l "
     "wmempcpy"},
    {24,
     "__fread_chk __fwrite_chk __getcwd_chk __pwrite_chk __pwrite64_chk __write_chk adjtimex clock_adjtime fgetpos64 "
     "fileno_unlocked fopen64 freeifaddrs freopen64 fseeko64 fsetpos64 ftello64 funopen64 getgrgid_r getgrnam_r "
     "getifaddrs if_freenameindex if_nameindex in6addr_any in6addr_loopback lockf lockf64 preadv preadv64 "
     "pthread_barrierattr_destroy pthread_barrierattr_getpshared pthread_barrierattr_init "
     "pthread_barrierattr_setpshared pthread_barrier_destroy pthread_barrier_init pthread_barrier_wait "
     "pthread_spin_destroy pthread_spin_init pthread_spin_lock pthread_spin_trylock pthread_spin_unlock pwritev "
     "pwritev64 scandirat scandirat64 strchrnul tmpfile64"},
    {26,
     "__sendto_chk __system_property_read_callback __system_property_wait catclose catgets catopen ctermid endgrent "
     "endpwent futimes futimesat getdomainname getgrent getpwent getsubopt hasmntopt lutimes mallopt mblen msgctl "
     "msgget msgrcv msgsnd nl_langinfo nl_langinfo_l pthread_getname_np quotactl semctl semget semop semtimedop "
     "setdomainname setgrent setpwent shmat shmctl shmdt shmget sighold sigignore sigpause sigrelse sigset strtod_l "
     "strtof_l strtol_l strtoul_l sync_file_range towctrans towctrans_l wctrans wctrans_l"},
    {28,
     "__freading __free_hook __fseterr __fwriting __malloc_hook __memalign_hook __ppoll64_chk __realloc_hook "
     "aligned_alloc endhostent endnetent endprotoent epoll_pwait64 fexecve fflush_unlocked fgetc_unlocked "
     "fgets_unlocked fputc_unlocked fputs_unlocked fread_unlocked fwrite_unlocked getentropy getnetent getprotoent "
     "getrandom getlogin_r glob globfree hcreate hcreate_r hdestroy hdestroy_r hsearch hsearch_r iconv iconv_close "
     "iconv_open posix_spawn posix_spawnattr_destroy posix_spawnattr_getflags posix_spawnattr_getpgroup "
     "posix_spawnattr_getschedparam posix_spawnattr_getschedpolicy posix_spawnattr_getsigdefault "
     "posix_spawnattr_getsigmask posix_spawnattr_init posix_spawnattr_setflags posix_spawnattr_setpgroup "
     "posix_spawnattr_setschedparam posix_spawnattr_setschedpolicy posix_spawnattr_setsigdefault "
     "posix_spawnattr_setsigmask posix_spawn_file_actions_addclose posix_spawn_file_actions_adddup2 "
     "posix_spawn_file_actions_addopen posix_spawn_file_actions_destroy posix_spawn_file_actions_init posix_spawnp "
     "ppoll64 pselect64 pthread_attr_getinheritsched pthread_attr_setinheritsched pthread_mutex_timedlock_monotonic_np "
     "pthread_mutexattr_getprotocol pthread_mutexattr_setprotocol pthread_setschedprio pthread_sigmask64 "
     "sem_timedwait_monotonic_np sethostent setnetent setprotoent sigaction64 sigaddset64 sigdelset64 sigemptyset64 "
     "sigfillset64 sigismember64 signalfd64 sigpending64 sigprocmask64 sigsuspend64 sigtimedwait64 sigwait64 "
     "sigwaitinfo64 strptime_l swab syncfs wcsftime_l wcstod_l wcstof_l wcstol_l wcstoul_l"},
    {29,
     "___tls_get_addr __res_randomid __tls_get_addr android_fdsan_close_with_tag android_fdsan_create_owner_tag "
     "android_fdsan_exchange_owner_tag android_get_device_api_level getloadavg pthread_sigqueue reallocarray "
     "timespec_get"},
    {30,
     "__mempcpy_chk call_once cnd_broadcast cnd_destroy cnd_init cnd_signal cnd_timedwait cnd_wait memfd_create mlock2 "
     "mtx_destroy mtx_init mtx_lock mtx_timedlock mtx_trylock mtx_unlock pthread_cond_clockwait "
     "pthread_mutex_clocklock pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock renameat2 sem_clockwait statx "
     "thrd_create thrd_current thrd_detach thrd_equal thrd_exit thrd_join thrd_sleep thrd_yield tss_create tss_delete "
     "tss_get tss_set"},
    {31, "android_reset_stack_guards ffsl ffsll pidfd_getfd pidfd_open pidfd_send_signal process_madvise"},
    {33, "backtrace backtrace_symbols backtrace_symbols_fd preadv2 preadv64v2 pwritev2 pwritev64v2"},
});

constexpr auto libc_version_tags = std::to_array<LevelRow>({{24, "LIBC_N"},
                                                            {26, "LIBC_O"},
                                                            {28, "LIBC_P"},
                                                            {29, "LIBC_Q"},
                                                            {30, "LIBC_R"},
                                                            {31, "LIBC_S"},
                                                            {33, "LIBC_T"},
                                                            {34, "LIBC_U"},
                                                            {35, "LIBC_V"}});

}  // namespace

unsigned level_of_library(std::string_view name) {
    for (const auto& [level, names] : public_libraries)
        if (matches_any(name, names)) return level;
    return 0;
}

unsigned level_of_symbol(std::string_view name, std::string_view version) {
    static const std::unordered_map<std::string_view, unsigned> levels = [] {
        std::unordered_map<std::string_view, unsigned> all;
        for (const auto& [level, names] : libc_symbols)
            for (const std::string_view each : split_words(names)) all[each] = level;
        return all;
    }();
    if (const auto* tag = std::ranges::find(libc_version_tags, version, &LevelRow::second);
        tag != libc_version_tags.end())
        return tag->first;
    if (matches(version, "LIBC_3?")) return static_cast<unsigned>(leading_number(version.substr(5)));
    const auto found = levels.find(name);
    return found == levels.end() ? 0 : found->second;
}

bool is_private_to_android(std::string_view name) {
    return matches_any(name,
                       "libandroid_runtime.so libbinder.so libcrypto.so libcutils.so libexpat.so libgui.so libmedia.so "
                       "libskia.so libssl.so libstagefright.so libsqlite.so libui.so libutils.so");
}

}  // namespace libdoctor
