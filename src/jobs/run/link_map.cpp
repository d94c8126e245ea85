#include "jobs/run/link_map.h"

#include <climits>
#include <map>

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t most_objects = 20'000;

class Memory {
public:
    explicit Memory(const LiveProcess& process) : process_(process) {}

    /// What cannot be read is 0.
    std::vector<uint64_t> words(uint64_t address, size_t count) const {
        std::vector<uint64_t> result(count);
        const std::string bytes = process_.memory(address, 8 * count);
        std::memcpy(result.data(), bytes.data(), bytes.size());
        return result;
    }

    std::string text(uint64_t address) const { return std::string(up_to_nul(process_.memory(address, longest_path))); }

private:
    const LiveProcess& process_;
};

uint64_t address_of(std::string_view name, const ElfFile& loader, uint64_t base) {
    uint64_t address = 0;
    loader.hash_table().find(name, [&](uint32_t, const ElfSymbol& symbol) {
        address = base + symbol.value;
        return true;
    });
    return address;
}

/// glibc keeps the global scope in the program's entry, at a place that differs between releases. It is the one array
/// there, with its length after it, that starts with the program and holds nothing but entries.
std::vector<uint64_t> global_scope(const Memory& memory, uint64_t program, const std::map<uint64_t, size_t>& entries) {
    const std::vector<uint64_t> fields = memory.words(program, 160);
    for (size_t i = 5; i + 1 < fields.size(); ++i) {
        const auto length = static_cast<uint32_t>(fields[i + 1]);
        if (length < 2 || length > entries.size()) continue;
        std::vector<uint64_t> scope = memory.words(fields[i], length);
        if (scope[0] == program && std::ranges::all_of(scope, [&](uint64_t entry) { return entries.contains(entry); }))
            return scope;
    }
    return {};
}

}  // namespace

std::vector<LinkedObject> read_link_map(const LiveProcess& process, const ElfFile& loader) {
    if (!loader.architecture().wide) return {};
    const Memory memory(process);
    uint64_t debug = address_of("_r_debug", loader, process.loader_base);
    if (debug == 0) debug = memory.words(address_of("_dl_debug_addr", loader, process.loader_base), 1)[0];

    std::vector<LinkedObject> objects;
    std::map<uint64_t, size_t> entries;
    const uint64_t program = memory.words(debug, 2)[1];
    // The process runs on, so the list may change while it is read.
    for (uint64_t entry = program;
         entry != 0 && objects.size() < most_objects && entries.emplace(entry, objects.size()).second;) {
        const std::vector<uint64_t> fields = memory.words(entry, 4);  // l_addr, l_name, l_ld, l_next
        objects.push_back({entry == program ? "" : memory.text(fields[1]), fields[2]});
        entry = fields[3];
    }
    for (const uint64_t entry : global_scope(memory, program, entries)) objects[entries[entry]].is_global = true;
    return objects;
}

}  // namespace libdoctor
