#include "judge/android_targets.h"

#include <array>

#include "format/elf/elf_file.h"
#include "format/packages/android.h"
#include "knowledge/policies.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr auto android_abis = std::to_array<std::pair<std::string_view, Architecture>>({
    {"arm64-v8a", {Cpu::aarch64}},
    {"armeabi-v7a", {Cpu::arm, false}},
    {"x86_64", {Cpu::x86_64}},
    {"x86", {Cpu::i386, false}},
});

unsigned level_of_policy(const Settings& settings) {
    return settings.policy.starts_with("android") ? find_policy(settings.policy, {}).value_or(Policy()).android_level
                                                  : 0;
}

}  // namespace

bool is_for_android(const OpenedFile& file, const std::string& path, const FileTree& files, const Settings& settings) {
    if (!is_library_name(path)) return false;
    return !manifest_above(files, path).empty() ||
           (elf_of(file) != nullptr && (elf_of(file)->is_for_android() || level_of_policy(settings) != 0));
}

void prepare_for_android(Target& target, const OpenedFile& file, const Settings& settings) {
    Launch& launch = target.launch;
    launch.platform_id = PlatformId::android;
    launch.assumes_system = false;
    launch.architecture = elf_architecture(file.bytes()).value_or(Architecture());
    if (const std::string path = manifest_above(*launch.files, target.path); !path.empty()) {
        const MappedFile bytes = launch.files->map(path).or_empty();
        const AndroidManifest manifest = read_android_manifest(bytes.bytes());
        // An AAR has jni/, and the app that uses it decides the target level.
        const bool is_app = base_name(directory_of(directory_of(target.path))) == "lib";
        const bool is_feature =
            path.ends_with("/manifest/AndroidManifest.xml") && !path.ends_with("/base/manifest/AndroidManifest.xml");
        launch.app = {manifest.min_level, is_app ? std::max(manifest.target_level, manifest.min_level) : 0,
                      is_app && !manifest.is_split && !is_feature};
        append(launch.provided, manifest.vendor_libraries);
        target.is_in_app = true;
        for (const auto& [folder, architecture] : android_abis)
            if (folder == base_name(directory_of(target.path))) launch.architecture = architecture;
    }
    target.has_android_policy = level_of_policy(settings) != 0;
    if (target.has_android_policy) launch.app.min_level = level_of_policy(settings);
}

}  // namespace libdoctor
