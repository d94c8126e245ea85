#pragma once

#include <string_view>

namespace libdoctor {

/// All that differs between glibc's loaders. Each is what the newer ones do.
struct GlibcFeatures {
    bool leaves_sort_counters_dirty = false;
    bool names_processors = false;          ///< The legacy folders haswell, avx512_1 and a second x86_64.
    bool knows_absolute_symbols = false;    ///< Even one of value 0 is a definition, and ABI version 3 is accepted.
    bool masks_processor_features = false;  ///< By glibc.cpu.hwcaps.
    bool refuses_pie = false;
    bool lets_symbols_move = false;  ///< A versioned lookup goes on past the library that was recorded for it.
    bool opens_filters = false;
    bool has_tls_tunables = false;  ///< They also limit the room that TLS descriptors take.
    bool has_hwcaps_folders = false;
    bool knows_x86_levels = false;
    bool has_dlopen_in_libc = false;
    bool takes_any_alignment = false;
    bool sorts_depth_first = false;
    bool guards_protected_data = false;
    bool knows_relr = false;
    bool ignores_abi_note = false;
    bool drops_legacy_folders = false;
    bool passes_non_directories = false;
    bool overlooks_masked_xsave = false;
    bool drops_legacy_cache_entries = false;
    bool takes_unversioned_library = false;  ///< In the place of one that had versions.
    bool has_rseq_in_tls = false;
    bool refuses_late_executable_stack = false;
    bool forces_executable_stack = false;  ///< With glibc.rtld.execstack=2.
};

/// `release` is 36 for glibc 2.36. Distributions backport, so the loader's bytes are asked too.
GlibcFeatures glibc_features(unsigned release, std::string_view loader);

}  // namespace libdoctor
