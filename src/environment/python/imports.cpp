#include "environment/python/imports.h"

#include <array>
#include <deque>
#include <map>
#include <utility>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct Import {
    std::string module;
    bool is_certain = false;
};

std::string dotted(std::string_view package, std::string_view name) {
    return std::string(package) + (package.empty() || name.empty() ? "" : ".") + std::string(name);
}

/// "..x" in the package a.b is a.x.
std::string absolute_module(std::string_view name, std::string_view package) {
    if (!name.starts_with('.')) return std::string(name);
    for (name.remove_prefix(1); name.starts_with('.'); name.remove_prefix(1))
        package = package.substr(0, has_part(package, ".") ? package.rfind('.') : 0);
    return dotted(package, name);
}

struct ImportStatement {
    std::string text;
    bool is_certain = false;
};

/// Finds the lines that import, and joins those that continue in brackets. Comments and long strings are left out.
class ImportScanner {
public:
    std::vector<ImportStatement> scan(std::string_view script) {
        for (const std::string_view whole : split(script, "\n")) {
            const size_t quotes = whole.find(R"(""")");
            const bool was_in_string = is_in_string_;
            if (quotes != std::string_view::npos && quotes == whole.rfind(R"(""")")) is_in_string_ = !is_in_string_;
            if (!was_in_string) take(whole.substr(0, std::min(whole.find('#'), whole.find(';'))));
        }
        return std::move(statements_);
    }

private:
    enum class Block : uint8_t { other, attempt, handler };

    void take(std::string_view line) {
        const std::string_view text = trim(line);
        if (text.empty()) return;
        if (is_open_) {
            statements_.back().text += line;
            is_open_ = !has_part(line, ")");
            return;
        }
        const auto indent = static_cast<size_t>(text.data() - line.data());
        if (indent == 0) start_block(text);
        if (block_ == Block::attempt && body_indent_ == 0) body_indent_ = indent;
        // A handler that raises again only improves the message, as NumPy's does.
        if (block_ == Block::handler && indent > 0 && matches_any(text, "raise raise?*") && !text.starts_with("raise_"))
            for (const size_t attempted : std::exchange(attempted_, {})) statements_[attempted].is_certain = true;
        if (!text.starts_with("import ") && !text.starts_with("from ")) return;
        if (block_ == Block::attempt && indent == body_indent_) attempted_.push_back(statements_.size());
        statements_.push_back({std::string(text), indent == 0});
        is_open_ = has_part(line, "(") && !has_part(line, ")");
    }

    void start_block(std::string_view text) {
        block_ = text.starts_with("except") ? Block::handler : Block::other;
        if (block_ == Block::other) attempted_.clear();
        if (text == "try:") block_ = Block::attempt;
        body_indent_ = 0;
    }

    std::vector<ImportStatement> statements_;
    std::vector<size_t> attempted_;  ///< The statements right inside the last try at the top level.
    Block block_ = Block::other;
    size_t body_indent_ = 0;
    bool is_open_ = false;
    bool is_in_string_ = false;
};

/// What follows "import" in a "from" statement may be a module too, so it is listed as one.
std::vector<Import> imports_in(std::string_view script, std::string_view package) {
    constexpr size_t longest_name = 255;
    std::vector<Import> imports;
    for (const auto& [statement, is_certain] : ImportScanner().scan(script)) {
        const std::vector<std::string_view> words = split_words(statement, " \t\r,()\\");
        const bool is_from = words[0] == "from";
        if (is_from && (words.size() < 4 || words[2] != "import" || words[1].size() > longest_name)) continue;
        const std::string source = is_from ? absolute_module(words[1], package) : "";
        if (is_from) imports.push_back({source, is_certain});
        for (size_t i = is_from ? 3 : 1; i < words.size(); ++i)
            if (words[i] != "as" && words[i - 1] != "as") imports.push_back({dotted(source, words[i]), is_certain});
    }
    return imports;
}

bool opens_libraries(std::string_view script) {
    constexpr std::array words{"CDLL", "LoadLibrary", "load_library", "dlopen"};
    return std::ranges::any_of(words,
                               [&](const char* word) { return find_bytes(script, word) != std::string_view::npos; });
}

struct ModuleScript {
    bool exists = false;
    std::string loading_code;
    std::vector<Import> imports;
};

ModuleScript read_module(const FileTree& files, const std::string& site, const std::string& module) {
    const std::string path = join_path(site, replace_all(module, ".", "/"));
    const bool is_package = files.is_file(path + "/__init__.py");
    const std::string script = files.read_text(path + (is_package ? "/__init__.py" : ".py"));
    return {!script.empty(), opens_libraries(script) ? script : "",
            imports_in(script, is_package ? module : absolute_module("..", module))};
}

std::string_view top_package_of(std::string_view module) { return module.substr(0, module.find('.')); }

/// Follows a package's imports of its own modules, the certain ones first.
class ImportWalk {
public:
    ImportWalk(const FileTree& files, const std::string& site, const std::string& start)
        : files_(files),
          site_(site),
          package_(top_package_of(start)),

          certain_{{start, true}} {}

    PackageImports run() {
        // This bounds only the search for what may be imported. What is certain is followed to its end.
        constexpr size_t most_scripts = 300;
        PackageImports result;
        for (size_t scripts = 0; !certain_.empty() || !possible_.empty();) {
            std::deque<Import>& queue = certain_.empty() ? possible_ : certain_;
            const auto [module, is_certain] = std::move(queue.front());
            queue.pop_front();
            if (!seen_.insert(module).second) continue;
            if (is_certain) result.certain.insert(module);
            const std::string_view top = top_package_of(module);
            if (top != package_ && !top.empty() && !has_slash(top)) result.packages.emplace(top);
            if (top != package_ || (!is_certain && scripts >= most_scripts)) continue;

            const std::string parent = absolute_module("..", module);
            if (!parent.empty()) queue.push_back({parent, is_certain});
            ModuleScript script = read_module(files_, site_, module);
            if (script.exists) ++scripts;
            result.loading_code += script.loading_code;
            for (Import& next : script.imports) {
                next.is_certain = next.is_certain && is_certain;
                (next.is_certain ? certain_ : possible_).push_back(std::move(next));
            }
        }
        return result;
    }

private:
    const FileTree& files_;
    const std::string& site_;
    std::string package_;
    std::deque<Import> certain_;
    std::deque<Import> possible_;
    std::set<std::string> seen_;
};

PythonPlace place_in(const std::string& site, std::string_view path) {
    const std::string_view inner = path.substr(site.size() + 1);
    const std::string_view without_suffix = inner.substr(0, inner.find('.', inner.rfind('/') + 1));
    return {site, std::string(inner.substr(0, has_slash(inner) ? inner.find('/') : 0)),
            replace_all(without_suffix, "/", ".")};
}

}  // namespace

std::optional<PythonPlace> python_place_of(std::string_view path) {
    if (!has_part(path, "-packages/")) return std::nullopt;
    std::string site = directory_of(path);
    while (site.size() > 1 && !matches_any(base_name(site), "site-packages dist-packages")) site = directory_of(site);
    return site.size() <= 1 ? std::nullopt : std::optional(place_in(site, path));
}

std::optional<PythonPlace> python_place_of(const FileTree& files, const std::string& path) {
    if (auto place = python_place_of(path)) return place;
    std::string site = directory_of(path);
    while (site.size() > 1 && files.is_file(site + "/__init__.py")) site = directory_of(site);
    return site == directory_of(path) || site.size() <= 1 ? std::nullopt : std::optional(place_in(site, path));
}

bool PackageImports::opens_globally() const { return has_part(loading_code, "RTLD_GLOBAL"); }

const PackageImports& PythonImports::of(const std::string& site, const std::string& package) const {
    return by_folder_.get(join_path(site, package),
                          [&] { return package.empty() ? PackageImports() : ImportWalk(files_, site, package).run(); });
}

}  // namespace libdoctor
