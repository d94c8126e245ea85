#include "jobs/explain/host_search.h"

#include <array>

#include <fmt/format.h>

#include "environment/packages/distribution.h"
#include "jobs/explain/text_only.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// How one host looks for a library.
struct SearchHabit {
    Searcher searcher;
    std::string_view name;
    std::string_view programs;
    std::string_view prefix;  ///< Of the file that it wants.
    std::string_view rule;
    std::string_view fix;
    std::string_view flags;  ///< {} stands for the library's folder.
};

constexpr auto habits = std::to_array<SearchHabit>({
    {Searcher::java, "Java", "java", "lib",
     "System.loadLibrary looks only in java.library.path, and only for that name.", "Start Java with this option",
     "-Djava.library.path={}"},
    {Searcher::jna, "JNA", "", "lib",
     "JNA looks in jna.library.path, then asks the loader, and then looks in the jars.", "Start Java with this option",
     "-Djna.library.path={}"},
    {Searcher::dotnet, ".NET", "", "lib",
     ".NET looks beside the application and in its packages' runtimes folders, and then asks the loader.",
     "Copy it beside the application, or put this before the command", "LD_LIBRARY_PATH={}"},
    {Searcher::lua, "Lua", "lua lua5* luajit*", "",
     "require looks for a compiled module only where package.cpath says.", "Put this before the command",
     "LUA_CPATH={}/?.so;;"},
    {Searcher::perl, "Perl", "perl perl5*", "",
     "Perl looks for a module's compiled part below auto/ in each folder of @INC.",
     "Install the module, so that this file goes to its place", ""},
    {Searcher::find_library, "find_library", "", "lib",
     "ctypes.util.find_library asks ldconfig and the linker. It does not search an environment's own folders.",
     "Put this before the command", "LD_LIBRARY_PATH={}"},
    {Searcher::linker, "the linker", "", "lib",
     "The linker looks in the folders given with -L and in LIBRARY_PATH, and not in LD_LIBRARY_PATH.",
     "Add this to the link command", "-L{}"},
});

class HostSearch {
public:
    HostSearch(const LoggedFailure& failure, Reproducer& reproducer)
        : failure_(failure),
          reproducer_(reproducer),
          files_(reproducer.files()),
          habit_(*std::ranges::find(habits, failure.searcher, &SearchHabit::searcher)) {
        const std::string_view given = failure.library;
        if (!is_library_name(given))
            failure_.library = fmt::format(
                "{}{}.so", given.starts_with("lib") && failure.searcher != Searcher::linker ? "" : habit_.prefix,
                given);
    }

    TargetReport run() {
        for (const std::string& path : namesakes_in(own_folders())) {
            const bool has_wanted_name =
                base_name(path) == base_name(failure_.library) || failure_.searcher == Searcher::dotnet;
            if (!has_wanted_name) return misnamed(path);
            if (std::optional<TargetReport> report = reproducer_.judge(path);
                report && report->verdict == Verdict::fails)
                return std::move(*report);
        }
        for (const std::string& path : namesakes_in(folders_nearby()))
            if (base_name(path) == failure_.library) return out_of_reach(path);
        std::optional<TargetReport> report = reproducer_.judge(failure_.library);
        if (report && report->verdict != Verdict::fails && !report->path.empty()) return out_of_reach(report->path);
        if (!report || report->findings.empty()) return absent({});
        const Finding& first = report->findings[0];
        if (report->kind != TargetKind::missing) return std::move(*report);
        if (first.cause == Cause::off_path && !first.related.empty()) return out_of_reach(first.related[0].path);
        if (failure_.searcher == Searcher::linker && !first.related.empty())
            return without_headers(first.related[0].path);
        return first.cause == Cause::absent ? absent(first.fixes) : std::move(*report);
    }

private:
    std::vector<std::string> own_folders() const {
        std::vector<std::string> folders;
        for (const std::string& folder : failure_.directories) folders.push_back(files_.tidy(folder));
        if (has_slash(failure_.library)) folders.push_back(files_.tidy(directory_of(failure_.library)));
        if (failure_.searcher != Searcher::dotnet) return folders;
        const std::string& host = reproducer_.settings().host;
        const std::string top = host.empty() ? files_.working_directory() : directory_of(files_.tidy(host));
        const std::string_view processor = this_machine().processor == "aarch64" ? "arm64" : "x64";
        for (const char* below : {"", "/bin/*/*"}) {
            folders.push_back(top + below);
            folders.push_back(fmt::format("{}{}/runtimes/linux-{}/native", top, below, processor));
        }
        return folders;
    }

    std::vector<std::string> folders_nearby() const {
        const std::string top = files_.working_directory();
        return top == "/" ? std::vector<std::string>() : std::vector{top, top + "/*", top + "/*/*"};
    }

    std::vector<std::string> namesakes_in(const std::vector<std::string>& patterns) const {
        std::vector<std::string> paths;
        for (const std::string& pattern : patterns)
            for (std::string& path : files_.glob(pattern + (is_dll_name(failure_.library) ? "/*.dll" : "/*.so*")))
                if (library_family(path) == library_family(failure_.library)) paths.push_back(std::move(path));
        std::ranges::stable_partition(
            paths, [&](const std::string& path) { return base_name(path) == base_name(failure_.library); });
        return paths;
    }

    TargetReport report(Cause cause, std::string message, const std::string& path, std::vector<Fix> fixes) const {
        Finding finding{.code = Code::library_not_found,
                        .cause = cause,
                        .file = failure_.library,
                        .library = failure_.library,
                        .message = std::move(message),
                        .explanation = {std::string(habit_.rule)},
                        .fixes = std::move(fixes),
                        .searched = failure_.directories};
        if (!path.empty()) finding.related = {{path, Role::candidate}};
        return {.target = failure_.library,
                .kind = TargetKind::missing,
                .verdict = Verdict::fails,
                .findings = {std::move(finding)}};
    }

    TargetReport misnamed(const std::string& path) const {
        const std::string_view wanted = base_name(failure_.library);
        return report(Cause::missing_soname_link,
                      fmt::format("{} looks for {}, and the file is called {}", habit_.name, wanted, base_name(path)),
                      path,
                      {{FixKind::command, "Give it that name too",
                        fmt::format("ln -s {} {}", shell_path(base_name(path)),
                                    shell_path(join_path(directory_of(path), wanted)))}});
    }

    TargetReport out_of_reach(const std::string& path) const {
        const std::string flags = replace_all(habit_.flags, "{}", directory_of(path));
        // A quoted name would not be an assignment.
        const size_t value = flags.starts_with('-') ? 0 : flags.find('=') + 1;
        return report(
            Cause::off_path,
            fmt::format("{} is in {}, where {} does not look", failure_.library, directory_of(path), habit_.name), path,
            {{.kind = FixKind::command,
              .summary = std::string(habit_.fix),
              .flags = flags.empty() ? "" : flags.substr(0, value) + shell_word(flags.substr(value))}});
    }

    TargetReport without_headers(const std::string& path) const {
        return report(
            Cause::missing_soname_link,
            fmt::format("{} is installed, but the linker needs the name {}, which comes with the development package",
                        base_name(path), failure_.library),
            path,
            {{FixKind::install, "Install the package whose name ends in -dev or -devel. This finds it",
              package_search_command(files_, failure_.library)},
             {.kind = FixKind::rebuild, .summary = "Or link to the file itself", .flags = shell_path(path)}});
    }

    TargetReport absent(std::vector<Fix> fixes) const {
        if (fixes.empty()) fixes = {{FixKind::install, "Install the package that has it"}};
        if (failure_.searcher == Searcher::linker)
            fixes[0].details.emplace_back("Its name usually ends in -dev or -devel.");
        if (failure_.searcher == Searcher::dotnet)
            fixes.insert(fixes.begin(),
                         {FixKind::install,
                          "Add the NuGet package with its native files for Linux, and publish for this system"});
        TargetReport made =
            report(Cause::absent,
                   fmt::format("{} did not find {}, and it was not found here either", habit_.name, failure_.library),
                   "", std::move(fixes));
        made.remarks = {
            "If this happened on another machine, the file may be there and lack a library of its own. Check it "
            "there."};
        return made;
    }

    LoggedFailure failure_;
    Reproducer& reproducer_;
    const FileTree& files_;
    const SearchHabit& habit_;
};

TargetReport undefined_at_link_time(const LoggedFailure& failure, Reproducer& reproducer) {
    const std::string& symbol = failure.package;
    Finding finding{
        .code = Code::undefined_symbol,
        .cause = Cause::unknown,
        .message = fmt::format("No file in the link command defines {}", symbol),
        .symbols = {{symbol.substr(0, symbol.find('@'))}},
        .fixes = {{FixKind::rebuild, "Add the library or object file that defines it, after the files that use it"}}};
    if (has_part(symbol, "cxx11"))
        finding.explanation = {
            "If its library is there, that was built with the old std::string (_GLIBCXX_USE_CXX11_ABI=0)."};
    if (has_part(symbol, "("))
        finding.explanation.emplace_back("If it is a C function, its declaration lacks extern \"C\".");
    if (const std::string provider = reproducer.library_with(finding.symbols[0].name); !provider.empty()) {
        finding.cause = Cause::missing_link;
        finding.explanation = {fmt::format("{} defines it.", provider)};
        finding.related = {{provider, Role::provider}};
        const std::string plain = fmt::format("{}/{}.so", directory_of(provider), library_stem(provider));
        const bool is_of_system = matches_any(provider, "/lib* /usr/lib*") && reproducer.files().is_file(plain) &&
                                  base_name(provider).starts_with("lib");
        finding.fixes = {{.kind = FixKind::rebuild,
                          .summary = "Add this at the end of the link command",
                          .flags = is_of_system ? shell_word(fmt::format("-l{}", library_stem(provider).substr(3)))
                                                : shell_path(provider)}};
    }
    finding.headline = symbol + " is undefined";
    return {
        .target = "the link", .kind = TargetKind::logged, .verdict = Verdict::fails, .findings = {std::move(finding)}};
}

}  // namespace

Searcher searcher_in(std::string_view program) {
    const auto* habit = std::ranges::find_if(
        habits, [&](const SearchHabit& each) { return matches_any(base_name(program), each.programs); });
    return habit == habits.end() ? Searcher::loader : habit->searcher;
}

TargetReport explain_host_search(const LoggedFailure& failure, Reproducer& reproducer) {
    return failure.code == Code::undefined_symbol ? undefined_at_link_time(failure, reproducer)
                                                  : HostSearch(failure, reproducer).run();
}

}  // namespace libdoctor
