#include <fmt/format.h>

#include "findings/kinds.h"
#include "report/formats.h"
#include "report/headlines.h"
#include "report/text.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t body_column = 9;

Page& label(Page& page, std::string_view text) { return page.write("  ").write(text, Ink::faint).pad_to(body_column); }

Ink ink_of(Severity severity) {
    if (severity == Severity::error) return Ink::bad;
    return severity == Severity::warning ? Ink::caution : Ink::faint;
}

/// Returns whether the headline says all that the finding's message does.
bool write_headline(Page& page, const TargetReport& target, const Finding& finding) {
    const std::string headline = headline_of(target, finding);
    const std::string severity = fmt::format("{}: ", name_of(finding.severity));
    const std::string tag = finding.cause == Cause::none
                                ? fmt::format("[{}]", name_of(finding.code))
                                : fmt::format("[{}: {}]", name_of(finding.code), name_of(finding.cause));
    page.new_paragraph();
    page.write(severity, ink_of(finding.severity))
        .flow(headline, severity.size(), Ink::strong)
        .write_at_right(tag, Ink::faint)
        .end_line()
        .end_line();
    return headline.ends_with(finding.message);
}

std::string how_it_came(const TargetReport& target, const std::string& file) {
    const auto object = std::ranges::find(target.objects, file, &LoadedObject::path);
    if (object == target.objects.end()) return {};
    std::string story = object->needed_by.empty() ? "" : fmt::format("needed by {}", base_name(object->needed_by));
    if (object->via != "path" && object->via != "interpreter" && object->via != "system") {
        std::string_view rule = object->via;
        if (rule == "cache") rule = "the loader's cache";
        if (rule == "default" || rule == "path-file") rule = "the system's directories";
        story += fmt::format("{}found through {}", story.empty() ? "" : ", ", rule);
    }
    return story.empty() ? story : " (" + story + ")";
}

void write_symbols(Page& page, const Finding& finding) {
    constexpr size_t shown_by_default = 3;
    if (finding.symbols.empty()) return;
    if (finding.code == Code::library_not_found && !page.options().verbose) return;
    std::vector<std::string> names;
    const bool is_brief = !finding.headline.empty() && !page.options().verbose;
    for (const SymbolNeed& symbol : finding.symbols) {
        const std::string name = display_name(symbol);
        names.push_back(is_brief ? name.substr(0, name.find_first_of("(<", 1)) : name);
    }
    const size_t shown = page.options().verbose ? names.size() : std::min(names.size(), shown_by_default);

    label(page, finding.severity == Severity::error ? "needs" : "names");
    if (const std::string line = listed(names, shown); line.size() + body_column <= page.options().width) {
        page.write(line).end_line();
        return;
    }
    for (size_t i = 0; i < shown; ++i) page.pad_to(body_column).write(names[i]).end_line();
    if (shown < names.size())
        page.pad_to(body_column).write(fmt::format("and {} more", names.size() - shown)).end_line();
}

/// What else is missing for the same reason.
void write_others(Page& page, const SharedFinding& shared) {
    constexpr size_t shown_by_default = 8;
    std::vector<std::string> names;
    std::set<std::string_view> seen{base_name(shared.finding->library), base_name(shared.finding->file)};
    for (const SymbolNeed& symbol : shared.finding->symbols) seen.insert(symbol.name);
    for (const Finding* other : shared.others) {
        if (!other->library.empty() && !is_conflict(*other) && seen.insert(base_name(other->library)).second)
            names.push_back(other->library);
        for (const SymbolNeed& symbol : other->symbols)
            if (is_about_symbols(*other) && seen.insert(symbol.name).second) names.push_back(display_name(symbol));
    }
    if (names.empty()) return;
    label(page, "also")
        .flow(listed(names, page.options().verbose ? names.size() : shown_by_default) + ", for the same reason",
              body_column)
        .end_line();
}

void write_targets(Page& page, const SharedFinding& shared) {
    std::set<std::string_view> seen;
    std::vector<std::string> names;
    for (const TargetReport* each : shared.targets)
        if (seen.insert(each->path.empty() ? each->target : each->path).second) names.push_back(each->target);
    if (names.size() < 2) return;
    // Two files of one name are told apart by their folder.
    const auto with_folder = [](const std::string& path) {
        return join_path(base_name(directory_of(path)), base_name(path));
    };
    std::ranges::transform(names, names.begin(),
                           short_name(names[0]) == short_name(names[1]) ? +with_folder : short_name);
    label(page, "hits")
        .flow(fmt::format("{}: {}", counted(names.size(), "file"),
                          listed(names, page.options().verbose ? names.size() : 3)),
              body_column)
        .end_line();
}

void write_call(Page& page, const Call& call) {
    label(page, "call")
        .flow(fmt::format("dlopen by {} in process {}, with {}", base_name(call.caller), call.process,
                          listed(call.flags)),
              body_column)
        .end_line();
}

void write_packages(Page& page, const Finding& finding) {
    std::vector<std::string> lines;
    const auto add = [&](const std::string& path, const std::optional<Package>& package) {
        const auto is_namesake = [&](const RelatedFile& other) {
            return other.path != path && base_name(other.path) == base_name(path);
        };
        if (package)
            add_once(lines, fmt::format("{}: {} package {} {}",
                                        std::ranges::any_of(finding.related, is_namesake) ? path : base_name(path),
                                        package->manager_name(), package->name, package->version));
    };
    add(finding.file, finding.package);
    for (const RelatedFile& related : finding.related) add(related.path, related.package);
    if (!lines.empty()) label(page, "from");
    for (const std::string& line : lines) page.flow(line, body_column).end_line();
}

/// A workaround is shown for one command, as an exported variable would reach every later one.
std::string words_to_paste(const Fix& fix, const TargetReport& target) {
    if (fix.prefix.empty()) return fix.command.empty() ? fix.flags : fix.command;
    const bool is_started = target.kind == TargetKind::program || target.kind == TargetKind::script;
    const std::string& program = is_started ? target.path : target.host;
    return fix.prefix + " " + (program.empty() || target.call ? "COMMAND" : shell_path(program));
}

void write_fix(Page& page, const Fix& fix, size_t number, Severity severity, const TargetReport& target) {
    const std::string to_paste = words_to_paste(fix, target);
    const char* ending = to_paste.empty() ? "." : ":";
    label(page, fmt::format("fix {}", number)).flow(fix.summary + (fix.verified ? "" : ending), body_column);
    if (fix.verified)
        page.flow(severity == Severity::error ? "(checked: it then loads):" : "(checked: the warning then goes away):",
                  body_column, Ink::good);
    page.end_line();
    if (!to_paste.empty()) page.pad_to(body_column + 2).write(to_paste, Ink::literal).end_line();
    for (const std::string& detail : fix.details) page.flow(detail, body_column).end_line();
}

}  // namespace

std::string display_name(const SymbolNeed& symbol) {
    const std::string& name = symbol.demangled.empty() ? symbol.name : symbol.demangled;
    return symbol.version.empty() ? name : name + "@" + symbol.version;
}

void write_finding(Page& page, const SharedFinding& shared) {
    const Finding& finding = *shared.finding;
    const TargetReport& target = *shared.targets[0];
    constexpr size_t places_by_default = 8;
    const bool is_message_said = write_headline(page, target, finding);

    if (!finding.file.empty() && (target.kind != TargetKind::missing || has_slash(finding.file))) {
        label(page, "file").write(page.shortened(finding.file));
        page.flow(how_it_came(target, finding.file), body_column, Ink::faint).end_line();
    }
    if (target.call) write_call(page, *target.call);
    if (finding.headline.empty()) write_symbols(page, finding);
    if (!is_message_said || !finding.explanation.empty()) label(page, "why");
    if (!is_message_said) page.flow(finding.message + ".", body_column).end_line();
    // Whoever only installed it needs the first of the loader's details, and not all of them.
    const bool is_brief = !finding.headline.empty() && finding.package && !page.options().verbose;
    for (const std::string& sentence :
         std::span(finding.explanation).first(std::min(finding.explanation.size(), is_brief ? 1 : SIZE_MAX)))
        page.flow(sentence, body_column).end_line();
    if (const std::string& words =
            target.call && !target.call->error.empty() ? target.call->error : finding.loader_says;
        !words.empty())
        page.flow(fmt::format("The loader says:  \"{}\"", words), body_column, Ink::faint).end_line();
    if (!finding.headline.empty()) write_symbols(page, finding);
    write_others(page, shared);
    write_targets(page, shared);
    write_packages(page, finding);
    if (!finding.searched.empty()) {
        const std::vector<std::string>& places = finding.searched;
        label(page, "looked")
            .flow("in " + listed(places, page.options().verbose ? places.size() : places_by_default), body_column)
            .end_line();
    }

    if (!finding.fixes.empty()) page.end_line();
    for (size_t i = 0; i < finding.fixes.size(); ++i)
        write_fix(page, finding.fixes[i], i + 1, finding.severity, target);
    page.end_line();
}

std::string finding_as_text(const SharedFinding& shared) {
    Page page({});
    write_finding(page, shared);
    return page.take();
}

}  // namespace libdoctor
