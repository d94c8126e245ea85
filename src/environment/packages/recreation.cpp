#include "environment/packages/recreation.h"

#include "environment/packages/conda.h"
#include "environment/packages/pip.h"
#include "environment/prefixes.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

ManagerCommand recreate_environment(const CommandSite& site, const InstalledPackages& installed,
                                    const std::string& prefix) {
    const FileTree& files = installed.files();
    const std::string python = prefix + "/bin/python";
    const CommandLine set_aside{"mv", "-T", prefix, prefix + ".old"};
    CommandLine creation;
    CommandLine pip_install{python, "-m", "pip", "install"};
    std::vector<const InstalledPackage*> packages = installed.of_environment(prefix);
    if (is_conda_prefix(files, prefix)) {
        creation = conda_recreation(site, prefix, prefix + ".packages.txt", set_aside);
    } else if (const std::string base = files.resolved(python);
               has_part(files.read_text(prefix + "/pyvenv.cfg"), "\nuv = ")) {
        creation = set_aside.then({"uv", "venv", "--python", base, prefix});
        pip_install = {"uv", "pip", "install", "--python", python};
    } else {
        creation = set_aside.then({is_within(base, prefix) ? "python3" : base, "-m", "venv", prefix});
    }
    std::erase_if(packages, [&](const InstalledPackage* package) {
        const auto is_condas = [](const InstalledPackage* owner) { return owner->id().manager == "conda"; };
        return package->id().manager != "pip" || package->contents().installer == Installer::other_manager ||
               std::ranges::any_of(installed.owners_of(package->record_path() + "/METADATA"), is_condas);
    });
    if (packages.empty()) return {creation};
    const ManagerCommand installation = pip_installation_of(packages, pip_install);
    return {creation.then(installation.line), installation.note};
}

}  // namespace libdoctor
