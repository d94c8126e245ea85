#include "jobs/fix/elf_image.h"

#include <array>

#include "format/elf/constants.h"

namespace libdoctor {
namespace {

struct FileHeader {
    uint64_t program_headers = 0;
    uint64_t section_headers = 0;
    uint64_t segment_count = 0;
    uint64_t section_count = 0;
    uint64_t section_names = 0;
};

struct FieldPlace {
    unsigned offset;
    unsigned width;
};

template <class Record>
struct Field {
    uint64_t Record::* member;
    FieldPlace in_32_bits;
    FieldPlace in_64_bits;
};

constexpr auto file_fields = std::to_array<Field<FileHeader>>({
    {&FileHeader::program_headers, {28, 4}, {32, 8}},
    {&FileHeader::section_headers, {32, 4}, {40, 8}},
    {&FileHeader::segment_count, {44, 2}, {56, 2}},
    {&FileHeader::section_count, {48, 2}, {60, 2}},
    {&FileHeader::section_names, {50, 2}, {62, 2}},
});

constexpr auto segment_fields = std::to_array<Field<ProgramHeader>>({
    {&ProgramHeader::type, {0, 4}, {0, 4}},
    {&ProgramHeader::flags, {24, 4}, {4, 4}},
    {&ProgramHeader::offset, {4, 4}, {8, 8}},
    {&ProgramHeader::address, {8, 4}, {16, 8}},
    {&ProgramHeader::physical_address, {12, 4}, {24, 8}},
    {&ProgramHeader::file_size, {16, 4}, {32, 8}},
    {&ProgramHeader::memory_size, {20, 4}, {40, 8}},
    {&ProgramHeader::alignment, {28, 4}, {48, 8}},
});

constexpr auto section_fields = std::to_array<Field<SectionHeader>>({
    {&SectionHeader::name, {0, 4}, {0, 4}},
    {&SectionHeader::type, {4, 4}, {4, 4}},
    {&SectionHeader::flags, {8, 4}, {8, 8}},
    {&SectionHeader::address, {12, 4}, {16, 8}},
    {&SectionHeader::offset, {16, 4}, {24, 8}},
    {&SectionHeader::size, {20, 4}, {32, 8}},
    {&SectionHeader::link, {24, 4}, {40, 4}},
    {&SectionHeader::info, {28, 4}, {44, 4}},
    {&SectionHeader::alignment, {32, 4}, {48, 8}},
    {&SectionHeader::entry_size, {36, 4}, {56, 8}},
});

template <class Record, size_t Count>
Record read_record(const ElfImage& image, uint64_t offset, const std::array<Field<Record>, Count>& fields) {
    Record record;
    for (const Field<Record>& field : fields) {
        const FieldPlace place = image.wide() ? field.in_64_bits : field.in_32_bits;
        record.*field.member = image.get(offset + place.offset, place.width);
    }
    return record;
}

template <class Record, size_t Count>
void write_record(ElfImage& image, uint64_t offset, const std::array<Field<Record>, Count>& fields,
                  const Record& record) {
    for (const Field<Record>& field : fields) {
        const FieldPlace place = image.wide() ? field.in_64_bits : field.in_32_bits;
        image.put(offset + place.offset, place.width, record.*field.member);
    }
}

}  // namespace

bool SectionHeader::is_loaded() const { return (flags & elf::shf_alloc) != 0; }

bool SectionHeader::has_contents() const { return type != elf::sht_null && type != elf::sht_nobits && size > 0; }

ElfImage::ElfImage(std::string contents, const Architecture& architecture)
    : bytes(std::move(contents)), architecture_(architecture) {
    const auto header = read_record(*this, 0, file_fields);
    program_headers_offset = header.program_headers;
    section_headers_offset = header.section_headers;
    section_names_index = header.section_names;
    for (uint64_t i = 0; i < header.segment_count; ++i)
        segments.push_back(read_record(*this, program_headers_offset + (i * program_header_size()), segment_fields));
    // No loader reads the section headers, so a file that has lost them may well be in use.
    if (section_headers_offset == 0 ||
        !Bytes(bytes, architecture.order).holds(section_headers_offset, header.section_count * section_header_size()))
        return;
    for (uint64_t i = 0; i < header.section_count; ++i)
        sections.push_back(read_record(*this, section_headers_offset + (i * section_header_size()), section_fields));
}

std::string_view ElfImage::at(uint64_t offset, uint64_t size) const {
    return Bytes(bytes, architecture_.order).slice(offset, size, "a part of the file").text();
}

uint64_t ElfImage::get(uint64_t offset, unsigned width) const {
    const Bytes all(bytes, architecture_.order);
    return width == 2 ? all.read<uint16_t>(offset) : all.word(offset, width == 8);
}

void ElfImage::put(uint64_t offset, unsigned width, uint64_t value) {
    at(offset, width);
    if (width < 8 && value >> (8 * width) != 0) throw Malformed("it would grow too large for its word size");
    for (unsigned i = 0; i < width; ++i)
        bytes[offset + (architecture_.order == std::endian::little ? i : width - 1 - i)] =
            static_cast<char>(value >> (8 * i));
}

uint64_t ElfImage::offset_of(uint64_t address) const {
    for (const ProgramHeader& segment : segments)
        if (segment.type == elf::pt_load && address >= segment.address && address - segment.address < segment.file_size)
            return segment.offset + (address - segment.address);
    throw Malformed("one of its tables lies outside every loaded segment");
}

void ElfImage::write_headers() {
    auto header = read_record(*this, 0, file_fields);
    header.segment_count = segments.size();
    if (!sections.empty())
        header = {program_headers_offset, section_headers_offset, segments.size(), sections.size(),
                  section_names_index};
    write_record(*this, 0, file_fields, header);
    for (size_t i = 0; i < segments.size(); ++i)
        write_record(*this, program_headers_offset + (i * program_header_size()), segment_fields, segments[i]);
    for (size_t i = 0; i < sections.size(); ++i)
        write_record(*this, section_headers_offset + (i * section_header_size()), section_fields, sections[i]);
}

}  // namespace libdoctor
