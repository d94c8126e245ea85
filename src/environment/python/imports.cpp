#include "environment/python/imports.h"

#include <array>
#include <deque>
#include <map>
#include <utility>

#include "environment/python/import_walk.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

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
    return by_folder_.get(join_path(site, package), [&] {
        const PythonPath search(files_, {site});
        ImportWalk walk(files_, search, {}, top_package_of(package));
        if (!package.empty()) walk.add(package, Certainty::certain);
        PackageImports found{.loading_code = std::move(walk.packages[top_package_of(package)].loading_code)};
        for (const auto& [module, certainty] : walk.modules)
            if (certainty == Certainty::certain) found.certain.insert(module);
        for (const auto& [name, other] : walk.packages)
            if (name != top_package_of(package) && !name.empty() && !has_slash(name)) found.packages.insert(name);
        return found;
    });
}

}  // namespace libdoctor
