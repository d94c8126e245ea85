#include "jobs/gate/config.h"

#include <utility>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "knowledge/manual.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

class ConfigReader {
public:
    explicit ConfigReader(const std::string& path) : path_(path) {}

    Config read(const toml::table& top) const {
        require_known_keys(top,
                           "version fail-on policy max-version baseline root host search provided exclude arch sdk env "
                           "ignore plugins");
        if (const toml::node* version = top.get("version"); version != nullptr && version->value<int64_t>() != 1)
            fail(*version, "this release knows only version 1");
        Config config{.fail_on = text(top, "fail-on"), .baseline = place(text(top, "baseline"))};
        if (!config.fail_on.empty())
            require_one_of(*top.get("fail-on"), config.fail_on, split_words("error warning never"));
        Settings& settings = config.settings;
        settings.policy = text(top, "policy");
        settings.max_versions = texts(top, "max-version");
        settings.provided = texts(top, "provided");
        settings.excluded = texts(top, "exclude");
        settings.arch = text(top, "arch");
        settings.sdk = place(text(top, "sdk"));
        settings.root = place(text(top, "root"));
        settings.host = host(top);
        for (const std::string& directory : texts(top, "search")) settings.search.push_back(place(directory));

        if (const toml::node* variables = top.get("env")) {
            if (!variables->is_table()) fail(*variables, "env must be a table: [env]");
            for (const auto& [name, value] : *variables->as_table())
                settings.environment[std::string(name.str())] = text(*variables->as_table(), name.str());
        }
        for (const toml::table* rule : tables(top, "ignore")) config.ignores.push_back(read_ignore(*rule));
        for (const toml::table* rule : tables(top, "plugins")) settings.plugin_hosts.push_back(read_plugins(*rule));
        return config;
    }

private:
    [[noreturn]] void fail(const toml::node& where, std::string_view message) const {
        throw Error(fmt::format("{}, line {}: {}", path_, where.source().begin.line, message));
    }

    void require_one_of(const toml::node& where, std::string_view word,
                        const std::vector<std::string_view>& known) const {
        if (contains(known, word)) return;
        const std::string_view nearest =
            std::ranges::min(known, {}, [&](std::string_view each) { return edit_distance(lowercase(word), each); });
        if (edit_distance(lowercase(word), nearest) <=
            std::max<size_t>(nearest.size() / 4, 1) + (nearest.size() > 4 ? 1 : 0))
            fail(where, fmt::format(R"("{}" is unknown here. Did you mean "{}"?)", word, nearest));
        constexpr size_t most_listed = 20;
        fail(where, fmt::format(R"("{}" is unknown here. {})", word,
                                known.size() > most_listed
                                    ? "libdoctor explain lists the known ones"
                                    : "The known ones are " + listed({known.begin(), known.end()}, most_listed)));
    }

    void require_known_keys(const toml::table& table, std::string_view keys) const {
        for (const auto& [key, value] : table) require_one_of(value, key.str(), split_words(keys));
    }

    std::string text(const toml::table& table, std::string_view key) const {
        const toml::node* node = table.get(key);
        if (node != nullptr && !node->is_string()) fail(*node, fmt::format("{} must be a string in quotes", key));
        return node == nullptr ? "" : node->as_string()->get();
    }

    std::vector<std::string> texts(const toml::table& table, std::string_view key) const {
        const toml::node* node = table.get(key);
        if (node == nullptr) return {};
        if (!node->is_array()) return {text(table, key)};
        std::vector<std::string> values;
        for (const toml::node& item : *node->as_array()) {
            if (!item.is_string()) fail(item, fmt::format("{} must contain strings in quotes", key));
            values.push_back(item.as_string()->get());
        }
        return values;
    }

    std::string place(const std::string& path) const {
        return path.empty() ? path : join_path(directory_of(path_), path);
    }

    std::string host(const toml::table& table) const {
        const std::string name = text(table, "host");
        return has_slash(name) ? place(name) : name;
    }

    std::vector<const toml::table*> tables(const toml::table& top, std::string_view key) const {
        const toml::node* node = top.get(key);
        if (node == nullptr) return {};
        if (!node->is_array_of_tables()) fail(*node, fmt::format("each {0} must be a table of its own: [[{0}]]", key));
        std::vector<const toml::table*> found;
        for (const toml::node& item : *node->as_array()) found.push_back(item.as_table());
        return found;
    }

    PluginHost read_plugins(const toml::table& table) const {
        require_known_keys(table, "files host");
        PluginHost plugins{texts(table, "files"), host(table)};
        if (plugins.files.empty() || plugins.host.empty()) fail(table, "[[plugins]] needs both files and host");
        return plugins;
    }

    IgnoreRule read_ignore(const toml::table& table) const {
        require_known_keys(table, "code cause file library symbol reason");
        IgnoreRule rule{text(table, "code"), text(table, "cause"), text(table, "file"), text(table, "library"),
                        text(table, "symbol")};
        if ((rule.code + rule.cause + rule.file + rule.library + rule.symbol).empty())
            fail(table, "this ignore would match every finding");
        std::vector<std::string_view> codes;
        std::vector<std::string_view> causes;
        for (const ManualEntry& entry : manual_entries())
            (entry.cause.empty() ? codes : causes).push_back(entry.cause.empty() ? entry.code : entry.cause);
        if (!rule.code.empty() && !has_part(rule.code, "*")) require_one_of(table, rule.code, codes);
        if (!rule.cause.empty() && !has_part(rule.cause, "*")) require_one_of(table, rule.cause, causes);
        return rule;
    }

    const std::string& path_;
};

}  // namespace

Config read_config(const std::string& path) {
    const std::string text = read_user_text(path);
    try {
        return ConfigReader(path).read(toml::parse(text));
    } catch (const toml::parse_error& error) {
        throw Error(fmt::format("{}, line {}: {}", path, error.source().begin.line, error.description()));
    }
}

}  // namespace libdoctor
