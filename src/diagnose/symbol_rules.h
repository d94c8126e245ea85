#pragma once

#include "diagnose/draft.h"
#include "diagnose/faults.h"

namespace libdoctor {

/// One object's open symbols, and what has been made of them so far.
struct SymbolCase {
    const Inquiry& inquiry;
    ObjectId id;
    OpenSymbols open;  ///< A rule removes those that it explains.
    Survey survey;
    Drafts drafts;

    const Binary& binary() const { return *inquiry.process[id].binary; }
    std::string name() const { return inquiry.name(id); }

    /// Where the symbols were most likely meant to come from, likeliest first: its own libraries, theirs, the rest of
    /// its scope, and itself.
    std::vector<ObjectId> suspects() const;

    /// Starts a draft about symbols that were taken from `open`.
    Draft& report(Cause cause, const OpenSymbols& symbols, std::string message);

    /// Whether a library exports the symbol in a version that the reference accepts.
    bool is_met_by(const OpenSymbol& symbol, const Binary& library) const;
};

inline std::string mention(const OpenSymbols& symbols) { return mention(symbols[0].name(), symbols.size()); }

/// "it" for one symbol, "them" for more.
std::string_view pronoun(const OpenSymbols& symbols);

// The rules. Each reports the symbols that it has evidence about.

// The symbol exists, out of the loader's reach (unreachable_symbols.cpp, missing_link.cpp):
void blame_local_scope(SymbolCase& symbols);
void blame_losing_copy(SymbolCase& symbols);
void blame_version_tag(SymbolCase& symbols);
void blame_visibility(SymbolCase& symbols);
void blame_static_archive(SymbolCase& symbols);
void blame_missing_link(SymbolCase& symbols);

// Something very like it exists (look_alikes.cpp):
void blame_other_build(SymbolCase& symbols);
void blame_declaration(SymbolCase& symbols);

// It exists nowhere (absent_symbols.cpp):
void blame_host_version(SymbolCase& symbols);
void blame_sanitizer(SymbolCase& symbols);
void blame_missing_rtti(SymbolCase& symbols);
void blame_missing_definition(SymbolCase& symbols);
void blame_removal(SymbolCase& symbols);

}  // namespace libdoctor
