#include "report/headlines.h"

#include <array>

#include <fmt/format.h>

#include "findings/kinds.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct Wording {
    Code code;
    Cause cause;
    std::string_view text;
};

/// What follows "NAME" or "FILE needs NAME, which".
constexpr auto library_states = std::to_array<std::pair<Cause, std::string_view>>({
    {Cause::absent, "was not found"},
    {Cause::off_path, "is not on the search path"},
    {Cause::runpath_not_inherited, "is not on its search path"},
    {Cause::environment_ignored, "is on a search path that is ignored"},
    {Cause::bad_search_path, "is missed because the search path is wrong"},
    {Cause::stale_cache, "is not in the loader's cache"},
    {Cause::other_version, "is installed only in another version"},
    {Cause::missing_soname_link, "exists only under another name"},
    {Cause::dangling_link, "is a broken link"},
    {Cause::wrong_architecture, "is installed only for another system"},
    {Cause::permission, "cannot be read"},
    {Cause::build_path, "is not at the recorded path"},
    {Cause::driver, "is part of a driver that is missing"},
    {Cause::vc_runtime, "is part of the Visual C++ Redistributable"},
    {Cause::developer_runtime, "only Visual Studio has"},
    {Cause::windows_feature, "this Windows does not have"},
    {Cause::private_library, "Android hides from apps"},
});

/// What follows the file's name. {library} is the needed name, and {other} the related file.
constexpr auto wordings = std::to_array<Wording>({
    {Code::undefined_symbol, Cause::missing_link, "was found, but it is not linked to {other}"},
    {Code::undefined_symbol, Cause::shadowed, "gets the wrong copy of {other}"},
    {Code::undefined_symbol, Cause::removed, "was built against another release of {other}"},
    {Code::undefined_symbol, Cause::signature, "was built against other headers than {other}"},
    {Code::undefined_symbol, Cause::cxx_abi, "uses another C++ ABI than {other}"},
    {Code::version_not_found, Cause::shadowed, "gets an older copy of {library}"},
    {Code::version_not_found, Cause::too_old, "needs a newer {library}"},
    {Code::interpreter_not_found, Cause::other_libc, "was built for another C library"},
    {Code::runtime_conflict, Cause::mkl, "links MKL in more than one way"},
    {Code::runtime_conflict, Cause::openmp, "loads two OpenMP runtimes"},
    {Code::runtime_conflict, Cause::blas, "loads two BLAS libraries"},
    {Code::runtime_conflict, Cause::mpi, "mixes two MPI implementations"},
    {Code::runtime_conflict, Cause::twins, "loads two libraries that define the same functions"},
    {Code::gpu_mismatch, Cause::no_kernel_image, "has no code for this GPU"},
    {Code::gpu_mismatch, Cause::driver_too_old, "needs a newer NVIDIA driver"},
    {Code::gpu_mismatch, Cause::ptx_too_new, "needs a newer NVIDIA driver for its PTX"},
});

/// Empty where the finding's own message has to do.
std::string predicate_of(const TargetReport& target, const Finding& finding) {
    const std::string library(base_name(finding.library));
    const auto* state = std::ranges::find(library_states, finding.cause, &std::pair<Cause, std::string_view>::first);
    if (finding.code == Code::library_not_found && state != library_states.end() && !library.empty())
        return target.kind == TargetKind::missing ? std::string(state->second)
                                                  : fmt::format("needs {}, which {}", library, state->second);
    const std::string_view other = finding.related.empty() ? "" : base_name(finding.related[0].path);
    for (const auto& [code, cause, text] : wordings)
        if (code == finding.code && cause == finding.cause && (!other.empty() || !has_part(text, "{other}")) &&
            (!library.empty() || !has_part(text, "{library}")))
            return replace_all(replace_all(text, "{other}", other), "{library}", library);
    return {};
}

}  // namespace

std::string short_name(const std::string& path) {
    constexpr size_t longest = 40;
    std::string name = path;
    for (const std::string_view top : {"-packages/", "node_modules/"})
        if (const size_t at = name.rfind(top); at != std::string::npos) name.erase(0, at + top.size());
    return name.size() > longest && has_slash(name) ? std::string(base_name(name)) : name;
}

std::string headline_of(const TargetReport& target, const Finding& finding) {
    const bool is_error = finding.severity == Severity::error;
    const bool is_imported = target.imported_for && target.imported_for->is_certain && is_error;
    const std::string name = is_imported ? title_of(*target.imported_for) : short_name(target.target);
    if (finding.inactive) return name + " is an optional part that cannot load here";
    if (target.call && target.call->failed && finding.severity == Severity::note)
        return name + " could not be opened, and the program continued";
    if (!finding.headline.empty() && !is_imported && finding.code == Code::package_damaged && finding.symbols.empty())
        return finding.headline;
    if (!finding.headline.empty() && is_error) return fmt::format("{} fails: {}", name, finding.headline);

    const std::string predicate = finding.severity == Severity::note ? "" : predicate_of(target, finding);
    const std::string_view file = base_name(finding.file);
    const bool is_own = file.empty() || file == base_name(target.path) || file == base_name(target.target) ||
                        finding.code == Code::runtime_conflict;
    if (is_own && !is_imported && !predicate.empty()) return name + " " + predicate;
    std::string fault = predicate.empty() ? finding.message : fmt::format("{} {}", file, predicate);
    if (!is_imported && has_part(fault, base_name(target.target))) return fault;
    return fmt::format("{}{}: {}", name, is_error ? " fails" : "", fault);
}

}  // namespace libdoctor
