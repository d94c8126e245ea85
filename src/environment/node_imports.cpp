#include "environment/node_imports.h"

#include <set>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The quoted names after require, import and from. A line that is a comment is left out.
std::vector<std::string> specifiers_in(std::string_view script) {
    std::vector<std::string> names;
    for (const std::string_view line : split_words(script, "\r\n")) {
        if (trim(line).starts_with("//") || trim(line).starts_with('*')) continue;
        const std::vector<std::string_view> pieces = split(line, "'\"`");
        for (size_t i = 0; i + 2 < pieces.size(); ++i)
            if (const std::string_view lead = trim(pieces[i]); lead.ends_with("require(") ||
                                                               lead.ends_with("import(") || lead.ends_with("import") ||
                                                               lead.ends_with("from"))
                names.emplace_back(pieces[i + 1]);
    }
    return names;
}

std::string file_for(const FileTree& files, const std::string& path) {
    for (const char* ending : {"", ".js", ".mjs", ".cjs", ".node", "/index.js"})
        if (files.is_file(path + ending)) return files.resolved(path + ending);
    return path.ends_with(".node") ? path : "";
}

}  // namespace

NodeImports node_imports_of(const FileTree& files, const std::string& script) {
    constexpr size_t most_scripts = 5000;
    NodeImports imports;
    std::vector<std::string> scripts{files.resolved(script)};
    std::set<std::string> seen{scripts[0]};
    for (size_t next = 0; next < std::min(scripts.size(), most_scripts); ++next) {
        const std::string folder = directory_of(scripts[next]);
        for (const std::string& name : specifiers_in(files.read_text(scripts[next]))) {
            if (name.starts_with('.') || is_absolute(name)) {
                const std::string path = file_for(files, normalize(join_path(folder, name)));
                if (!path.empty() && !path.ends_with(".json") && seen.insert(path).second)
                    (path.ends_with(".node") ? imports.addons : scripts).push_back(path);
            } else if (std::string package =
                           name.substr(0, name.find('/', name.starts_with('@') ? name.find('/') + 1 : 0));
                       !package.empty() && !has_part(package, ":") && seen.insert(package).second) {
                imports.packages.emplace_back(std::move(package), folder);
            }
        }
    }
    imports.is_cut_short = scripts.size() > most_scripts;
    return imports;
}

}  // namespace libdoctor
