#include "environment/packages/pixi.h"

#include "environment/json_record.h"

namespace libdoctor {

CommandLine pixi_command(const FileTree& files, const std::string& prefix, const std::string& verb) {
    const nlohmann::json mark = read_json_record(files, prefix + "/conda-meta/pixi");
    const std::string manifest = text_member(mark, "manifest_path");
    if (manifest.empty()) return {};
    const std::string environment = text_member(mark, "environment_name");
    const CommandLine command{"pixi", verb, "--manifest-path", manifest};
    // `pixi add` changes the manifest, and takes no environment.
    return verb == "add" || environment.empty() || environment == "default"
               ? command
               : command.with({"--environment", environment});
}

}  // namespace libdoctor
