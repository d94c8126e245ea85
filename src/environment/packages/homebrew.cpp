#include "environment/packages/commands.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

class BrewCommands final : public PackageCommands {
public:
    using PackageCommands::PackageCommands;
    ManagerCommand reinstall() const override { return {CommandLine{"brew", "reinstall"}.with_names({name()})}; }
    ManagerCommand upgrade(const InstalledPackage* /*other*/) const override {
        return {CommandLine{"brew", "upgrade"}.with_names({name()})};
    }
    ManagerCommand rebuild() const override {
        return {CommandLine{"brew", "reinstall", "--build-from-source"}.with_names({name()})};
    }
};

constexpr PackageManager brew_manager{make_commands<BrewCommands>};

}  // namespace

Records read_homebrew_record(const FileTree& files, const std::string& folder) {
    const std::string formula = directory_of(folder);
    if (base_name(directory_of(formula)) != "Cellar") return {};
    return folder_record(files, folder, brew_manager,
                         {"brew", std::string(base_name(formula)), std::string(base_name(folder))},
                         directory_of(directory_of(formula)));
}

}  // namespace libdoctor
