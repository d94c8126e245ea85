#include <algorithm>

#include <fmt/format.h>

#include "report/text.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

void write_chain(Page& page, const std::vector<std::string>& chain) {
    for (size_t i = 0; i < chain.size(); ++i) page.write(i == 0 ? "" : " -> ", Ink::faint).write(base_name(chain[i]));
}

void write_search(Page& page, const Answer::Search& search) {
    page.new_paragraph();
    page.write(search.library, Ink::strong).write(search.chain.empty() ? " is opened by name" : " is needed by ");
    write_chain(page, search.chain);
    page.end_line();
    if (search.places.empty()) page.write("  loaded already: " + search.path).end_line();

    std::vector<std::string> rules;
    size_t widest = 0;
    for (const Answer::Place& place : search.places) {
        rules.push_back(place.owner.empty() ? place.via : fmt::format("{} of {}", place.via, base_name(place.owner)));
        widest = std::max(widest, rules.back().size());
    }
    for (size_t i = 0; i < search.places.size(); ++i) {
        const Answer::Place& place = search.places[i];
        page.write("  ")
            .write(rules[i], Ink::literal)
            .pad_to(widest + 4)
            .write(place.path.empty() ? "" : place.path + ": ");
        page.write(place.outcome, place.outcome == "found" ? Ink::good : Ink::faint).end_line();
    }
    if (search.path.empty()) page.write("  It is not loaded.", Ink::bad).end_line();
}

void write_searches(Page& page, const Answer& answer) {
    std::vector<const Answer::Search*> repeats;
    for (const Answer::Search& search : answer.searches) {
        const Answer::Search& first = answer.searches[0];
        if (&search != &first && search.path == first.path && !search.path.empty() && !search.chain.empty())
            repeats.push_back(&search);
        else
            write_search(page, search);
    }
    if (repeats.empty()) return;
    page.new_paragraph();
    page.write("The same file then serves", Ink::strong).end_line();
    for (const Answer::Search* search : repeats) {
        write_chain(page.write("  "), search->chain);
        page.end_line();
    }
}

void write_uses(Page& page, const Answer& answer) {
    page.new_paragraph();
    page.write(answer.uses.empty() ? "Nothing that is loaded needs it." : "Needed by", Ink::strong).end_line();
    for (const Answer::Use& use : answer.uses) {
        page.write("  " + use.from).write("  " + display_name(use.symbol), Ink::literal).write(" -> ", Ink::faint);
        if (use.to.empty())
            page.write(use.weak ? "nothing (allowed for a weak symbol)" : "undefined",
                       use.weak ? Ink::faint : Ink::bad);
        else
            page.write(base_name(use.to));
        page.end_line();
    }
}

void write_providers(Page& page, const Answer& answer) {
    page.new_paragraph();
    page.write(answer.providers.empty() ? "Nothing that is loaded defines it." : "Defined by, in the order of lookup",
               Ink::strong)
        .end_line();
    for (const Answer::Provider& provider : answer.providers) {
        page.write("  " + provider.path).write("  " + display_name(provider.symbol), Ink::literal);
        if (provider.wins)
            page.write("  wins", Ink::good);
        else
            page.write(provider.in_scope ? "  not used" : "  not visible: opened with RTLD_LOCAL", Ink::faint);
        page.end_line();
    }
}

}  // namespace

std::string render_users(const Report& report, const TextOptions& options) {
    Page page(options);
    for (const TargetReport& target : report.targets) {
        const Answer answer = target.why.value_or(Answer());
        const auto line = [&](std::string_view verb) -> Page& {
            return page.write(target.target, Ink::strong).write(verb);
        };
        const auto is_need = [](const Answer::Search& search) { return !search.chain.empty(); };
        if (const auto need = std::ranges::find_if(answer.searches, is_need); need != answer.searches.end()) {
            const Answer::Search& search = *need;
            line(" needs ").write(search.library).write(search.chain.size() > 1 ? " through " : "");
            if (search.chain.size() > 1) write_chain(page, {search.chain.begin() + 1, search.chain.end()});
            page.write(": " + (search.path.empty() ? "not found" : search.path), Ink::faint).end_line();
        }
        for (const Answer::Use& use : answer.uses)
            if (use.from == target.path)
                line(" uses ")
                    .write(display_name(use.symbol))
                    .write(": " + (use.to.empty() ? "undefined" : use.to), Ink::faint)
                    .end_line();
        for (const Answer::Provider& provider : answer.providers)
            if (provider.path == target.path) line(" defines ").write(display_name(provider.symbol)).end_line();
    }
    const std::string text = page.take();
    return text.empty() ? "Nothing there needs or defines that.\n" : text;
}

std::string render_why(const Report& report, const TextOptions& options) {
    Page page(options);
    for (const TargetReport& target : report.targets) {
        const Answer answer = target.why.value_or(Answer());
        write_searches(page, answer);
        if (!answer.uses.empty() || !answer.providers.empty()) {
            write_uses(page, answer);
            write_providers(page, answer);
        } else if (answer.searches.empty() && !target.objects.empty()) {
            page.write(fmt::format("Nothing that {} loads needs or defines a library or symbol called {}.",
                                   target.target, answer.name))
                .end_line();
        }
        write_findings(page, target);
    }
    write_summary(page, report);
    return page.take();
}

}  // namespace libdoctor
