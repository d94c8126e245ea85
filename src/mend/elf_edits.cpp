#include <set>
#include <sstream>

#include <LIEF/ELF.hpp>
#include <LIEF/logging.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mend/edits.h"
#include "support/text.h"

namespace libdoctor {
namespace {

namespace elf = LIEF::ELF;

void rename_need(elf::Binary& binary, const std::string& old_name, const std::string& new_name) {
    if (elf::DynamicEntryLibrary* library = binary.get_library(old_name)) library->name(new_name);
    // The loader aborts if a version is needed from a name that nobody asked for.
    for (elf::SymbolVersionRequirement& requirement : binary.symbols_version_requirement())
        if (requirement.name() == old_name) requirement.name(new_name);
}

/// An RPATH stays one, as the file's libraries may count on inheriting it.
void set_search_path(elf::Binary& binary, const std::string& path) {
    if (elf::DynamicEntry* runpath = binary.get(elf::DynamicEntry::TAG::RUNPATH))
        runpath->cast<elf::DynamicEntryRunPath>()->runpath(path);
    else if (elf::DynamicEntry* rpath = binary.get(elf::DynamicEntry::TAG::RPATH))
        rpath->cast<elf::DynamicEntryRpath>()->rpath(path);
    else
        binary.add(elf::DynamicEntryRunPath(path));
}

/// LIEF puts a new library first, where it would win over the old ones. So all the names move up by one.
void append_need(elf::Binary& binary, const std::string& name) {
    binary.add_library(name);
    std::vector<elf::DynamicEntryLibrary*> entries;
    std::vector<std::string> names;
    for (elf::DynamicEntry& entry : binary.dynamic_entries()) {
        if (entry.tag() != elf::DynamicEntry::TAG::NEEDED) continue;
        entries.push_back(entry.cast<elf::DynamicEntryLibrary>());
        if (entries.back()->name() != name) names.push_back(entries.back()->name());
    }
    names.push_back(name);
    for (size_t i = 0; i < entries.size(); ++i) entries[i]->name(names.at(i));
}

void clear_executable_stack(elf::Binary& binary) {
    elf::Segment* stack = binary.get(elf::Segment::TYPE::GNU_STACK);
    if (stack == nullptr) throw RewriteError("it has no GNU_STACK header that could be changed");
    stack->remove(elf::Segment::FLAGS::X);
}

auto interface_of(const ElfFile& file) {
    std::multiset<std::tuple<std::string_view, std::string_view, uint64_t, bool>> symbols;
    for (const Definition& each : file.exports())
        symbols.emplace(each.name, each.version, each.size, each.is_default_version);
    for (const Reference& each : file.references())
        symbols.emplace(each.name.text(), file.version_of(each), static_cast<uint64_t>(each.use), each.weak);
    return std::pair(file.soname(), symbols);
}

void require_faithful(const ElfFile& original, const Edits& edits, std::string_view bytes) {
    try {
        const ElfFile copy(bytes);
        std::vector<std::string_view> needed = original.needed_names();
        for (std::string_view& name : needed)
            if (const auto renamed = edits.renamed_needs.find(std::string(name)); renamed != edits.renamed_needs.end())
                name = renamed->second;
        needed.insert(needed.end(), edits.added_needs.begin(), edits.added_needs.end());
        if (interface_of(copy) == interface_of(original) && copy.needed_names() == needed) return;
    } catch (const Malformed& error) {
        throw RewriteError(std::string("the rewritten copy came out damaged: ") + error.what());
    }
    throw RewriteError("the rewritten copy came out with other symbols than the original");
}

}  // namespace

std::string rewrite_elf(const ElfFile& original, const Edits& edits) {
    if (original.layout().sections().empty()) throw RewriteError("it has no section headers, which rewriting needs");
    LIEF::logging::disable();
    const std::string_view bytes = original.layout().file().text();
    const std::unique_ptr<elf::Binary> binary = elf::Parser::parse(std::vector<uint8_t>(bytes.begin(), bytes.end()));
    if (!binary) throw RewriteError("its layout is not one that can be rewritten");

    for (const auto& [old_name, new_name] : edits.renamed_needs) rename_need(*binary, old_name, new_name);
    for (const std::string& name : edits.added_needs) append_need(*binary, name);
    if (edits.search_path) set_search_path(*binary, fmt::to_string(fmt::join(*edits.search_path, ":")));
    if (edits.clear_executable_stack) clear_executable_stack(*binary);

    std::ostringstream output;
    binary->write(output);
    std::string result = std::move(output).str();
    require_faithful(original, edits, result);
    return result;
}

bool uses_trampolines(const ElfFile& file) {
    for (const Reference& reference : file.references())
        if (matches_any(reference.name.text(), "__enable_execute_stack __trampoline_setup __clear_cache")) return true;
    // On x86-64 the code stores the trampoline's last instructions as a constant: jmp *%r11; nop.
    return std::ranges::any_of(file.layout().segments(), [&](const Segment& segment) {
        return segment.type == SegmentType::load && segment.executable && segment.file_size > 0 &&
               file.architecture().cpu == Cpu::x86_64 &&
               find_bytes(file.layout().file().slice(segment.offset, segment.file_size, "code").text(),
                          "\x49\xff\xe3\x90") != std::string_view::npos;
    });
}

}  // namespace libdoctor
