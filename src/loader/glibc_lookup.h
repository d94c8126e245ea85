#pragma once

#include <unordered_map>

#include "loader/process.h"

namespace libdoctor {

/// glibc's symbol lookup. The first object in scope with an acceptable definition wins; the library that a reference
/// was linked against plays no part.
class GlibcLookup {
public:
    GlibcLookup(Process& process, bool prefers_strong) : process_(process), prefers_strong_(prefers_strong) {}

    void set_scope(const std::vector<ObjectId>& scope);

    /// Fills the object's bindings.
    void bind(ObjectId id);

private:
    struct Member {
        ObjectId id;
        const ElfFile* file;
    };

    struct Query {
        ObjectId from;
        const Reference& reference;
        const ElfVersion& version;
        bool needs_real_definition;  ///< A program's stub for a function does not count.
    };

    struct Match {
        Binding binding;
        ElfSymbol symbol;
    };

    Binding resolve(const Query& query, std::span<const Member> scope);
    Match first_in(const Query& query, std::span<const Member> scope);
    static std::optional<Match> match_in(const Query& query, const Member& member);
    Binding claim_unique(const Query& query, Binding found);
    bool trips_on_missing_versions(const Query& query, const Member& member);

    Process& process_;
    bool prefers_strong_;  ///< LD_DYNAMIC_WEAK.
    std::vector<Member> scope_;
    std::unordered_map<std::string_view, Binding> unique_;
};

}  // namespace libdoctor
