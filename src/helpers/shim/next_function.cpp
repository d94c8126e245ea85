#include "helpers/shim/next_function.h"

#include <link.h>

#include <cstdint>

#include "helpers/shim/record.h"

namespace libdoctor {
namespace {

struct Search {
    const char* name;
    bool is_past_shim = false;
    void* found = nullptr;
};

template <class T>
T* pointer(ElfW(Addr) address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

const ElfW(Dyn) * dynamic_section(const dl_phdr_info& object) {
    for (size_t i = 0; i < object.dlpi_phnum; ++i)
        if (object.dlpi_phdr[i].p_type == PT_DYNAMIC)
            return pointer<ElfW(Dyn)>(object.dlpi_addr + object.dlpi_phdr[i].p_vaddr);
    return nullptr;
}

/// glibc relocates these entries in place, and musl does not.
template <class T>
const T* table(const dl_phdr_info& object, ElfW(Sxword) tag) {
    for (const ElfW(Dyn)* entry = dynamic_section(object); entry != nullptr && entry->d_tag != DT_NULL; ++entry)
        if (const ElfW(Addr) address = entry->d_un.d_ptr; entry->d_tag == tag)
            return pointer<T>(address < object.dlpi_addr ? object.dlpi_addr + address : address);
    return nullptr;
}

void* definition(const dl_phdr_info& object, uint32_t index, const char* name) {
    const ElfW(Sym) & symbol = table<ElfW(Sym)>(object, DT_SYMTAB)[index];
    const char* rest = after_prefix(table<char>(object, DT_STRTAB) + symbol.st_name, name);
    if (rest == nullptr || *rest != '\0' || symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC)
        return nullptr;
    const auto* versions = table<uint16_t>(object, DT_VERSYM);
    // Since glibc 2.33, __xstat has only a hidden version, for old programs.
    const bool is_hidden =
        versions != nullptr && (versions[index] & 0x8000U) != 0 && after_prefix(name, "__xstat") == nullptr;
    return is_hidden ? nullptr : pointer<void>(object.dlpi_addr + symbol.st_value);
}

void* look_up(const dl_phdr_info& object, const char* name) {
    void* found = nullptr;
    if (const auto* header = table<uint32_t>(object, DT_GNU_HASH)) {
        uint32_t hash = 5381;
        for (const char* at = name; *at != '\0'; ++at) hash = (hash * 33) + static_cast<unsigned char>(*at);
        const uint32_t* buckets = header + 4 + (header[2] * sizeof(ElfW(Addr)) / 4);
        for (uint32_t index = header[0] == 0 ? 0 : buckets[hash % header[0]]; index != 0 && found == nullptr; ++index) {
            found = definition(object, index, name);
            if ((buckets[header[0] + index - header[1]] & 1U) != 0) break;
        }
    } else if (const auto* classic = table<uint32_t>(object, DT_HASH)) {
        for (uint32_t index = 1; index < classic[1] && found == nullptr; ++index)
            found = definition(object, index, name);
    }
    return found;
}

}  // namespace

void* next_function(const char* name) {
    const auto visit = [](dl_phdr_info* object, size_t, void* data) {
        Search& search = *static_cast<Search*>(data);
        if (search.is_past_shim) search.found = look_up(*object, search.name);
        search.is_past_shim = search.is_past_shim || dynamic_section(*object) == _DYNAMIC;
        return search.found == nullptr ? 0 : 1;
    };
    Search search{name};
    ::dl_iterate_phdr(visit, &search);
    return search.found;
}

const r_debug* list_for_debuggers() {
    const auto in_first = [](dl_phdr_info* program, size_t, void* found) {
        for (const ElfW(Dyn)* entry = dynamic_section(*program); entry != nullptr && entry->d_tag != DT_NULL; ++entry)
            if (entry->d_tag == DT_DEBUG) *static_cast<ElfW(Addr)*>(found) = entry->d_un.d_ptr;
        return 1;
    };
    ElfW(Addr) address = 0;
    ::dl_iterate_phdr(in_first, &address);
    return pointer<r_debug>(address);
}

}  // namespace libdoctor
