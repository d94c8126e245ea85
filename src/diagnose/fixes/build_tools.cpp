#include "diagnose/fixes/build_tools.h"

#include <array>

#include <fmt/format.h>

#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct BuildTool {
    std::string_view marks;      ///< Files in a folder above what it builds.
    std::string_view rpath;      ///< {} stands for the entry,
    std::string_view link_flag;  ///< or for any other flag of the linker.
};

constexpr BuildTool go_tool{"", "In Go: #cgo LDFLAGS: -Wl,-rpath,{}", "In Go: #cgo LDFLAGS: {}"};
constexpr auto build_tools = std::to_array<BuildTool>({
    {"CMakeCache.txt", R"(In CMake: list(APPEND CMAKE_BUILD_RPATH "{}"), and the same for CMAKE_INSTALL_RPATH)",
     R"(In CMake: target_link_libraries(TARGET PRIVATE "{}"))"},
    {"meson-info", "In Meson: build_rpath: '{}', and the same for install_rpath", "In Meson: link_args: ['{}']"},
    {"Cargo.toml", R"(In build.rs: println!("cargo:rustc-link-arg=-Wl,-rpath,{}");)",
     R"(In build.rs: println!("cargo:rustc-link-arg={}");)"},
    {"binding.gyp", R"(In binding.gyp: "ldflags": ["-Wl,-rpath,'{}'"], with $$ for each $)",
     R"(In binding.gyp: "libraries": ["{}"])"},
});

const BuildTool* build_tool_of(const Context& context, const std::string& path) {
    constexpr int most_levels = 5;
    const FilePointer file = context.loader.store().peek(context.files(), path).or_empty();
    if (file && file->any_binary() != nullptr && !file->any_binary()->section(".go.buildinfo").empty()) return &go_tool;
    std::string folder = directory_of(context.files().tidy(path));
    for (int level = 0; level < most_levels; ++level, folder = directory_of(folder))
        for (const BuildTool& tool : build_tools)
            if (context.files().status(join_path(folder, tool.marks))) return &tool;
    return nullptr;
}

bool is_about_libc(const Finding& finding) {
    return finding.code == Code::interpreter_not_found ||
           (finding.code == Code::version_not_found && is_part_of_libc(finding.library));
}

}  // namespace

bool is_in_build_tree(const Context& context, const std::string& path) {
    return build_tool_of(context, path) != nullptr;
}

void translate_for_build_tool(const Context& context, Draft& draft) {
    const BuildTool* tool = is_absolute(draft.finding.file) ? build_tool_of(context, draft.finding.file) : nullptr;
    if (tool == nullptr) return;
    if (tool == &go_tool && is_about_libc(draft.finding))
        draft.proposals.insert(draft.proposals.begin(),
                               {{.summary = "Rebuild it without cgo, so that it needs no C library",
                                 .command = "CGO_ENABLED=0 go build",
                                 .details = {"This works unless the program or one of its packages calls C code."}}});
    for (Proposal& proposal : draft.proposals) {
        if (proposal.fix.kind != FixKind::rebuild) continue;
        std::vector<std::string>& details = proposal.fix.details;
        const bool names_target =
            std::ranges::any_of(details, [](const std::string& each) { return each.starts_with("In CMake"); });
        const std::string flags = replace_all(proposal.fix.flags, "'", "");
        constexpr std::string_view rpath = "-Wl,-rpath,";
        const size_t at = flags.find(rpath);
        if (at != std::string::npos) details.push_back(replace_all(tool->rpath, "{}", flags.substr(at + rpath.size())));
        for (const std::string_view flag : split_words(std::string_view(flags).substr(0, at)))
            if (matches_any(flag, "-l* -L*") && (!names_target || tool != build_tools.data()))
                details.push_back(replace_all(tool->link_flag, "{}", flag));
    }
}

}  // namespace libdoctor
