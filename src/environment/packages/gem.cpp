#include "environment/packages/commands.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// `gem pristine` unpacks the saved .gem file again and rebuilds its extensions, so the source stays the same.
class GemCommands final : public PackageCommands {
public:
    using PackageCommands::PackageCommands;

    ManagerCommand reinstall() const override {
        if (const CommandLine command = bundler("pristine"); !command.empty()) return {command};
        return {gem("pristine").with({"--version", package_.id().version})};
    }
    ManagerCommand rebuild() const override { return reinstall(); }
    ManagerCommand upgrade(const InstalledPackage* /*other*/) const override {
        if (const CommandLine command = bundler("update"); !command.empty()) return {command.with({"--conservative"})};
        return {gem("update")};
    }

private:
    CommandLine gem(const std::string& verb) const {
        const std::string own = package_.place().substr(0, package_.place().rfind("/lib/ruby/gems/")) + "/bin/gem";
        const bool is_of_ruby = has_part(package_.place(), "/lib/ruby/gems/") && files().is_file(own);
        return CommandLine{"env", "GEM_HOME=" + package_.place(), is_of_ruby ? own : "gem", verb}.with_names({name()});
    }

    /// No command unless the gems are in a project's vendor/bundle.
    CommandLine bundler(const std::string& verb) const {
        const std::string project = package_.place().substr(0, package_.place().rfind("/vendor/bundle/"));
        if (!files().is_file(project + "/Gemfile")) return {};
        return CommandLine{"env", "BUNDLE_GEMFILE=" + project + "/Gemfile", "BUNDLE_PATH=vendor/bundle", "bundle", verb}
            .with_names({name()});
    }
};

constexpr PackageManager gem_manager{make_commands<GemCommands>};

}  // namespace

Records read_gem_records(const FileTree& files, const std::string& home) {
    Records records;
    for (const DirectoryEntry& entry : files.list(home + "/specifications").or_empty()) {
        if (!entry.name.ends_with(".gemspec")) continue;
        // NAME-VERSION, with a platform after it for a precompiled gem.
        const std::string title = entry.name.substr(0, entry.name.rfind('.'));
        size_t dash = title.find('-');
        while (dash != std::string::npos && !is_digit(title[dash + 1])) dash = title.find('-', dash + 1);
        if (dash == std::string::npos) continue;
        const auto read = [&files, home, title] {
            PackageContents contents;
            contents.add_folder(files, join_path(home + "/gems", title));
            for (const std::string& folder : files.glob(join_path(home + "/extensions/*/*", title)))
                contents.add_folder(files, folder);
            return contents;
        };
        records.push_back(
            {.manager = &gem_manager,
             .id = {"gem", title.substr(0, dash), title.substr(dash + 1, title.find('-', dash + 1) - dash - 1)},
             .names = {title.substr(0, dash)},
             .read_contents = read,
             .place = home,
             .path = join_path(home + "/gems", title)});
    }
    return records;
}

}  // namespace libdoctor
