#include <fmt/format.h>

#include "findings/kinds.h"
#include "report/formats.h"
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

/// Where packages are known, a file of Python's is shown from the top of the site.
std::string short_path(const std::string& path) {
    constexpr std::string_view site = "-packages/";
    const size_t at = path.rfind(site);
    return at == std::string::npos ? path : path.substr(at + site.size());
}

std::string gpu_headline(const TargetReport& target, const Finding& finding) {
    const bool is_of_a_library =
        finding.cause == Cause::no_kernel_image && finding.file != target.path && target.kind != TargetKind::logged;
    return target.target + (is_of_a_library ? " may fail on the GPU" : " cannot use the GPU");
}

std::string headline(const TargetReport& target, const Finding& finding) {
    const bool is_imported =
        target.imported_for && target.imported_for->is_certain && finding.severity == Severity::error;
    if (finding.code == Code::gpu_mismatch && finding.severity != Severity::note) return gpu_headline(target, finding);
    const std::string cause = finding.headline.empty() ? "" : ": " + finding.headline;
    if (is_imported) return fmt::format("{} fails{}", title_of(*target.imported_for), cause);
    if (!cause.empty() && !finding.inactive &&
        (finding.severity == Severity::error || finding.code == Code::package_damaged))
        return finding.code == Code::package_damaged && finding.symbols.empty()
                   ? finding.headline
                   : fmt::format("{} fails{}", short_path(target.target), cause);
    if (finding.code == Code::crash) return target.target + " crashed";
    if (finding.code == Code::policy_violation) return target.target + " asks too much of other systems";
    if (finding.code == Code::bad_file && finding.file == target.path &&
        (finding.cause == Cause::unreadable || finding.cause == Cause::permission))
        return target.target + " could not be checked";
    if (finding.inactive) return target.target + " is an optional part, and inactive";
    if (target.kind == TargetKind::archive) return target.target + " is damaged";
    if (target.call && target.call->failed && finding.severity == Severity::note)
        return target.target + " was tried in vain";
    if (finding.code == Code::not_loadable && finding.cause == Cause::host_version &&
        finding.severity == Severity::error)
        return target.target + " is refused by its host";
    if (target.call && !target.call->failed && finding.severity == Severity::error)
        return target.target + " can be opened, but it cannot run to the end";
    if (finding.severity != Severity::error)
        return target.target + (finding.severity == Severity::warning ? " may misbehave" : " could be tidier");
    if (is_conflict(finding)) return target.target + " failed as it ran";
    if (target.kind == TargetKind::logged) return target.target + " did not load";
    if (target.kind == TargetKind::missing)
        return target.target + (finding.cause == Cause::absent ? " was not found" : " is out of the loader's reach");
    if (target.kind == TargetKind::library) return target.target + " was found, but it cannot be loaded";

    return target.target + (is_unbound_call(finding) ? " starts, but it cannot run to the end" : " cannot start");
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
    std::set<std::string_view> seen{shared.finding->library};
    for (const SymbolNeed& symbol : shared.finding->symbols) seen.insert(symbol.name);
    for (const Finding* other : shared.others) {
        if (!other->library.empty() && !is_conflict(*other) && seen.insert(other->library).second)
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
        if (package)
            add_once(lines, fmt::format("{}: {} package {} {}", base_name(path), package->manager_name(), package->name,
                                        package->version));
    };
    add(finding.file, finding.package);
    for (const RelatedFile& related : finding.related) add(related.path, related.package);
    if (!lines.empty()) label(page, "from");
    for (const std::string& line : lines) page.pad_to(body_column).write(trim(line)).end_line();
}

/// A workaround is shown for one command, as an exported variable would reach every later one.
std::string words_to_paste(const Fix& fix, const TargetReport& target) {
    if (fix.prefix.empty()) return fix.command.empty() ? fix.flags : fix.command;
    const bool is_started = target.kind == TargetKind::program || target.kind == TargetKind::script;
    const std::string& program = is_started ? target.path : target.host;
    return fix.prefix + " " + (program.empty() ? "COMMAND" : shell_path(program));
}

void write_fix(Page& page, const Fix& fix, size_t number, Severity severity, const TargetReport& target) {
    const std::string to_paste = words_to_paste(fix, target);
    const char* ending = to_paste.empty() ? "." : ":";
    label(page, fmt::format("fix {}", number)).flow(fix.summary + (fix.verified ? "" : ending), body_column);
    if (fix.verified)
        page.flow(severity == Severity::error ? "(checked: it then loads):" : "(checked: this then goes away):",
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
    page.new_paragraph();
    page.write(fmt::format("{}: ", name_of(finding.severity)), ink_of(finding.severity))
        .write(headline(target, finding), Ink::strong);
    const std::string tag = finding.cause == Cause::none
                                ? fmt::format("[{}]", name_of(finding.code))
                                : fmt::format("[{}: {}]", name_of(finding.code), name_of(finding.cause));
    page.write("  ")
        .pad_to(page.options().width - std::min(tag.size(), page.options().width))
        .write(tag, Ink::faint)
        .end_line()
        .end_line();

    if (!finding.file.empty() && (target.kind != TargetKind::missing || has_slash(finding.file)))
        label(page, "file").write(finding.file).write(how_it_came(target, finding.file), Ink::faint).end_line();
    if (target.call) write_call(page, *target.call);
    if (finding.headline.empty()) write_symbols(page, finding);
    label(page, "why").flow(finding.message + ".", body_column).end_line();
    // Whoever only installed it needs the first of the loader's details, and not all of them.
    const bool is_brief = !finding.headline.empty() && finding.package && !page.options().verbose;
    for (const std::string& sentence :
         std::span(finding.explanation).first(std::min(finding.explanation.size(), is_brief ? 1 : SIZE_MAX)))
        page.flow(sentence, body_column).end_line();
    if (const std::string& words =
            target.call && !target.call->error.empty() ? target.call->error : finding.loader_says;
        !words.empty())
        page.flow(fmt::format("The loader's words: \"{}\"", words), body_column, Ink::faint).end_line();
    if (!finding.headline.empty()) write_symbols(page, finding);
    write_others(page, shared);
    if (shared.targets.size() > 1) {
        std::vector<std::string> names;
        for (const TargetReport* each : shared.targets)
            names.push_back(finding.package ? short_path(each->target) : each->target);
        label(page, "hits")
            .flow(fmt::format("{}: {}", counted(names.size(), "target"),
                              listed(names, page.options().verbose ? names.size() : 3)),
                  body_column)
            .end_line();
    }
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
