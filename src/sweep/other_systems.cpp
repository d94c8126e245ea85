#include "sweep/other_systems.h"

#include <fmt/format.h>

#include "diagnose/core/rule.h"
#include "format/elf/elf_file.h"

namespace libdoctor {
namespace {}  // namespace

const std::vector<InstalledLoader>& OtherSystems::installed(const FileTree& files) const {
    return installed_.get([&] { return installed_loaders(files, loader_.machine().processor); });
}

std::optional<OtherSystems::Foreign> OtherSystems::without_loader(const Target& target) const {
    const FileTree& files = *target.launch.files;
    const FilePointer file = loader_.store().open(files, target.path).or_empty();
    if (!file || elf_of(*file) == nullptr || target.launch.assumes_system) return std::nullopt;
    // An app's libraries are checked in its package, or with a policy. Among other software they are unused.
    if (target.has_android_policy || (target.is_in_app && !target.is_in_tree)) return std::nullopt;
    const Binary& elf = *elf_of(*file);
    // A program for the other libc was put there to be run. A library for it is mostly one prebuilt choice of many.
    const auto suits = [&](const InstalledLoader& loader) {
        return loader.architecture.suits(elf.architecture()) &&
               (elf.is_program() || elf.libc().value_or(loader.libc) == loader.libc || loader.libc == Libc::musl);
    };
    const bool is_in_app = target.is_in_app;
    if (!on_android.has(target.launch.platform()) && elf.foreign_system().empty() &&
        (installed(files).empty() || std::ranges::any_of(installed(files), suits)))
        return std::nullopt;
    const bool is_android = is_in_app || elf.is_for_android();
    return Foreign{is_android ? NotCheckedKind::android : NotCheckedKind::other_system,
                   fmt::format("It is for another system ({}), which has no loader here, so it was not checked.",
                               is_android ? "Android" : elf.architecture().name()),
                   is_in_app};
}

bool OtherSystems::is_native(const FileTree& files, const std::string& path) const {
    const FilePointer file = loader_.store().open(files, path).or_empty();
    if (!file || file->architectures().empty() || installed(files).empty()) return true;
    const InstalledLoader& main = installed(files)[0];
    const Binary* binary = file->binary_for(main.architecture);
    return binary != nullptr && binary->libc().value_or(main.libc) == main.libc && !binary->is_for_android() &&
           binary->foreign_system().empty();
}

std::optional<OtherSystems::Foreign> OtherSystems::among_linux_files(const TargetReport& report, const FileTree& files,
                                                                     const std::vector<Item>& items) const {
    if (report.verdict != Verdict::fails || report.architectures.empty()) return std::nullopt;
    const auto is_elf = [&](const Item& item) {
        const FilePointer file = loader_.store().peek(files, item.word).or_empty();
        return file && file->format == BinaryFormat::elf;
    };
    if (!is_mostly_elf_.get(
            [&] { return 2 * static_cast<size_t>(std::ranges::count_if(items, is_elf)) > items.size(); }))
        return std::nullopt;
    return Foreign{.remark = "It is for macOS, in software that was installed for Linux, so it was not checked."};
}

}  // namespace libdoctor
