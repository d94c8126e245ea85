#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/nearby/nearby_files.h"

namespace libdoctor {

/// One object's open symbols, and what has been made of them so far.
struct SymbolCase {
    const Context& context;
    ObjectId id;
    OpenSymbols open;  ///< A rule removes those that it explains.
    NearbyResults survey;
    Drafts drafts;

    bool is_settled() const { return open.empty(); }
    const Binary& binary() const { return *context.process[id].binary; }
    std::string name() const { return context.name(id); }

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
/// Their names, or of a great many an even sample.
std::vector<SymbolName> sample_of(const OpenSymbols& symbols);

std::string_view pronoun(const OpenSymbols& symbols);

}  // namespace libdoctor
