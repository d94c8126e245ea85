#pragma once

#include <cstdint>

// The numbers of the ELF specification that editing a file needs. Not every system has <elf.h>.
namespace libdoctor::elf {

constexpr uint32_t dt_null = 0;
constexpr uint32_t dt_needed = 1;
constexpr uint32_t dt_hash = 4;
constexpr uint32_t dt_strtab = 5;
constexpr uint32_t dt_symtab = 6;
constexpr uint32_t dt_strsz = 10;
constexpr uint32_t dt_rpath = 15;
constexpr uint32_t dt_runpath = 29;
constexpr uint32_t dt_gnu_hash = 0x6ffffef5;
constexpr uint32_t dt_versym = 0x6ffffff0;
constexpr uint32_t dt_relacount = 0x6ffffff9;
constexpr uint32_t dt_relcount = 0x6ffffffa;
constexpr uint32_t dt_verdef = 0x6ffffffc;
constexpr uint32_t dt_verneed = 0x6ffffffe;

constexpr uint32_t pf_x = 1U << 0U;
constexpr uint32_t pf_w = 1U << 1U;
constexpr uint32_t pf_r = 1U << 2U;

constexpr uint32_t pn_xnum = 0xffff;

constexpr uint32_t pt_load = 1;
constexpr uint32_t pt_dynamic = 2;
constexpr uint32_t pt_interp = 3;
constexpr uint32_t pt_phdr = 6;
constexpr uint32_t pt_gnu_stack = 0x6474e551;

constexpr uint32_t shf_write = 1U << 0U;
constexpr uint32_t shf_alloc = 1U << 1U;
constexpr uint32_t shf_info_link = 1U << 6U;

constexpr uint32_t shn_loreserve = 0xff00;

constexpr uint32_t sht_null = 0;
constexpr uint32_t sht_progbits = 1;
constexpr uint32_t sht_symtab = 2;
constexpr uint32_t sht_strtab = 3;
constexpr uint32_t sht_rela = 4;
constexpr uint32_t sht_hash = 5;
constexpr uint32_t sht_dynamic = 6;
constexpr uint32_t sht_note = 7;
constexpr uint32_t sht_nobits = 8;
constexpr uint32_t sht_rel = 9;
constexpr uint32_t sht_dynsym = 11;
constexpr uint32_t sht_gnu_hash = 0x6ffffff6;
constexpr uint32_t sht_gnu_verdef = 0x6ffffffd;
constexpr uint32_t sht_gnu_verneed = 0x6ffffffe;
constexpr uint32_t sht_gnu_versym = 0x6fffffff;

constexpr uint64_t verneed_file_offset = 4;
constexpr uint64_t verneed_next_offset = 12;

}  // namespace libdoctor::elf
