#include "jobs/explain/entry_points.h"

#include <fmt/format.h>

#include "support/demangle.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void say_why_hidden(Finding& finding, const Binary& library, const std::string& symbol) {
    const std::string mangled = fmt::format("_Z{}{}", symbol.size(), symbol);
    const auto is_it = [&](const Definition& each) { return each.name == symbol || each.name.starts_with(mangled); };
    const std::vector<Definition> exports = library.exports();
    if (const auto found = std::ranges::find_if(exports, is_it); found != exports.end()) {
        finding.cause = Cause::c_linkage;
        finding.explanation = {
            fmt::format("It has {} as a C++ function, under the name {}.", demangle(found->name), found->name)};
        finding.fixes = {{FixKind::rebuild, fmt::format("Declare {} as extern \"C\", and rebuild it", symbol)}};
    } else if (std::ranges::any_of(library.unexported(), is_it)) {
        finding.cause = Cause::not_exported;
        finding.explanation = {"It has that function, but does not export it."};
        finding.fixes = {
            {FixKind::rebuild, fmt::format("Give {} default visibility, without static, and rebuild it", symbol)}};
    }
}

}  // namespace

bool is_entry_point_name(std::string_view symbol) {
    return matches_any(symbol, "PyInit_* boot_* Init_* luaopen_* *_register_module_v* *get_module Pg_magic_func");
}

std::optional<TargetReport> missed_entry_point(const LoggedFailure& failure, Session& session) {
    if (failure.symbols.size() != 1 || !failure.program.empty() || !has_slash(failure.file)) return std::nullopt;
    const std::string path = session.sysroot.files()->tidy(failure.file);
    const std::string& symbol = failure.symbols[0];
    const FilePointer file = session.loader.store().open(*session.sysroot.files(), path).or_empty();
    const Binary* library = file ? file->any_binary() : nullptr;
    if (library == nullptr || library->is_program() || library->has_export(std::string_view(symbol)) ||
        std::ranges::any_of(library->references(), [&](const Reference& each) { return each.name.text() == symbol; }))
        return std::nullopt;
    Finding finding{
        .code = Code::undefined_symbol,
        .cause = Cause::entry_point,
        .file = path,
        .message = fmt::format("{} was opened, but it does not export {}", base_name(path), symbol),
        .explanation = {"The program asked for that function with dlsym.",
                        "It may be older than the release that the program expects, or not a plugin for that program."},
        .loader_says = failure.line,
        .symbols = {{symbol}},
        .fixes = {{FixKind::install, "Upgrade it, or install the release that the program was written for"}},
        .package = session.packages.name_of_owner(path),
        .headline = fmt::format("it has no function {}", symbol)};
    say_why_hidden(finding, *library, symbol);
    return TargetReport{
        .target = failure.file, .path = path, .verdict = Verdict::fails, .findings = {std::move(finding)}};
}

}  // namespace libdoctor
