#pragma once

#include "diagnose/draft.h"
#include "diagnose/faults.h"

namespace libdoctor {

/// One object's open symbols, and what has been made of them so far.
struct SymbolCase {
    const Inquiry& inquiry;
    ObjectId id;
    OpenSymbols open;  ///< A rule removes those that it explains.
    Drafts drafts;
    std::vector<std::string> searched;

    const Binary& binary() const { return *inquiry.process[id].binary; }
    std::string name() const { return inquiry.name(id); }

    /// Starts a draft about symbols that were taken from `open`.
    Draft& report(Cause cause, const OpenSymbols& symbols, std::string message);

    /// Whether a library exports the symbol in a version that the reference accepts.
    bool is_met_by(const OpenSymbol& symbol, const Binary& library) const;
};

/// "cuInit" for one symbol, "3 symbols" for more.
std::string mention(const OpenSymbols& symbols);

/// A library on this machine has them, and nobody asks for it.
void blame_missing_link(SymbolCase& symbols);

}  // namespace libdoctor
