#include "report/text.h"

#include <array>
#include <map>

#include <fmt/format.h>

#include "findings/kinds.h"
#include "findings/not_checked.h"
#include "report/formats.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool is_shown(const Finding& finding, const TextOptions& options) {
    return options.verbose || finding.severity != Severity::note;
}

std::string count_of(Verdict verdict, size_t count) {
    constexpr std::array one{"loads", "is known to fail", "needs a host", "cannot be checked here"};
    constexpr std::array many{"load", "are known to fail", "need a host", "cannot be checked here"};
    return fmt::format("{} {}", count, (count == 1 ? one : many).at(static_cast<size_t>(verdict)));
}

void write_opened_by_name(Page& page, const TargetReport& target) {
    constexpr size_t shown_by_default = 4;
    std::array<std::vector<std::string>, 2> names;
    for (const LoadedObject& object : target.objects)
        for (const Dependency& open : object.opens) add_once(names.at(open.path.empty() ? 1 : 0), open.name);
    const size_t most = page.options().verbose ? SIZE_MAX : shown_by_default;
    if (!names[0].empty()) page.end_line().flow(fmt::format("At run time it opens {}.", listed(names[0], most)), 2);
    if (!names[1].empty())
        page.end_line().flow(fmt::format("At run time it may open {}, which {} not found.", listed(names[1], most),
                                         names[1].size() == 1 ? "was" : "were"),
                             2);
}

void write_verdict(Page& page, const TargetReport& target) {
    if (target.verdict == Verdict::fails) {
        page.write("known:", Ink::caution)
            .flow(target.target + " fails, but its findings are in the baseline or ignored", 2)
            .end_line();
        return;
    }
    const bool is_sure = target.verdict == Verdict::loads;
    std::string text = target.target;
    if (!has_slash(target.target) && !target.path.empty() && page.shortened(target.path) != "./" + text)
        text += " (" + target.path + ")";
    if (target.kind == TargetKind::static_program)
        text += " is a static program, and needs no libraries";
    else if (target.verdict == Verdict::needs_host)
        text += " needs a host program";
    else if (is_sure && target.kind == TargetKind::script)
        text += fmt::format(" is a script, and its {} {} loads",
                            target.objects.at(1).via == "interpreter" ? "interpreter" : "program",
                            target.objects.at(1).path);
    else if (is_sure)
        text += fmt::format(" loads{} ({})", target.host.empty() ? "" : " in " + target.host,
                            counted(target.objects.size() - 1, "library"));
    page.write(target.verdict == Verdict::unknown ? "unknown:" : "ok:", is_sure ? Ink::good : Ink::caution)
        .flow(text, 2);
    write_opened_by_name(page, target);
    page.end_line();
}

/// A target that stands for a package with a fault that stops nothing from loading.
bool is_harmless_damage(const TargetReport& target) {
    return target.verdict == Verdict::unknown && !target.findings.empty() &&
           target.findings[0].code == Code::package_damaged;
}

bool has_verdict_to_tell(const TargetReport& target) {
    return !is_loud(target) && !is_inactive(target) && !is_harmless_damage(target);
}

void write_harmless_damage(Page& page, const Report& report) {
    std::vector<std::string> headlines;
    for (const TargetReport& target : report.targets)
        if (is_harmless_damage(target)) add_once(headlines, target.findings[0].headline);
    if (headlines.empty() || page.options().verbose) return;
    page.write("damaged:", Ink::caution).flow(listed(headlines) + ". Use -v for details.", 2).end_line();
}

void write_bindings(Page& page, const TargetReport& target) {
    if (!target.bindings) return;
    for (const SymbolBinding& binding : *target.bindings)
        page.write(fmt::format("  {}: {} -> {}", binding.from, display_name({binding.symbol, binding.version}),
                               binding.to.empty() ? "unbound" : binding.to))
            .end_line();
}

void write_each_target(Page& page, const Report& report) {
    const std::vector<SharedFinding> groups = group_findings(report.targets, page.options().verbose);
    auto next = groups.begin();
    for (const TargetReport& target : report.targets) {
        const bool is_listed =
            is_loud(target) || (!page.options().quiet && (page.options().verbose || !is_inactive(target)));
        if (is_listed && has_verdict_to_tell(target)) write_verdict(page, target);
        for (; next != groups.end() && next->targets[0] == &target; ++next)
            if (is_listed) write_finding(page, *next);
        if (is_listed) write_remarks(page, target);
        write_bindings(page, target);
    }
}

/// One line for all the targets of which there is nothing to say.
void write_tally(Page& page, const Report& report) {
    std::map<Verdict, size_t> counts;
    std::set<std::pair<std::string_view, std::string_view>> packages;
    for (const TargetReport& target : report.targets) {
        if (!has_verdict_to_tell(target)) continue;
        ++counts[target.verdict];
        if (target.package) packages.emplace(target.package->manager, target.package->name);
    }
    if (counts.empty()) return;
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [verdict, count] : counts) parts.push_back(count_of(verdict, count));
    const bool is_unknown = counts.size() == 1 && counts.contains(Verdict::unknown);
    page.new_paragraph();
    page.write(is_unknown ? "unknown: " : "ok: ", is_unknown ? Ink::caution : Ink::good)
        .write(fmt::format("{}{}. Use -v to list them.", listed(parts, 4),
                           packages.empty() ? "" : ", from " + counted(packages.size(), "package")))
        .end_line();
}

/// For a tree: errors before warnings, and then by cause and package.
void write_by_cause(Page& page, const Report& report) {
    std::vector<SharedFinding> groups = group_findings(report.targets, false);
    std::ranges::stable_sort(groups, {}, [](const SharedFinding& shared) {
        const Finding& finding = *shared.finding;
        return std::tuple(finding.severity != Severity::error, finding.code, finding.cause,
                          finding.package ? std::string_view(finding.package->name) : "");
    });
    for (const SharedFinding& shared : groups) {
        write_finding(page, shared);
        write_remarks(page, *shared.targets[0]);
    }
    for (const TargetReport& target : report.targets) write_bindings(page, target);
}

/// Of an import the question is whether it works, and not how each of its files does.
void write_imports(Page& page, const Report& report) {
    struct Outcome {
        bool is_sure = true;
        size_t files = 0;
        std::string python;
    };
    std::map<std::string_view, Outcome> outcomes;
    for (const TargetReport& target : report.targets) {
        if (!target.imported_for) continue;
        Outcome& outcome = outcomes[target.imported_for->name];
        const bool is_unfollowed =
            target.verdict == Verdict::unknown && target.kind == TargetKind::script && target.findings.empty();
        outcome.is_sure = outcome.is_sure && !is_loud(target) && !is_unfollowed;
        if (is_unfollowed) {
            page.write("unknown: ", Ink::caution).write(title_of(*target.imported_for)).end_line();
            write_remarks(page, target);
        }
        if (target.verdict != Verdict::loads) continue;
        outcome.files += target.kind == TargetKind::library ? 1 : 0;
        outcome.python = target.kind == TargetKind::library ? target.host : target.path;
    }
    for (const auto& [name, outcome] : outcomes) {
        if (!outcome.is_sure) continue;
        page.write("ok: ", Ink::good).write(title_of({std::string(name)}) + ": ");
        if (outcome.files > 0)
            page.write(fmt::format("{} {}{}", counted(outcome.files, "file"), outcome.files == 1 ? "loads" : "load",
                                   outcome.python.empty() ? "" : " in " + outcome.python));
        else
            page.write(fmt::format("it has no native code of its own{}",
                                   outcome.python.empty() ? "" : ", and " + outcome.python + " loads"));
        page.end_line();
    }
}

}  // namespace

void write_findings(Page& page, const TargetReport& target) {
    for (const SharedFinding& shared : group_findings({&target, 1}, page.options().verbose))
        write_finding(page, shared);
}

void write_shared_findings(Page& page, const Report& report) {
    for (const SharedFinding& shared : group_findings(report.targets, page.options().verbose))
        write_finding(page, shared);
}

void write_remarks(Page& page, const TargetReport& target) {
    for (const std::string& remark : target.remarks)
        if (page.is_news(remark)) page.flow(remark, 2).end_line();
}

void write_summary(Page& page, const Report& report) {
    std::vector<std::string> counts;
    size_t total = 0;
    const std::vector<SharedFinding> groups = group_findings(report.targets, page.options().verbose);
    const auto severity_of = [](const SharedFinding& shared) { return shared.finding->severity; };
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note})
        if (const auto count = static_cast<size_t>(std::ranges::count(groups, severity, severity_of)); count > 0) {
            counts.push_back(counted(count, name_of(severity)));
            total += count;
        }
    if (!page.options().quiet) write_inactive(page, report);
    if (!page.options().quiet) write_harmless_damage(page, report);
    if (!report.not_checked.empty())
        page.write("not checked:", Ink::caution)
            .flow(describe_not_checked(report.not_checked, page.options().verbose ? SIZE_MAX : 3), 2)
            .end_line();
    for (const std::string& entry : report.stale_baseline_entries)
        page.write("No longer occurs, so remove it from the baseline: ", Ink::good).write(entry).end_line();
    if (counts.empty()) return;
    page.new_paragraph();
    page.write(listed(counts), Ink::strong);
    if (report.targets.size() > 1 && !report.targets[0].imported_for && !report.run)
        page.write(" in " + counted(report.targets.size(), "target"));
    page.write(".");
    for (const TargetReport& target : report.targets) {
        if (target.findings.empty() || !is_shown(target.findings[0], page.options())) continue;
        const Finding& first = target.findings[0];
        const bool has_cause = first.cause != Cause::none && first.cause != Cause::unknown;
        page.write(total == 1 ? " For more about it: " : " For more about the first: ");
        page.write(fmt::format("libdoctor explain {}", has_cause ? name_of(first.cause) : name_of(first.code)),
                   Ink::literal);
        break;
    }
    page.end_line();
}

std::string render_text(const Report& report, const TextOptions& options) {
    constexpr size_t most_listed = 8;
    Page page(options);
    // A few files are listed one by one, and a tree is summed up.
    const bool is_of_imports =
        std::ranges::all_of(report.targets, [](auto& target) { return target.imported_for.has_value(); });
    if (options.verbose || (report.targets.size() <= most_listed && !is_of_imports)) {
        write_each_target(page, report);
    } else {
        write_by_cause(page, report);
        if (!options.quiet) (is_of_imports ? write_imports : write_tally)(page, report);
    }
    write_summary(page, report);
    return page.take();
}

std::string render_checkup(const Report& report, const TextOptions& options) {
    constexpr size_t text_column = 11;
    Page page(options);
    for (const Fact& fact : options.quiet ? std::vector<Fact>() : report.checkup)
        page.write(fact.topic, Ink::strong).flow(fact.text, text_column).end_line();
    if (options.verbose)
        write_each_target(page, report);
    else
        write_by_cause(page, report);
    if (std::ranges::any_of(report.targets, is_loud)) {
        write_summary(page, report);
    } else if (!options.quiet) {
        write_harmless_damage(page, report);
        page.write("ok: ", Ink::good)
            .write("no problem was found. To check one thing, name it: libdoctor FILE, PACKAGE or MESSAGE")
            .end_line();
    }
    return page.take();
}

}  // namespace libdoctor
