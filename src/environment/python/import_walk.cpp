#include "environment/python/import_walk.h"

#include <algorithm>

#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::string parent_of(std::string_view module) {
    return std::string(module.substr(0, has_part(module, ".") ? module.rfind('.') : 0));
}

std::string dotted(std::string_view package, std::string_view name) {
    return std::string(package) + (package.empty() || name.empty() ? "" : ".") + std::string(name);
}

/// "..x" in the package a.b is a.x.
std::string absolute_module(std::string_view name, std::string package) {
    if (!name.starts_with('.')) return std::string(name);
    for (name.remove_prefix(1); name.starts_with('.'); name.remove_prefix(1)) package = parent_of(package);
    return dotted(package, name);
}

bool has_any_word(std::string_view script, std::string_view words) {
    return std::ranges::any_of(
        split_words(words), [&](std::string_view word) { return find_bytes(script, word) != std::string_view::npos; });
}

}  // namespace

std::vector<std::string> ImportWalk::places_of(const std::string& module) const {
    constexpr size_t longest_name = 255;
    if (const auto known = places_.find(module); known != places_.end()) return known->second;
    const std::string parent = parent_of(module);
    const std::string name = module.substr(parent.empty() ? 0 : parent.size() + 1);
    if (name.empty() || module.size() > longest_name || name.find_first_of("/.") != std::string::npos) return {};
    return places_[module] = parent.empty() ? search_.find(name) : find_module(files_, places_of(parent), name);
}

std::vector<std::string> ImportWalk::for_this_python(const std::vector<std::string>& paths) const {
    const auto suits = [&](const std::string& path) {
        if (!has_abi_tag(path)) return true;
        return build_.suffix.empty() ? version_in_abi_tag(path) == search_.version() : path.ends_with(build_.suffix);
    };
    std::vector<std::string> suited;
    std::ranges::copy_if(paths, std::back_inserter(suited), suits);
    return suited.empty() ? paths : suited;
}

void ImportWalk::add(const std::string& module, Certainty certainty) { follow_all({{module, certainty}}); }

void ImportWalk::add_script(const std::string& path) {
    scripts_[path] = read_script(path, true);
    packages["__main__"].places = {path};
    std::vector<Wish> wishes;
    follow({"__main__", Certainty::certain}, path, wishes);
    follow_all(std::move(wishes));
}

void ImportWalk::follow_all(std::vector<Wish> wishes) {
    while (!wishes.empty()) {
        std::ranges::stable_sort(wishes, std::greater(), &Wish::certainty);
        std::vector<Wish> next;
        std::vector<std::pair<const Wish*, std::string>> due;
        std::vector<decltype(scripts_)::iterator> unread;
        for (const Wish& wish : wishes) {
            Certainty& known = modules[wish.module];
            if (known >= wish.certainty) continue;
            known = wish.certainty;
            if (has_part(wish.module, ".")) next.push_back({parent_of(wish.module), wish.certainty, wish.importer});
            const std::string script = visit(wish);
            if (script.empty()) continue;
            due.emplace_back(&wish, script);
            if (const auto [entry, is_new] = scripts_.try_emplace(script); is_new) unread.push_back(entry);
        }
        for_each_in_parallel(unread.size(), 4, [&](size_t i) { unread[i]->second = read_script(unread[i]->first); });
        for (const auto& [wish, script] : due) follow(*wish, script, next);
        wishes = std::move(next);
    }
    sort_out_missing();
}

std::string ImportWalk::visit(const Wish& wish) {
    const std::string top = top_package_of(wish.module);
    if (is_builtin(wish.module) || top == "__main__") return {};
    Package& package = packages[top];
    package.certainty = std::max(package.certainty, wish.certainty);
    if (!only_.empty() && top != only_) return {};
    package.places = places_of(top);

    std::vector<std::string> found = places_of(wish.module);
    if (found.empty() && wish.certainty == Certainty::certain && !wish.importer.empty())
        missing.push_back({wish.module, wish.importer});
    if (!found.empty() && files_.is_directory(found[0])) found = module_files(files_, found[0], "__init__");
    found = for_this_python(found);
    // An extension goes before a script of the same name.
    if (std::ranges::none_of(found, is_extension_name))
        return !found.empty() && found[0].ends_with(".py") ? found[0] : "";
    std::erase_if(found, std::not_fn(is_extension_name));
    for (const std::string& path : found) extensions[path] = wish.certainty;
    package.of_extensions = std::max(package.of_extensions, wish.certainty);
    return {};
}

ImportWalk::Script ImportWalk::read_script(const std::string& path, bool is_main) const {
    const std::string text = files_.read_text(path);
    return {import_statements(text, {search_.platform(), search_.version(), is_main}),
            has_any_word(text, "CDLL LoadLibrary load_library dlopen add_dll_directory") ? text : "",
            has_any_word(
                text, "sys.path. sys.path[ sys.modules[ sys.modules.set sys.modules.up meta_path __path__ addsitedir")};
}

void ImportWalk::follow(const Wish& wish, const std::string& path, std::vector<Wish>& next) {
    Script& script = scripts_[path];
    Package& package = packages[top_package_of(wish.module)];
    package.loading_code += std::exchange(script.loading_code, {});
    package.changes_imports = package.changes_imports || script.changes_imports;
    const std::string own = base_name(path) == "__init__.py" ? wish.module : parent_of(wish.module);
    for (const ImportStatement& statement : script.statements) {
        // Within one package, a function's imports are followed to see what else the package uses.
        const bool is_looked_into = statement.certainty == Certainty::in_function && !only_.empty();
        const Certainty certainty =
            std::min(is_looked_into ? Certainty::optional : statement.certainty, wish.certainty);
        if (certainty < Certainty::optional) continue;
        const std::string module = absolute_module(statement.module, own);
        next.push_back({module, certainty, path});
        // A name may be an attribute instead, so it has no importer to miss it.
        if (const std::vector<std::string> places = places_of(module);
            !places.empty() && files_.is_directory(places[0]))
            for (const std::string& name : statement.names) next.push_back({dotted(module, name), certainty});
    }
}

void ImportWalk::sort_out_missing() {
    const auto edits_imports = [&](const std::string& script) {
        return std::ranges::any_of(packages, [&](const auto& entry) {
            return entry.second.changes_imports && !search_.is_standard(script) &&
                   std::ranges::any_of(entry.second.places,
                                       [&](const std::string& place) { return is_within(script, place); });
        });
    };
    std::erase_if(missing, [&](const Missing& each) {
        // A module can put others under its own name, as os does with os.path. A missing package is reported only once.
        const std::vector<std::string> parent = places_of(parent_of(each.module));
        if (has_part(each.module, ".") && (parent.empty() || !files_.is_directory(parent[0]) ||
                                           packages[top_package_of(each.module)].changes_imports))
            return true;
        // Without its table, any Python may have these built in. Without its standard library, nothing can be told.
        if (build_.builtins.empty() &&
            matches_any(
                each.module,
                "_* sys builtins posix nt time errno gc atexit marshal itertools pwd faulthandler math winreg msvcrt"))
            return true;
        if (places_of("os").empty() || (build_.builtins.empty() && search_.is_standard(each.importer))) return true;
        if (!edits_imports(each.importer)) return false;
        unseen.push_back(each);
        return true;
    });
}

}  // namespace libdoctor
