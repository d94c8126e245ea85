#include "environment/nccl_config.h"

#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {

std::vector<NcclSetting> read_nccl_config(const FileTree& files, const Environment& environment) {
    std::string own(value_of(environment, "NCCL_CONF_FILE"));
    if (const std::string_view home = value_of(environment, "HOME"); own.empty() && !home.empty())
        own = join_path(home, ".nccl.conf");

    std::vector<NcclSetting> settings;
    for (const std::string& path : {own, std::string(own == "/etc/nccl.conf" ? "" : "/etc/nccl.conf")}) {
        const std::string text = path.empty() ? "" : files.read_text(path);
        size_t number = 0;
        for (const std::string_view line : split(text, "\n")) {
            ++number;
            const size_t equals = line.find('=');
            if (equals != std::string_view::npos && !has_part(line.substr(0, equals), "#"))
                settings.push_back(
                    {std::string(line.substr(0, equals)), std::string(line.substr(equals + 1)), path, number});
        }
    }
    return settings;
}

}  // namespace libdoctor
