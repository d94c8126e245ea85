#pragma once

#include <unordered_map>

#include "loader/process.h"

namespace libdoctor {

/// glibc's symbol lookup. The first object in scope with an acceptable definition wins; the library that a reference
/// was linked against plays no part.
class GlibcLookup {
public:
    GlibcLookup(Process& process, bool prefers_strong) : process_(process), prefers_strong_(prefers_strong) {}

    /// Fills the object's bindings.
    void bind(ObjectId id, std::vector<ObjectId> scope);

private:
    struct Query {
        ObjectId from;
        const Reference& reference;
        const ElfVersion& version;
        bool needs_real_definition;  ///< A program's stub for a function does not count.
    };

    struct Match {
        uint32_t index;
        ElfSymbol symbol;
    };

    bool offer(const Query& query, ObjectId member, const ElfFile& file, Binding& binding);
    static std::optional<Match> match_in(const Query& query, ObjectId member, const ElfFile& file);
    void apply_protection(const Query& query, const std::vector<ObjectId>& scope, Binding& binding);
    Binding claim_unique(const Query& query, Binding found);
    bool trips_on_missing_versions(const Query& query, ObjectId member, const ElfFile& file);

    Process& process_;
    bool prefers_strong_;  ///< LD_DYNAMIC_WEAK.

    std::unordered_map<std::string_view, Binding> unique_;
};

}  // namespace libdoctor
