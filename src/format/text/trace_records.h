#pragma once

#include <array>

// What the shim and the reader of its log agree on.
//
// A record is its length in four bytes, then NUL-ended fields: the kind, the image, the process, the thread, the
// working directory, and what the kind adds. An image is one exec; its forks share the number.

namespace libdoctor {

constexpr const char* trace_variable = "LIBDOCTOR_TRACE";
constexpr unsigned long largest_trace = 256UL << 20U;

/// How the variables start that a record holds: those of the loader, of CUDA, and those that mark an MPI launcher.
inline constexpr std::array traced_variables{"LD_",
                                             "GLIBC_TUNABLES=",
                                             "ASAN_OPTIONS=",
                                             "PATH=",
                                             trace_variable,
                                             "CUDA_VISIBLE_DEVICES=",
                                             "CUDA_DEVICE_ORDER=",
                                             "CUDA_FORCE_PTX_JIT=",
                                             "CUDA_DISABLE_PTX_JIT=",
                                             "OMPI_COMM_WORLD_SIZE=",
                                             "HYDI_CONTROL_FD=",
                                             "HYDRA_CONTROL_FD=",
                                             "MPI_LOCALNRANKS="};

/// A socket beside the log. It takes a `keep` record, and hangs up when the files have been copied.
constexpr const char* keeper_name = "keeper";
/// Where an AppImage is mounted while it runs.
constexpr const char* mount_marker = "/.mount_";

enum class RecordKind : char {
    start = 'S',   ///< The program, then its variables.
    exec = 'X',    ///< The name, whether PATH is searched, whether such a file exists, then the variables.
    chroot = 'C',  ///< The new root, from which the log cannot be reached.
    open = 'O',    ///< The name, the flags, whether such a file exists, the caller, then what is loaded.
    answer = 'A',  ///< A result that the program itself asked dlerror for.
    result = 'R',  ///< What dlerror said, if anything, then what is loaded.
    touch = 'T',   ///< A script, a package's manifest or a library's name, whether it exists, and whether it was read.
    crash = 'F',   ///< The signal, the address, whether a dlopen was under way, then the process's mappings.
    exit = 'E',    ///< The status.
    keep = 'K',    ///< A program, the name that it opens, if any, and the caller, then the variables.
};

}  // namespace libdoctor
