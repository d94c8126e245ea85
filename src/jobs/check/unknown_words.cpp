#include "jobs/check/unknown_words.h"

#include <fmt/format.h>

#include "environment/python/search_path.h"
#include "jobs/check/imports.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

class NearNames {
public:
    NearNames(const FileTree& files, const std::string& word) : files_(files), word_(lowercase(word)) {}

    void look_in(const std::string& folder, bool holds_modules = false) {
        for (const DirectoryEntry& entry : files_.list(folder).or_empty())
            consider(holds_modules ? entry.name.substr(0, entry.name.find_first_of(".-")) : entry.name);
    }

    void consider(const std::string& name) {
        const size_t most_typos = word_.size() < 6 ? 1 : 2;
        const bool is_library = is_library_name(name);
        const std::string plain = is_library ? library_family(name) : lowercase(name);
        const std::string wanted = is_library ? library_family(word_) : word_;
        if (name.empty() || plain.size() > wanted.size() + most_typos || wanted.size() > plain.size() + most_typos)
            return;
        if (const size_t distance = edit_distance(plain, wanted);
            distance <= most_typos && distance * 2 < wanted.size())
            near_.emplace(distance, name);
    }

    std::vector<std::string> best() const {
        constexpr size_t most = 4;
        std::vector<std::string> names;
        for (const auto& [distance, name] : near_)
            if (names.size() < most && distance == near_.begin()->first) names.push_back(name);
        return names;
    }

private:
    const FileTree& files_;
    std::string word_;
    std::set<std::pair<size_t, std::string>> near_;
};

}  // namespace

TargetReport unknown_word(Session& session, const std::string& word) {
    const FileTree& files = *session.sysroot.files();
    const Environment& environment = session.settings.environment;
    Finding finding{.code = Code::library_not_found,
                    .cause = Cause::absent,
                    .file = word,
                    .library = word,
                    .message = fmt::format("There is no file, library, program or package called {}", word),
                    .searched = {"the current folder", "the loader's search path", "PATH"}};
    NearNames near(files, word);
    near.look_in(".");
    for (const std::string_view variable : {"PATH", "LD_LIBRARY_PATH"})
        for (const std::string_view folder : split_words(value_of(environment, variable), ":"))
            near.look_in(std::string(folder));
    const Process process = session.loader.load(session.resolve("libc.so.6").launch, {.only_finds_files = true});
    if (process.runtime)
        for (const std::string& folder : process.runtime->default_directories) near.look_in(folder);
    const std::string python = active_python(session.settings, session.sysroot);
    if (files.is_file(python)) {
        finding.searched.push_back("the packages of " + python);
        const PythonPath search(files, environment, python);
        for (const std::string& site : search.sites()) near.look_in(site, true);
    }
    if (session.settings.host.empty()) append(finding.searched, {"node_modules", "R's libraries"});
    near.look_in("node_modules");

    if (const std::vector<std::string> names = near.best(); !names.empty()) {
        finding.explanation = {fmt::format("Similar names: {}.", listed(names, names.size()))};
        finding.fixes = {
            {FixKind::command, fmt::format("If you meant {}", names[0]), "libdoctor " + shell_path(names[0])}};
    }
    finding.fixes.push_back(
        {FixKind::command, "If it is a package of another Python, activate that environment or name it with --host"});
    return session.examiner
        .judge({{.word = word, .kind = TargetKind::missing, .launch = session.base, .failure = finding}})
        .report;
}

}  // namespace libdoctor
