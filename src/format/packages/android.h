#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/file_tree.h"

namespace libdoctor {

struct AndroidManifest {
    unsigned min_level = 1;
    unsigned target_level = 0;  ///< 0 if it names none.
    bool extracts_libraries = true;
    bool is_split = false;                      ///< Other APKs of the same app may have more libraries.
    std::vector<std::string> vendor_libraries;  ///< From <uses-native-library>.
};

/// Takes an APK's binary XML, an app bundle's protobuf, or an AAR's text. Throws Malformed.
AndroidManifest read_android_manifest(std::string_view bytes);

/// The manifest of the package whose lib/ABI or jni/ABI folder a library is in. Empty if there is none.
std::string manifest_above(const FileTree& files, const std::string& library);

struct ZipEntry {
    std::string name;
    bool is_stored = false;
    uint64_t data_offset = 0;
};

/// Where each file's data starts, which libarchive does not tell. Throws Malformed.
std::vector<ZipEntry> read_zip_layout(std::string_view bytes);

}  // namespace libdoctor
