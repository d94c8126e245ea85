#include <fmt/format.h>

#include "report/shipping.h"
#include "report/text.h"
#include "support/text.h"

namespace libdoctor {

std::string render_changes(const std::vector<ReleaseChange>& changes, const TextOptions& options) {
    constexpr size_t indent = 9;
    Page page(options);
    for (const ReleaseChange& change : changes) {
        if (options.quiet && !change.can_break) continue;
        page.write(change.can_break ? "breaks:" : "changed:", change.can_break ? Ink::bad : Ink::caution)
            .flow(change.message, indent)
            .end_line();
        const size_t shown = options.verbose ? change.symbols.size() : std::min<size_t>(change.symbols.size(), 5);
        for (size_t i = 0; i < shown; ++i)
            page.pad_to(indent + 2).write(display_name(change.symbols[i]), Ink::literal).end_line();
        if (shown < change.symbols.size())
            page.pad_to(indent + 2)
                .write(fmt::format("and {} more. -v shows all.", change.symbols.size() - shown))
                .end_line();
    }
    if (options.quiet) return page.take();
    page.new_paragraph();
    if (std::ranges::none_of(changes, &ReleaseChange::can_break))
        page.write("ok: ", Ink::good).write("the new release removes nothing and has no new requirements").end_line();
    page.flow("This compares symbols, not types: a changed struct or C signature does not show.", 0, Ink::faint)
        .end_line();
    return page.take();
}

}  // namespace libdoctor
