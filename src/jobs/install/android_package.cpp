#include "jobs/install/android_package.h"

#include <fmt/format.h>

#include "format/packages/android.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

/// Unless they are extracted, libraries are mapped straight from the APK.
void check_apk_layout(std::vector<Finding>& findings, const NewPackage& package, std::string_view bytes,
                      const AndroidManifest& manifest) {
    constexpr uint64_t small_page = 4096;
    constexpr uint64_t large_page = 16384;
    std::vector<std::string> compressed;
    std::vector<std::string> unaligned;
    bool fails_everywhere = false;
    for (const ZipEntry& entry : read_zip_layout(bytes)) {
        if (!matches(entry.name, "lib/*/*.so")) continue;
        const uint64_t page = matches_any(entry.name, "lib/arm64-v8a/* lib/x86_64/*") ? large_page : small_page;
        if (!entry.is_stored)
            compressed.push_back(entry.name);
        else if (entry.data_offset % page != 0)
            unaligned.push_back(entry.name);
        fails_everywhere = fails_everywhere || !entry.is_stored || entry.data_offset % small_page != 0;
    }
    if (compressed.empty() && unaligned.empty()) return;
    Finding& finding = findings.emplace_back(
        Finding{.code = Code::not_loadable,
                .cause = Cause::packaging,
                .severity = fails_everywhere || manifest.target_level >= 35 ? Severity::error : Severity::warning,
                .file = package.word,
                .explanation = {"With extractNativeLibs=\"false\", each library must be stored uncompressed, at a "
                                "multiple of the page size."}});
    if (compressed.empty()) {
        finding.message = fmt::format("{} has libraries that are not aligned to 16 kB: {}", base_name(package.word),
                                      listed(unaligned));
        finding.fixes = {{FixKind::command, "Align it, and then sign it again",
                          fmt::format("zipalign -P 16 -f 4 {} aligned.apk", shell_path(package.word))}};
    } else {
        finding.message = fmt::format("{} has compressed libraries, so it cannot be installed: {}",
                                      base_name(package.word), listed(compressed));
        finding.fixes = {
            {FixKind::rebuild,
             "Do not repack it with compression, or set packaging.jniLibs.useLegacyPackaging to true in build.gradle"}};
    }
}

/// A device installs one ABI's folder, and never mixes them.
void check_abi_folders(std::vector<Finding>& findings, const NewPackage& package,
                       const std::map<std::string, std::set<std::string>>& by_abi) {
    std::set<std::string> all;
    for (const auto& [abi, names] : by_abi) all.insert(names.begin(), names.end());
    for (const auto& [abi, names] : by_abi) {
        for (const std::string& name : all) {
            if (names.contains(name)) continue;
            findings.push_back(
                {.code = Code::library_not_found,
                 .cause = Cause::packaging,
                 .severity = Severity::warning,
                 .file = package.word + "!/" + abi,
                 .library = name,
                 .message = fmt::format("{} has {} for other ABIs, but not for {}", base_name(package.word), name, abi),
                 .explanation =
                     {"A device installs the libraries of one ABI only, so System.loadLibrary fails for it there."},
                 .fixes = {{FixKind::rebuild,
                            fmt::format("Add the library for {0}, or leave {0} out with ndk.abiFilters in build.gradle",
                                        abi)}},
                 .shared_cause = abi});
        }
    }
}

}  // namespace

std::optional<TargetReport> check_android_package(const NewPackage& package, std::string_view bytes) {
    const LayeredTree files(package.files, "/", "/");
    std::map<std::string, std::set<std::string>> by_abi;
    for (const std::string& path : package.loadable)
        if (!has_part(path.substr(package.home.size()), "!/") && !manifest_above(files, path).empty())
            by_abi[std::string(base_name(directory_of(path)))].emplace(base_name(path));
    if (by_abi.empty()) return std::nullopt;
    TargetReport report{.target = package.word, .path = package.word, .kind = TargetKind::archive};
    const MappedFile text = files.map(package.home + "/AndroidManifest.xml").or_empty();
    // App bundles and AARs are packed anew on the way to a device.
    if (const AndroidManifest manifest = read_android_manifest(text.bytes());
        !manifest.extracts_libraries && files.is_directory(package.home + "/lib"))
        check_apk_layout(report.findings, package, bytes, manifest);
    check_abi_folders(report.findings, package, by_abi);
    if (report.findings.empty()) return std::nullopt;
    if (report.findings[0].severity == Severity::error) report.verdict = Verdict::fails;
    return report;
}

}  // namespace libdoctor
