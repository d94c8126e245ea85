// What only dyld has to be told: rpaths, install names and signatures.
#include "diagnose/dyld_advice.h"

#include <fmt/format.h>

#include "diagnose/remedies.h"
#include "loader/dyld_candidate.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

std::string signing_command(const std::string& path) { return "codesign --force --sign - " + shell_path(path); }

void advise_install_name_tool(Draft& draft, std::string summary, const std::string& options, const std::string& path) {
    draft.advise(FixKind::command, std::move(summary),
                 fmt::format("install_name_tool {} {} && {}", options, shell_path(path), signing_command(path)));
}

void explain_rpaths(const FailedSearch& search) {
    const Request& request = search.request;
    if (!search.inquiry.launch.is_macos()) return;
    std::vector<std::string> tried;
    for (const Attempt& attempt : request.attempts) add_once(tried, attempt.path);
    if (request.name.starts_with("@rpath/") && std::ranges::count(request.attempts, Via::lc_rpath, &Attempt::via) == 0)
        search.draft.explain("Neither it nor anything that loads it has an LC_RPATH, so @rpath stands for nothing.");
    for (const std::string& path : tried) search.draft.explain("Tried: " + path);
}

void blame_install_name(const FailedSearch& search, const std::string& found) {
    const std::string& name = search.request.name;
    const bool is_homebrews = matches_any(name, "/opt/homebrew/* /usr/local/opt/* /usr/local/Cellar/* /opt/local/*");
    search.conclude(Cause::build_path, "by that very path, and nothing is there");
    search.draft.explain(
        is_homebrews
            ? "That is where Homebrew or MacPorts had it on the machine that built this. Other Macs need not have it."
            : "The linker records a library's install name, and this one's is a path on the machine that built it.");
    const std::string portable = "@rpath/" + std::string(search.tail());
    const std::string user = search.inquiry.where(search.request.requester);
    const std::string change = fmt::format("-change {} {}", shell_word(name), shell_word(portable));
    if (found.empty())
        return advise_install_name_tool(search.draft, "Ship the library beside it, and ask for it there",
                                        change + " -add_rpath @loader_path", user);

    search.draft.explain(fmt::format("The library is at {}.", found));
    search.draft.relate(found, Role::candidate);
    const std::string entry = run_path_entry(
        search.inquiry.launch, search.inquiry.process[search.request.requester].origin, search.directory_for(found));
    const bool has_entry = contains(search.inquiry.process[search.request.requester].binary->search_entries(), entry);
    advise_install_name_tool(search.draft, "Ask for it relative to its user",
                             has_entry ? change : change + " -add_rpath " + shell_word(entry), user);
    propose_library_path(search.draft, directory_of(found), "Or, for now, have dyld look there first");
    search.draft.propose({.summary = "For good, link the library with this, and then its user again",
                          .flags = "-install_name " + shell_word(portable)});
    if (search.request.requester == search.inquiry.target())
        propose_mending(search.draft, search.inquiry, {portable, name, search.directory_for(found)});
}

void blame_moved_symbols(SymbolCase& symbols) {
    if (!symbols.inquiry.launch.is_macos()) return;
    for (const ObjectId other : symbols.suspects()) {
        const Object& holder = symbols.inquiry.process[other];
        const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
            const std::string_view recorded = symbols.binary().library_of(*symbol.reference);
            return !recorded.empty() && recorded != holder.name && other != symbols.id &&
                   holder.binary->has_export(symbol.reference->name);
        });
        if (found.empty()) continue;
        const std::string recorded(symbols.binary().library_of(*found[0].reference));
        Draft& draft = symbols.report(Cause::removed, found,
                                      fmt::format("{} expects {} in {}, but it is now in {}", symbols.name(),
                                                  mention(found), base_name(recorded), symbols.inquiry.name(other)));
        draft.finding.library = recorded;
        draft.explain(
            "dyld asks only the library in which the linker found a symbol, even if another that is loaded has it.");
        draft.relate(holder.path, Role::provider);
        draft.advise(FixKind::rebuild,
                     fmt::format("Link {} again against the libraries as they are now", symbols.name()));
        draft.propose({.summary = fmt::format("Or link {} so that it passes the other on", base_name(recorded)),
                       .flags = "-Wl,-reexport_library," + shell_word(symbols.inquiry.where(other))});
    }
}

Draft duplicate_rpath(const Inquiry& inquiry, const std::string& path, std::string_view entry) {
    Draft draft{{.code = Code::not_loadable,
                 .cause = Cause::platform,
                 .file = path,
                 .message = fmt::format("{} has a duplicate LC_RPATH, {}", base_name(path), entry)}};
    draft.explain("From macOS 15.4, dyld refuses that in files that were built with a new enough SDK.");
    advise_install_name_tool(draft, "Remove one of the two", "-delete_rpath " + shell_word(entry),
                             inquiry.files().tidy(path));
    return draft;
}

void find_dyld_hazards(Scope& scope) {
    if (!scope.inquiry.launch.is_macos()) return;
    for (const ObjectId id : scope.members) {
        const std::string_view entry = first_repeat(scope.process[id].binary->search_entries());
        if (entry.empty() || !scope.concerns_target(id)) continue;
        scope.drafts.push_back(duplicate_rpath(scope.inquiry, scope.process[id].path, entry));
        scope.drafts.back().finding.severity = Severity::warning;
    }
}

std::vector<std::string> dyld_remarks(const Inquiry& inquiry) {
    std::vector<std::string> remarks;
    if (!inquiry.launch.is_macos() || inquiry.target() == no_object) return remarks;
    const Process& process = inquiry.process;
    const ObjectId top = inquiry.launch.program.empty() ? inquiry.target() : main_program;
    for (const ObjectId id : process.stages.back().members) {
        const MachoFile& image = process[id].macho();
        if (image.is_opaque())
            add_once(remarks,
                     "This was judged for macOS. Its system libraries were assumed to be there, and their symbols were "
                     "not checked. --sdk checks them.");
        if (const uint32_t promised = process[top].macho().layout().minimum_os; image.layout().minimum_os > promised)
            remarks.push_back(
                fmt::format("{} was built for macOS {}, which is newer than the {} of {}. dyld loads it anyway, but on "
                            "an older system it may lack symbols.",
                            inquiry.name(id), apple_version_text(image.layout().minimum_os),
                            apple_version_text(promised), inquiry.name(top)));
    }
    return remarks;
}

bool may_be_met_unseen(const Inquiry& inquiry, ObjectId id, const Reference& reference) {
    if (!inquiry.launch.is_macos() || MachoFile::ordinal_of(reference) != flat_lookup) return false;
    if (inquiry.launch.program.empty()) return true;
    // The linker has seen the system libraries that the image links to itself.
    const std::vector<ObjectId> own = direct_dependencies(inquiry.process, id);
    return std::ranges::any_of(inquiry.process.stages.back().scope, [&](ObjectId other) {
        return inquiry.process[other].macho().is_opaque() && !contains(own, other);
    });
}

}  // namespace libdoctor
