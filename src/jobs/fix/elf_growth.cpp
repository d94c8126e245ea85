// Gives the loader's tables more room without moving any code or data.
//
// A table that grows is copied into a new segment at the end of the file, which takes one more program header. strip
// and patchelf lay a file out again from its section headers, so those must describe all of it.
#include "jobs/fix/elf_growth.h"

#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "format/elf/constants.h"
#include "jobs/fix/rewrite.h"
#include "support/numbers.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr uint64_t page_size = 4096;

/// The loader finds these through the dynamic section, and no code knows where they are.
bool is_table_type(uint64_t type) {
    return contains(std::array<uint64_t, 7>{elf::sht_strtab, elf::sht_dynsym, elf::sht_hash, elf::sht_gnu_hash,
                                            elf::sht_gnu_versym, elf::sht_gnu_verdef, elf::sht_gnu_verneed},
                    type);
}

bool is_table(const SectionHeader& section) { return section.is_loaded() && is_table_type(section.type); }

bool is_relocations(const SectionHeader& section) {
    return section.type == elf::sht_rel || section.type == elf::sht_rela;
}

bool is_load(const ProgramHeader& segment) { return segment.type == elf::pt_load; }

/// It keeps its name, less the dot.
void turn_into_data(SectionHeader& section) {
    ++section.name;
    section.type = elf::sht_progbits;
    section.link = section.info = section.entry_size = 0;
    section.alignment = 1;
}

class Grower {
public:
    Grower(ElfImage& image, const Growth& growth)
        : image_(image), growth_(growth), sections_(image.sections), segments_(image.segments) {}

    std::map<uint64_t, uint64_t> run() {
        require_sound_sections();
        strings_ = find_section(elf::sht_strtab, growth_.strings_address);

        moved_.insert(strings_);
        const size_t interpreter =
            growth_.interpreter.empty()
                ? 0
                : *moved_.insert(find_section(elf::sht_progbits, interpreter_segment().address)).first;
        const std::string names(image_.at(section_names().offset, section_names().size));
        uint64_t end = end_of_contents();
        if (round_up(section_names().file_end(), 8) >= end) end = section_names().offset;
        if (const auto earlier =
                std::ranges::find_if(segments_, [&](const ProgramHeader& each) { return holds_only_tables(each); });
            earlier != segments_.end()) {
            end = take_over(earlier, end);
        } else {
            make_room_for_header();
        }
        // All is read before anything is written, as the new segment may lie where an old one did.
        std::map<size_t, std::string> contents;
        for (const size_t index : moved_) contents[index] = image_.at(sections_[index].offset, sections_[index].size);
        contents[strings_] += growth_.added_strings;
        if (interpreter != 0) contents[interpreter] = growth_.interpreter;
        if (growth_.dynamic_size > 0) contents[add_dynamic_section()].resize(growth_.dynamic_size);

        image_.bytes.resize(round_up(std::max(end, used_after_headers_), 16));
        std::map<uint64_t, uint64_t> addresses = append_segment(contents);
        if (const SectionHeader& path = sections_[interpreter]; interpreter != 0)
            interpreter_segment() = {elf::pt_interp, elf::pf_r, path.offset, path.address,
                                     path.address,   path.size, path.size,   1};
        // patchelf 0.14 aborts if the string table is the last section of a program's file.
        section_names().offset = image_.bytes.size();
        image_.bytes += names;
        sort_sections();
        image_.section_headers_offset = round_up(image_.bytes.size(), 8);
        image_.bytes.resize(image_.section_headers_offset + (sections_.size() * image_.section_header_size()));
        return addresses;
    }

private:
    SectionHeader& section_names() const { return sections_[image_.section_names_index]; }
    ProgramHeader& interpreter_segment() const {
        return *std::ranges::find(segments_, elf::pt_interp, &ProgramHeader::type);
    }

    void require_sound_sections() const {
        if (sections_.empty() || sections_[0].type != elf::sht_null)
            throw RewriteError("it has no section headers, which rewriting needs");
        if (sections_.size() + 2 >= elf::shn_loreserve || segments_.size() + 1 >= elf::pn_xnum)
            throw RewriteError("it has too many headers");
        if (image_.section_names_index >= sections_.size() || section_names().type != elf::sht_strtab ||
            section_names().is_loaded())
            throw RewriteError("its sections have no table of names");
        for (const SectionHeader& section : sections_) {
            if (section.has_contents()) image_.at(section.offset, section.size);
            if (is_table(section) && section.size > 0 &&
                (section.alignment > page_size || image_.offset_of(section.address) != section.offset))
                throw RewriteError("its section headers do not describe its tables");
        }
    }

    size_t find_section(uint64_t type, uint64_t address) const {
        for (size_t i = 1; i < sections_.size(); ++i)
            if (sections_[i].type == type && sections_[i].address == address && sections_[i].is_loaded()) return i;
        throw RewriteError("its section headers do not describe its tables");
    }

    /// A program may find what was appended to it by its offset or from the file's end, and growing breaks one of
    /// these.
    uint64_t end_of_contents() const {
        uint64_t end = image_.program_headers_end();
        for (const ProgramHeader& segment : segments_)
            if (segment.file_size > 0) end = std::max(end, segment.file_end());
        for (const SectionHeader& section : sections_)
            if (section.has_contents()) end = std::max(end, section.file_end());
        const uint64_t headers_end = image_.section_headers_offset + (sections_.size() * image_.section_header_size());
        const uint64_t size = image_.bytes.size();
        const uint64_t known = std::min(std::max(end, headers_end), size);
        if (image_.bytes.find_first_not_of('\0', known) != std::string::npos)
            throw RewriteError(
                fmt::format("{} of data are appended to it, and it might not find them once it has grown. Fix the file "
                            "before they are appended",
                            counted(size - known, "byte")));
        return headers_end == size && image_.section_headers_offset >= end ? image_.section_headers_offset : size;
    }

    /// Such a segment is from an earlier edit. Left empty, it would confuse strip.
    bool holds_only_tables(const ProgramHeader& segment) const {
        return is_load(segment) && segment.holds(sections_[strings_].offset) &&
               segment.memory_size == segment.file_size && !segment.holds(0) &&
               !segment.holds(image_.program_headers_offset) &&
               std::ranges::all_of(sections_, [&](const SectionHeader& section) {
                   return !section.has_contents() || !segment.holds(section.offset) || is_table(section);
               });
    }

    /// Returns where the file's contents end without that segment.
    uint64_t take_over(std::vector<ProgramHeader>::iterator segment, uint64_t end) {
        bool is_last = round_up(segment->file_end(), 8) >= end;
        for (size_t i = 0; i < sections_.size(); ++i) {
            if (!sections_[i].has_contents() || i == image_.section_names_index) continue;
            if (segment->holds(sections_[i].offset)) moved_.insert(i);
            is_last = is_last && sections_[i].offset < segment->file_end();
        }
        if (is_last) end = segment->offset;
        segments_.erase(segment);
        return end;
    }

    /// Only patchelf puts the dynamic section this early, and has then made _DYNAMIC wrong already.
    bool can_slide(const SectionHeader& section) const {
        const auto is_its_segment = [&](const ProgramHeader& segment) {
            return segment.type == elf::pt_interp && segment.offset == section.offset;
        };
        return section.is_loaded() && section.alignment <= 8 &&
               (section.type == elf::sht_note || section.type == elf::sht_dynamic ||
                std::ranges::any_of(segments_, is_its_segment));
    }

    /// The program headers must stay where they are: strip puts them back there, and old kernels look nowhere else. So
    /// what follows them gives way. Notes only slide, since core dumps take the build id from the first page.
    void make_room_for_header() {
        const uint64_t step = image_.program_header_size();
        const uint64_t start = image_.program_headers_end();
        std::vector<size_t> following;
        for (size_t i = 0; i < sections_.size(); ++i)
            if (sections_[i].has_contents() && sections_[i].file_end() > start) following.push_back(i);
        std::ranges::sort(following, {}, [&](size_t i) { return sections_[i].offset; });

        uint64_t slid_end = start;
        std::vector<size_t> gaps;
        for (const size_t index : following) {
            SectionHeader& section = sections_[index];
            if (section.offset >= slid_end + step) break;
            if (is_table(section) || moved_.contains(index)) {
                moved_.insert(index);
            } else if (is_gap(section)) {
                gaps.push_back(index);
            } else if (can_slide(section) && section.offset >= start) {
                slid_.emplace_back(section.offset + step, image_.at(section.offset, section.size));
                slid_end = section.file_end();
                section.offset += step;
                section.address += step;
            } else {
                throw RewriteError("it has no room for one more program header, and what follows those cannot move");
            }
        }
        used_after_headers_ = slid_end + step;
        for (const size_t index : gaps) give_way(sections_[index]);
        if (gaps.empty()) mark_first_gap();
        for (ProgramHeader& segment : segments_) {
            if (segment.type == elf::pt_phdr) {
                segment.file_size = segment.memory_size = start + step - image_.program_headers_offset;
            } else if (is_load(segment) && segment.holds(image_.program_headers_offset)) {
                extend(segment, used_after_headers_);
            } else if (!is_load(segment) && segment.offset >= start && segment.offset < slid_end) {
                for (uint64_t* place : {&segment.offset, &segment.address, &segment.physical_address}) *place += step;
            }
        }
    }

    /// patchelf 0.14 would fill the gap with a program's dynamic section, and leave that read-only. It stops at data.
    void mark_first_gap() {
        std::optional<SectionHeader> gap;
        for (const size_t index : moved_)
            if (sections_[index].file_end() > used_after_headers_ && (!gap || sections_[index].offset < gap->offset))
                gap = sections_[index];
        if (!gap) return;
        give_way(*gap);
        turn_into_data(sections_.emplace_back(*gap));
    }

    bool is_gap(const SectionHeader& section) const {
        const Bytes names(image_.at(section_names().offset, section_names().size), std::endian::native);
        return section.type == elf::sht_progbits && matches_any(names.string(section.name, "a section's name"),
                                                                "interp dynstr dynsym hash gnu.hash gnu.version*");
    }

    void give_way(SectionHeader& gap) const {
        const uint64_t taken = std::max(gap.offset, used_after_headers_) - gap.offset;
        gap.offset += taken;
        gap.address += taken;
        gap.size -= std::min(taken, gap.size);
    }

    void extend(ProgramHeader& segment, uint64_t file_end) const {
        if (file_end <= segment.file_end()) return;
        const uint64_t size = file_end - segment.offset;
        const auto is_in_the_way = [&](const ProgramHeader& other) {
            return is_load(other) && other.address > segment.address &&
                   other.address / page_size * page_size < segment.address + size;
        };
        if (segment.memory_size != segment.file_size || std::ranges::any_of(segments_, is_in_the_way))
            throw RewriteError("it has no room for one more program header");
        segment.file_size = segment.memory_size = size;
    }

    /// The old one stays, for code that reads _DYNAMIC.
    size_t add_dynamic_section() {
        const auto segment = std::ranges::find(segments_, elf::pt_dynamic, &ProgramHeader::type);
        const size_t old = find_section(elf::sht_dynamic, segment->address);
        SectionHeader copy = sections_[old];
        copy.flags |= elf::shf_write;
        turn_into_data(sections_[old]);
        sections_.push_back(copy);
        return *moved_.insert(sections_.size() - 1).first;
    }

    std::map<uint64_t, uint64_t> append_segment(const std::map<size_t, std::string>& contents) {
        for (const auto& [offset, bytes] : slid_) image_.bytes.replace(offset, bytes.size(), bytes);
        ProgramHeader added{
            .type = elf::pt_load, .flags = elf::pf_r, .offset = image_.bytes.size(), .alignment = page_size};
        for (const ProgramHeader& segment : segments_) {
            if (!is_load(segment)) continue;
            added.alignment = std::max(added.alignment, segment.alignment);
            added.address = std::max(added.address, segment.address + segment.memory_size);
        }
        added.address = added.physical_address =
            round_up(added.address, added.alignment) + (added.offset % added.alignment);

        std::map<uint64_t, uint64_t> addresses;
        for (const auto& [index, bytes] : contents) {
            SectionHeader& section = sections_[index];
            section.offset = round_up(image_.bytes.size(), std::clamp<uint64_t>(section.alignment, 1, page_size));
            section.size = bytes.size();
            const uint64_t old_address = std::exchange(section.address, added.address + section.offset - added.offset);
            addresses[old_address] = section.address;
            image_.bytes.resize(section.offset);
            image_.bytes += bytes;
            if (section.type != elf::sht_dynamic) continue;
            added.flags |= elf::pf_w;  // The loader writes to it.
            *std::ranges::find(segments_, elf::pt_dynamic, &ProgramHeader::type) = {
                elf::pt_dynamic, elf::pf_r | elf::pf_w, section.offset, section.address,
                section.address, section.size,          section.size,   image_.word_size()};
        }
        added.file_size = added.memory_size = image_.bytes.size() - added.offset;
        segments_.insert(std::ranges::find_if(segments_.rbegin(), segments_.rend(), is_load).base(), added);
        return addresses;
    }

    /// patchelf takes the headers to be in the order of their addresses, and overwrites what it does not expect.
    std::vector<size_t> order_of_sections() const {
        std::vector<size_t> order;
        for (size_t i = 0; i < first_added_; ++i)
            if (!moved_.contains(i)) order.push_back(i);
        for (size_t i = 0; i < sections_.size(); ++i) {
            if (i < first_added_ && !moved_.contains(i)) continue;
            const auto before = std::ranges::find_if(order.rbegin(), order.rend() - 1, [&](size_t other) {
                return sections_[other].is_loaded() && sections_[other].address <= sections_[i].address;
            });
            order.insert(before.base(), i);
        }
        // GNU strip would put the symbols before their relocations itself, and leave their section numbers stale.
        const auto symbols = std::ranges::find(order, elf::sht_dynsym, [&](size_t i) { return sections_[i].type; });
        const auto relocations = std::ranges::find_if(order, [&](size_t i) { return is_relocations(sections_[i]); });
        if (symbols != order.end() && relocations < symbols) std::rotate(relocations, symbols, symbols + 1);
        return order;
    }

    void sort_sections() {
        const std::vector<size_t> order = order_of_sections();
        std::vector<uint64_t> numbers(order.size());
        for (size_t i = 0; i < order.size(); ++i) numbers[order[i]] = i;
        const auto renumbered = [&](uint64_t index) { return index < numbers.size() ? numbers[index] : index; };

        std::vector<SectionHeader> sorted;
        for (const size_t index : order) {
            SectionHeader& section = sorted.emplace_back(sections_[index]);
            section.link = renumbered(section.link);
            if (is_relocations(section) || (section.flags & elf::shf_info_link) != 0)
                section.info = renumbered(section.info);
            if (section.type != elf::sht_symtab && section.type != elf::sht_dynsym) continue;
            const uint64_t symbol_size = image_.wide() ? 24 : 16;
            for (uint64_t symbol = section.offset; symbol + symbol_size <= section.file_end(); symbol += symbol_size) {
                const uint64_t field = symbol + (image_.wide() ? 6 : 14);
                image_.put(field, 2, renumbered(image_.get(field, 2)));
            }
        }
        sections_ = std::move(sorted);
        image_.section_names_index = renumbered(image_.section_names_index);
    }

    ElfImage& image_;
    const Growth& growth_;
    std::vector<SectionHeader>& sections_;
    std::vector<ProgramHeader>& segments_;
    size_t first_added_ = sections_.size();
    size_t strings_ = 0;
    std::set<size_t> moved_;
    std::vector<std::pair<uint64_t, std::string>> slid_;  ///< The new offset, and the contents.
    uint64_t used_after_headers_ = 0;
};

}  // namespace

uint64_t most_bytes_moved(const ElfLayout& layout) {
    constexpr uint64_t header_name_and_padding = 256;
    uint64_t size = page_size;
    for (const Section& section : layout.sections())
        size += header_name_and_padding + (section.loaded && is_table_type(static_cast<uint64_t>(section.type))
                                               ? std::min(section.size, layout.file().size())
                                               : 0);
    return size;
}

std::map<uint64_t, uint64_t> grow_tables(ElfImage& image, const Growth& growth) { return Grower(image, growth).run(); }

}  // namespace libdoctor
