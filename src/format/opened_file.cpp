#include "format/opened_file.h"

#include <algorithm>

#include "format/elf/elf_file.h"
#include "format/macho/macho_file.h"
#include "format/pe/pe_file.h"

namespace libdoctor {
namespace {

using Binaries = std::vector<std::unique_ptr<const Binary>>;

struct FormatReader {
    BinaryFormat format;
    bool (*has_magic)(std::string_view bytes);
    void (*read)(std::string_view bytes, Binaries& into);  ///< Throws Malformed.
};

constexpr auto format_readers = std::to_array<FormatReader>({
    {BinaryFormat::elf, has_elf_magic,
     [](std::string_view bytes, Binaries& into) { into.push_back(std::make_unique<const ElfFile>(bytes)); }},
    {BinaryFormat::mach_o, has_macho_magic,
     [](std::string_view bytes, Binaries& into) {
         for (MachoLayout& slice : read_macho_slices(bytes))
             into.push_back(std::make_unique<const MachoFile>(std::move(slice)));
     }},
    {BinaryFormat::pe, has_pe_magic,
     [](std::string_view bytes, Binaries& into) { into.push_back(std::make_unique<const PeFile>(bytes)); }},
});

}  // namespace

std::optional<BinaryFormat> format_of(std::string_view bytes) {
    for (const FormatReader& reader : format_readers)
        if (reader.has_magic(bytes)) return reader.format;
    return std::nullopt;
}

void OpenedFile::parse() {
    format = format_of(bytes());
    try {
        if (format) std::ranges::find(format_readers, *format, &FormatReader::format)->read(bytes(), binaries);
    } catch (const Truncated& error) {
        damage = error.what();
        truncated = true;
    } catch (const Malformed& error) {
        damage = error.what();
    }
}

// A plain process takes the refined slice if there is one. An arm64e process takes nothing else, apart from the
// system's own libraries, which have no file.
const Binary* OpenedFile::binary_for(const Architecture& process) const {
    const Binary* best = nullptr;
    for (const auto& binary : binaries) {
        const Architecture& own = binary->architecture();
        const bool is_too_plain =
            process.cpu == Cpu::aarch64 && process.is_refined && !own.is_refined && !bytes().empty();
        if (own.suits(process) && !is_too_plain && (best == nullptr || own.is_refined)) best = binary.get();
    }
    return best;
}

std::vector<Architecture> OpenedFile::architectures() const {
    if (const auto architecture = elf_architecture(bytes())) return {*architecture};
    std::vector<Architecture> all;
    for (const auto& binary : binaries) all.push_back(binary->architecture());
    return all;
}

}  // namespace libdoctor
