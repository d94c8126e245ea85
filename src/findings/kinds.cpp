#include "findings/kinds.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "support/text.h"

namespace libdoctor {

bool is_conflict(const Finding& finding) {
    return contains(
        std::array{Code::runtime_conflict, Code::duplicate_library, Code::symbol_conflict, Code::stub_library},
        finding.code);
}

bool stops_all_cuda(Code code, Cause cause) {
    return code == Code::gpu_mismatch && cause != Cause::no_kernel_image && cause != Cause::ptx_too_new;
}

bool comes_after_loading(const Finding& finding) { return is_conflict(finding) || finding.code == Code::gpu_mismatch; }

bool is_about_symbols(const Finding& finding) {
    return finding.code == Code::undefined_symbol || finding.cause == Cause::symbol_version;
}

bool is_unbound_call(const Finding& finding) {
    return finding.code == Code::undefined_symbol && !finding.symbols.empty() &&
           std::ranges::all_of(finding.symbols,
                               [](const SymbolNeed& symbol) { return symbol.when == When::first_call; });
}

bool is_loud(const TargetReport& target) {
    return std::ranges::any_of(target.findings, [](auto& finding) { return finding.severity != Severity::note; });
}

void sort_by_severity(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
}

std::string title_of(const ImportedFor& import) {
    const bool is_script = matches_any(import.name, "*.py *.js *.mjs *.cjs") ||
                           (has_part(import.name, "/") && !import.name.starts_with('@'));
    return is_script ? import.name : "import " + import.name;
}

void merge_absent_libraries(TargetReport& target) {
    Finding* first = nullptr;
    std::vector<std::string> names;
    for (Finding& finding : target.findings) {
        if (finding.severity != Severity::error || finding.shared_cause != absent_system_packages) continue;
        add_once(names, finding.library);
        if (first == nullptr)
            first = &finding;
        else
            finding.severity = Severity::note;
    }
    if (names.size() < 2) return;
    first->headline = fmt::format("{} system libraries are not installed", names.size());
    first->message = fmt::format("{} are needed, but not installed", listed(names, names.size()));
    sort_by_severity(target.findings);
}

}  // namespace libdoctor
