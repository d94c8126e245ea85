
#include <set>

#include <fmt/ranges.h>

#include "format/elf/constants.h"
#include "format/elf/elf_file.h"
#include "jobs/fix/elf_growth.h"
#include "jobs/fix/rewrite.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct DynamicEntry {
    uint64_t tag;
    uint64_t value;
};

/// Edits the dynamic section, in its own place for as long as there is room.
class DynamicEditor {
public:
    DynamicEditor(const ElfFile& original, ElfImage& image)
        : original_(original), image_(image), entry_size_(uint64_t{2} * image.word_size()) {
        if (std::ranges::count(image_.segments, elf::pt_dynamic, &ProgramHeader::type) != 1)
            throw RewriteError("it has more than one dynamic section");
        for (uint64_t at = place(); image_.get(at, image_.word_size()) != elf::dt_null; at += entry_size_)
            entries_.push_back(
                {image_.get(at, image_.word_size()), image_.get(at + image_.word_size(), image_.word_size())});
        count_before_ = entries_.size();
        growth_.strings_address = value_of_tag(elf::dt_strtab);
        const auto table = std::ranges::find_if(image_.sections, [&](const SectionHeader& section) {
            return section.type == elf::sht_strtab && section.is_loaded() && section.address == growth_.strings_address;
        });
        strings_size_ = table == image_.sections.end() ? value_of_tag(elf::dt_strsz) : table->size;
    }

    /// At the end, so that it wins over none of the others.
    void add_need(std::string_view name) { entries_.push_back({elf::dt_needed, intern(name)}); }

    void rename_need(std::string_view old_name, std::string_view new_name) {
        const uint64_t renamed = intern(new_name);
        const auto is_old = [&](uint64_t name) {
            return name < strings_size_ && original_.dynamic().strings().has_string(name, old_name);
        };
        for (DynamicEntry& entry : entries_)
            if (entry.tag == elf::dt_needed && is_old(entry.value)) entry.value = renamed;
        // The loader aborts if a version is needed from a name that nobody asked for.
        if (find(elf::dt_verneed) == nullptr) return;
        for (uint64_t need = image_.offset_of(value_of_tag(elf::dt_verneed)), step = 1; step != 0; need += step) {
            if (is_old(image_.get(need + elf::verneed_file_offset, 4)))
                image_.put(need + elf::verneed_file_offset, 4, renamed);
            step = image_.get(need + elf::verneed_next_offset, 4);
        }
    }

    /// An RPATH stays one, as the file's libraries may count on inheriting it.
    void set_search_path(std::string_view path) {
        DynamicEntry* entry = find(find(elf::dt_runpath) != nullptr ? elf::dt_runpath : elf::dt_rpath);
        if (entry == nullptr) entry = &entries_.emplace_back(elf::dt_runpath, 0);
        entry->value = intern(path);
    }

    void set_interpreter(const std::string& path) {
        const auto old = std::ranges::find(image_.segments, elf::pt_interp, &ProgramHeader::type);
        if (old == image_.segments.end()) throw RewriteError("it names no interpreter that could be changed");
        std::string place(image_.at(old->offset, old->file_size).size(), '\0');
        if (path.size() < place.size())
            image_.bytes.replace(old->offset, place.size(), place.replace(0, path.size(), path));
        else
            growth_.interpreter = path + '\0';
    }

    /// Returns whether the dynamic section had to move.
    bool finish() {
        constexpr uint64_t spare_entries = 8;

        const uint64_t room = std::max<uint64_t>(segment().file_size / entry_size_, count_before_ + 1) - 1;
        // lld leaves no spare entries. The count of relative relocations only speeds the loader up a little.
        const auto is_hint = [](const DynamicEntry& entry) {
            return entry.tag == elf::dt_relacount || entry.tag == elf::dt_relcount;
        };
        if (entries_.size() == room + 1) std::erase_if(entries_, is_hint);
        if (entries_.size() > room) growth_.dynamic_size = (entries_.size() + spare_entries) * entry_size_;
        const bool grows = growth_.dynamic_size > 0 || !growth_.added_strings.empty() || !growth_.interpreter.empty();
        if (original_.architecture().cpu == Cpu::mips && grows)
            throw RewriteError("the tables of a MIPS file cannot move");

        std::map<uint64_t, uint64_t> moved;
        if (grows) moved = grow_tables(image_, growth_);
        follow(moved);
        write(place(), entries_.size());
        for (const auto& [from, to] : moved)
            if (to == segment().address) write(image_.offset_of(from), count_before_);
        return growth_.dynamic_size > 0;
    }

private:
    const ProgramHeader& segment() const {
        return *std::ranges::find(image_.segments, elf::pt_dynamic, &ProgramHeader::type);
    }
    uint64_t place() const { return image_.offset_of(segment().address); }

    /// Where a tag is repeated the last one counts, as in the loaders.
    DynamicEntry* find(uint64_t tag) {
        const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(), tag, &DynamicEntry::tag);
        return found == entries_.rend() ? nullptr : &*found;
    }

    uint64_t value_of_tag(uint64_t tag) {
        const DynamicEntry* entry = find(tag);
        return entry == nullptr ? 0 : entry->value;
    }

    /// No old string is overwritten, as the linker lets a symbol's name share the end of another.
    uint64_t intern(std::string_view text) {
        const std::string ended = std::string(text) + '\0';
        if (const size_t found = find_bytes(image_.at(image_.offset_of(growth_.strings_address), strings_size_), ended);
            found != std::string_view::npos)
            return found;
        growth_.added_strings += ended;
        return strings_size_ + growth_.added_strings.size() - ended.size();
    }

    void follow(const std::map<uint64_t, uint64_t>& moved) {
        constexpr std::array<uint64_t, 7> table_tags{elf::dt_strtab, elf::dt_symtab, elf::dt_hash,   elf::dt_gnu_hash,
                                                     elf::dt_versym, elf::dt_verdef, elf::dt_verneed};
        for (DynamicEntry& entry : entries_) {
            if (entry.tag == elf::dt_strsz && !moved.empty())
                entry.value = strings_size_ + growth_.added_strings.size();
            if (contains(table_tags, entry.tag) && moved.contains(entry.value)) entry.value = moved.at(entry.value);
        }
    }

    void write(uint64_t offset, size_t count) {
        for (size_t i = 0; i <= count; ++i, offset += entry_size_) {
            const DynamicEntry entry = i < count ? entries_[i] : DynamicEntry{elf::dt_null, 0};
            image_.put(offset, image_.word_size(), entry.tag);
            image_.put(offset + image_.word_size(), image_.word_size(), entry.value);
        }
    }

    const ElfFile& original_;
    ElfImage& image_;
    uint64_t entry_size_;
    std::vector<DynamicEntry> entries_;
    size_t count_before_ = 0;
    uint64_t strings_size_ = 0;
    Growth growth_;
};

auto interface_of(const ElfFile& file) {
    std::multiset<std::tuple<std::string_view, std::string_view, uint64_t, bool>> symbols;
    for (const Definition& each : file.exports())
        symbols.emplace(each.name, each.version, each.size, each.is_default_version);
    for (const Reference& each : file.references())
        symbols.emplace(each.name.text(), file.version_of(each), static_cast<uint64_t>(each.use), each.weak);
    return std::tuple(file.soname(), file.build_id(), file.defined_versions(), symbols);
}

void require_faithful(const ElfFile& original, const Edits& edits, std::string_view bytes) {
    try {
        const ElfFile copy(bytes);
        std::vector<std::string_view> needed = original.needed_names();
        for (std::string_view& name : needed)
            if (const auto renamed = edits.renamed_needs.find(std::string(name)); renamed != edits.renamed_needs.end())
                name = renamed->second;
        needed.insert(needed.end(), edits.added_needs.begin(), edits.added_needs.end());
        if (interface_of(copy) == interface_of(original) && copy.needed_names() == needed &&
            copy.interpreter() == (edits.interpreter.empty() ? original.interpreter() : edits.interpreter))
            return;
    } catch (const Malformed& error) {
        throw RewriteError(std::string("the rewritten copy came out damaged: ") + error.what());
    }
    throw RewriteError("the rewritten copy came out with other symbols than the original");
}

}  // namespace

Rewritten rewrite_elf(const OpenedFile& file, const Edits& edits) {
    const ElfFile& original = *elf_of(file);
    const std::string path = edits.search_path ? fmt::to_string(fmt::join(*edits.search_path, ":")) : "";
    // Growing beyond its room would copy the whole file once more.
    constexpr size_t room_for_names = 1U << 20U;
    try {
        ElfImage image(file.contents.copy(most_bytes_moved(original.layout()) + room_for_names),
                       original.architecture());
        DynamicEditor dynamic(original, image);
        for (const auto& [old_name, new_name] : edits.renamed_needs) dynamic.rename_need(old_name, new_name);
        for (const std::string& name : edits.added_needs) dynamic.add_need(name);
        if (edits.search_path) dynamic.set_search_path(path);
        if (!edits.interpreter.empty()) dynamic.set_interpreter(edits.interpreter);
        const bool has_moved = dynamic.finish();
        for (ProgramHeader& segment : image.segments)
            if (segment.type == elf::pt_gnu_stack && edits.clear_executable_stack)
                segment.flags &= ~uint64_t{elf::pf_x};
        image.write_headers();
        require_faithful(original, edits, image.bytes);
        return {std::move(image.bytes), has_moved ? "Its dynamic section had no spare entries, so the loader now reads "
                                                    "a longer copy. Code that reads _DYNAMIC still sees the first."
                                                  : ""};
    } catch (const Malformed& error) {
        throw RewriteError(std::string("its headers do not allow an edit: ") + error.what());
    }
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
