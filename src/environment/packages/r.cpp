#include "environment/packages/r.h"

#include <fmt/format.h>

#include "environment/packages/commands.h"
#include "environment/prefixes.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::string description_field(const FileTree& files, const std::string& folder, std::string_view name) {
    const std::string description = files.read_text(folder + "/DESCRIPTION");
    const std::string unfolded = replace_all(replace_all(description, "\n ", " "), "\n\t", " ");
    for (const std::string_view line : split_words(unfolded, "\n"))
        if (line.starts_with(name) && line.substr(name.size()).starts_with(':'))
            return std::string(trim(line.substr(name.size() + 1)));
    return {};
}

std::string r_string(std::string_view text) {
    return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

class RCommands final : public PackageCommands {
public:
    using PackageCommands::PackageCommands;
    ManagerCommand reinstall() const override { return rebuild(); }
    ManagerCommand upgrade(const InstalledPackage* /*other*/) const override { return rebuild(); }
    ManagerCommand rebuild() const override {
        const std::string prefix = environment_of(files(), package_.place());
        // Rscript cannot ask which mirror to take.
        const std::string code = fmt::format(R"(if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind=1); )"
                                             R"(install.packages({}, lib={}, type="source"))",
                                             r_string(name()), r_string(package_.place()));
        return {{!prefix.empty() && files().is_file(prefix + "/bin/Rscript") ? prefix + "/bin/Rscript" : "Rscript",
                 "-e", code}};
    }
};

constexpr PackageManager r_manager{make_commands<RCommands>};

}  // namespace

Records read_r_record(const FileTree& files, const std::string& folder) {
    // A package's source has a DESCRIPTION too, but no Meta.
    const std::string version = files.is_directory(folder + "/Meta") ? description_field(files, folder, "Version") : "";
    if (version.empty()) return {};
    return folder_record(files, folder, r_manager, {"r", std::string(base_name(folder)), version},
                         directory_of(folder));
}

std::vector<std::string> r_imports(const FileTree& files, const std::string& folder) {
    const std::string list =
        description_field(files, folder, "Depends") + "," + description_field(files, folder, "Imports");
    std::vector<std::string> names;
    for (const std::string_view entry : split_words(list, ","))
        if (const auto words = split_words(entry, " ("); !words.empty() && words[0] != "R") add_once(names, words[0]);
    return names;
}

std::vector<std::string> r_libraries(const FileTree& files, const std::string& folder) {
    const std::string text = files.read_text(folder + "/NAMESPACE");
    std::vector<std::string> names;
    for (const std::string_view line : split_words(text, "\n"))
        if (const auto words = split_words(line, " (),\"'\r"); line.starts_with("useDynLib") && words.size() > 1)
            add_once(names, words[1]);
    return names;
}

}  // namespace libdoctor
