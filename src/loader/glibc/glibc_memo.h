#pragma once

#include "loader/glibc/hwcaps.h"
#include "loader/glibc/lookup.h"

namespace libdoctor {

/// What holds in many processes of one machine and one store of files. Safe from several threads.
struct GlibcMemo {
    OfferMemo offers;
    ChoiceMemo choices;
    Memo<GlibcHwcaps::Key, std::unique_ptr<GlibcHwcaps>, TupleHash> hwcaps;
};

}  // namespace libdoctor
