#include <array>

#include "format/text/messages/tables.h"

namespace libdoctor {
namespace {

// The words are those of bionic's linker, the class loader and the package installer.
constexpr auto messages_of_android = std::to_array<KnownMessage>({
    {.host = "Android",
     .words = "is not accessible for the namespace",
     .code = Code::library_not_found,
     .cause = Cause::private_library,
     .meaning = "The app uses {}, which Android hides from apps",
     .fix_kind = FixKind::rebuild,
     .fix = "Use only the NDK's libraries, or package your own copy",
     .name = &LoggedFailure::library,
     .before_name = "library '"},
    {.host = "Android",
     .words = "dlopen failed: library '{}' not found|]]] couldn't find '{}'|': library '{}' not found",
     .code = Code::library_not_found,
     .cause = Cause::absent,
     .meaning = "The app has no {} for the device's ABI",
     .fix_kind = FixKind::rebuild,
     .fix = "Package it for every ABI. For libc++_shared.so, build with -DANDROID_STL=c++_shared",
     .name = &LoggedFailure::library},
    {.host = "Android",
     .words = "cannot locate symbol '{}'",
     .code = Code::undefined_symbol,
     .cause = Cause::unknown,
     .meaning = "The device has no {}. Usually it came with a later API level, or with a newer libc++_shared.so",
     .fix_kind = FixKind::rebuild,
     .fix = "Rebuild the library with ANDROID_PLATFORM set to the app's minSdk",
     .name = &LoggedFailure::package},
    {.host = "Android",
     .words = "cannot be smaller than system page size",
     .code = Code::not_loadable,
     .cause = Cause::page_size,
     .meaning = "A library is linked for 4 kB pages, and the device has 16 kB pages",
     .fix_kind = FixKind::rebuild,
     .fix = "Relink it with -Wl,-z,max-page-size=16384, or build it with NDK r28 or later"},
    {.host = "Android",
     .words = "has text relocations",
     .code = Code::not_loadable,
     .cause = Cause::text_relocations,
     .meaning = "A library has text relocations, which Android refuses",
     .fix_kind = FixKind::rebuild,
     .fix = "Recompile all of its code with -fPIC"},
    {.host = "Android",
     .words = "has load segments that are both writable and executable",
     .code = Code::not_loadable,
     .cause = Cause::platform,
     .meaning = "A library has a segment that is both writable and executable",
     .fix_kind = FixKind::rebuild,
     .fix = "Relink it with the NDK's default options"},
    {.host = "Android",
     .words = "is 32-bit instead of 64-bit|is 64-bit instead of 32-bit",
     .code = Code::bad_file,
     .cause = Cause::wrong_architecture,
     .meaning = "A library is in the folder of another ABI",
     .fix_kind = FixKind::rebuild,
     .fix = "Put each build into the jniLibs folder of its own ABI"},
    {.host = "Android",
     .words = "INSTALL_FAILED_NO_MATCHING_ABIS|Failed to extract native libraries",
     .code = Code::not_loadable,
     .cause = Cause::packaging,
     .meaning = "The app has no libraries for the device's ABI, or they are not stored and aligned in the APK",
     .fix_kind = FixKind::rebuild,
     .fix = "Add the ABI to ndk.abiFilters, and do not repack the APK after zipalign"},
});

}  // namespace

std::span<const KnownMessage> android_messages() { return messages_of_android; }

}  // namespace libdoctor
