#include "loader/dyld/system_libraries.h"

#include <fmt/format.h>

#include "libdoctor/error.h"
#include "loader/macos_libraries.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/host.h"

namespace libdoctor {

FilePointer SystemLibraries::find(const std::string& sdk, const std::string& path, const Architecture& architecture,
                                  bool is_asked_for) {
    const std::scoped_lock lock(mutex_);
    const auto known = known_.find({sdk, architecture.cpu, path});
    const bool is_stubbed = known != known_.end() && !known->second->binaries[0]->is_opaque();
    if (is_stubbed) return known->second;

    const auto disk = open_disk();
    std::string stub_path = sdk + (path.ends_with(".dylib") ? path.substr(0, path.size() - 6) : path) + ".tbd";
    // Some stubs go only by the name that the linker is given: libSystem.tbd, or Foo.framework/Foo.tbd.
    if (!sdk.empty() && !disk->is_file(stub_path) && is_asked_for) {
        const std::string_view name = base_name(path);
        const std::string directory =
            has_part(path, "/Versions/") ? path.substr(0, path.rfind("/Versions/")) : directory_of(path);
        const std::string other = fmt::format("{}{}/{}.tbd", sdk, directory, name.substr(0, name.find('.')));
        if (has_part(disk->read_text(other), path)) stub_path = other;
    }
    if (!sdk.empty() && disk->is_file(stub_path)) {
        try {
            FilePointer own;
            for (TextStub& stub :
                 read_text_stubs(disk->read_text(stub_path), architecture.cpu == Cpu::aarch64 ? "arm64" : "x86_64"))
                if (FilePointer added = add(sdk, std::move(stub), architecture); !own) own = std::move(added);
            return known_[{sdk, architecture.cpu, path}] = own;
        } catch (const Malformed& error) {
            throw Error(fmt::format("cannot read the stub {}: {}", stub_path, error.what()));
        }
    }
    // An SDK leaves out private libraries.
    const MacosLibraries* listed = sdk.empty() ? macos_libraries_at(path) : nullptr;
    const bool is_likely = listed != nullptr ? listed->is_present()
                                             : is_asked_for && (sdk.empty() || has_part(path, "/PrivateFrameworks/"));
    const bool is_assumed = sdk.empty() ? is_in_shared_cache(path).value_or(is_likely) : is_likely;
    return is_assumed ? add(sdk, {.install_name = path, .is_assumed = true}, architecture) : nullptr;
}

FilePointer SystemLibraries::add(const std::string& sdk, TextStub stub, const Architecture& architecture) {
    FilePointer& entry = known_[{sdk, architecture.cpu, stub.install_name}];
    if (entry) return entry;
    const auto file = std::make_shared<OpenedFile>();
    file->status.id = {UINT64_MAX, known_.size()};
    file->format = BinaryFormat::mach_o;
    file->binaries.push_back(std::make_unique<const MachoFile>(std::move(stub), architecture));
    return entry = file;
}

}  // namespace libdoctor
