#include "loader/macos_libraries.h"

#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr std::string_view usr_lib = "/usr/lib/";
constexpr std::string_view swift = "/usr/lib/swift/";
constexpr std::string_view frameworks = "/System/Library/Frameworks/";

// The public libraries, with the other names that the shared cache knows them by. The first row that fits counts.
constexpr auto macos_libraries = std::to_array<MacosLibraries>({
    {usr_lib,
     "libSystem.B.dylib libSystem.dylib libc.dylib libm.dylib libdl.dylib libpthread.dylib libinfo.dylib libdbm.dylib "
     "libpoll.dylib libproc.dylib librpcsvc.dylib libutil.dylib libgcc_s.1.dylib system/libsystem_*.dylib "
     "system/libdispatch.dylib "
     "system/libdyld.dylib system/libunwind.dylib system/libxpc.dylib"},
    {usr_lib,
     "libc++.1.dylib libc++.dylib libc++abi.dylib libstdc++.6.dylib libstdc++.6.0.9.dylib libobjc.A.dylib "
     "libobjc.dylib"},
    {usr_lib,
     "libz.1.dylib libz.dylib libz.1.1.3.dylib libz.1.2.*.dylib libbz2.1.0.dylib libbz2.1.0.?.dylib libbz2.dylib "
     "liblzma.5.dylib "
     "liblzma.dylib libarchive.2.dylib libarchive.dylib libxar.1.dylib libxar.dylib"},
    {usr_lib,
     "libiconv.2.dylib libiconv.dylib libcharset.1.dylib libcharset.dylib libicucore.A.dylib libicucore.dylib "
     "libxml2.2.dylib libxml2.dylib libxslt.1.dylib libxslt.dylib libexslt.0.dylib libexslt.dylib libexpat.1.dylib "
     "libexpat.dylib "
     "libsqlite3.dylib libsqlite3.0.dylib libffi.dylib libpcre.0.dylib libtidy.A.dylib"},
    {usr_lib,
     "libncurses.5.4.dylib libncurses.5.dylib libncurses.dylib libcurses.dylib libtermcap.dylib libform.5.4.dylib "
     "libform.dylib libmenu.5.4.dylib libmenu.dylib libpanel.5.4.dylib libpanel.dylib libedit.?.dylib "
     "libedit.3.0.dylib libedit.dylib "
     "libreadline.dylib"},
    {usr_lib,
     "libcurl.4.dylib libcurl.3.dylib libcurl.dylib libresolv.9.dylib libresolv.dylib libpcap.A.dylib libpcap.dylib "
     "libsasl2.2.dylib libsasl2.dylib libcups.2.dylib libcups.dylib libcupsimage.2.dylib libpam.2.dylib libpam.dylib "
     "libbsm.0.dylib "
     "libbsm.dylib libsandbox.1.dylib libsandbox.dylib libapr-1.0.dylib libaprutil-1.0.dylib libkrb5.dylib "
     "libgssapi_krb5.dylib "
     "libldap.dylib liblber.dylib libblas.dylib libcblas.dylib liblapack.dylib libclapack.dylib"},
    {usr_lib, "libssl.0.9.?.dylib libcrypto.0.9.?.dylib libssl.??.dylib libcrypto.??.dylib"},
    {usr_lib, "libssl.dylib libcrypto.dylib", "", "10.15", true},
    {usr_lib, "libcompression.dylib", "10.11"},
    {usr_lib, "libEndpointSecurity.dylib", "10.15"},
    {swift, "libswift_Concurrency.dylib", "12.0"},
    {swift, "libswift_StringProcessing.dylib libswiftRegexBuilder.dylib libswiftDistributed.dylib", "13.0"},
    {swift, "libswiftObservation.dylib", "14.0"},
    {swift, "libswiftSynchronization.dylib", "15.0"},
    {swift, "libswift*.dylib", "10.14"},

    {usr_lib, "libpython2*.dylib libpython.dylib", "", "12.3"},
    {frameworks, "Python.framework/*", "", "12.3"},
    // These come from Homebrew, MacPorts or a compiler, which cannot write to /usr/lib.
    {usr_lib,
     "libswift*.dylib libssl.1.* libssl.3.* libcrypto.1.* libcrypto.3.* libpython3* libomp.* libiomp5.* libgomp.* "
     "libgfortran.* libquadmath.* libintl.* libpq.* libmysqlclient* libpng* libjpeg.* libtiff.* libfreetype.* libX11.* "
     "libzstd.* "
     "libgmp.* libreadline.?.* libncursesw.* libncurses.6.* libffi.?.* libboost_* libopenblas* libhdf5* libglib-* "
     "libusb-*",
     "", "never"},
    {swift, "*", "", "never"},

    {frameworks,
     "Accelerate.* AppKit.* ApplicationServices.* AudioToolbox.* AudioUnit.* AVFoundation.* Carbon.* CFNetwork.* "
     "Cocoa.* "
     "CoreAudio.* CoreData.* CoreFoundation.* CoreGraphics.* CoreImage.* CoreMedia.* CoreMIDI.* CoreServices.* "
     "CoreText.* CoreVideo.* "
     "DiskArbitration.* Foundation.* GLUT.* GSS.* ImageIO.* IOKit.* IOSurface.* Kerberos.* LDAP.* OpenAL.* OpenCL.* "
     "OpenGL.* "
     "QuartzCore.* Security.* SystemConfiguration.* VideoToolbox.* WebKit.*"},
    {frameworks, "Metal.* MetalKit.*", "10.11"},
    {frameworks, "CoreML.* MetalPerformanceShaders.* Vision.*", "10.13"},
    {frameworks, "Network.* UserNotifications.*", "10.14"},
    {frameworks, "Combine.* CryptoKit.* SwiftUI.*", "10.15"},
    {frameworks, "MetalPerformanceShadersGraph.* UniformTypeIdentifiers.* Virtualization.*", "11.0"},
    {frameworks, "ScreenCaptureKit.*", "12.3"},
    {frameworks, "MetalFX.*", "13.0"},
    {frameworks, "UIKit.*", "", "never"},
});

}  // namespace

const MacosLibraries* macos_libraries_at(std::string_view path) {
    for (const MacosLibraries& row : macos_libraries)
        if (path.starts_with(row.folder) && matches_any(path.substr(row.folder.size()), row.names)) return &row;
    return nullptr;
}

}  // namespace libdoctor
