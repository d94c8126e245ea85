#include "environment/packages/r.h"

#include <fmt/format.h>

#include "environment/packages/commands.h"
#include "environment/prefixes.h"
#include "support/paths.h"
#include "support/secrets.h"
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
        const std::string call = installing_call();
        if (call.empty()) return unknown_source(package_);
        const std::string prefix = environment_of(files(), package_.place());
        const std::string own = prefix + "/bin/Rscript";
        // Rscript cannot ask which mirror to use.
        const std::string code = R"(if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind=1); )" + call;
        return {{!prefix.empty() && files().is_file(own) ? own : "Rscript", "-e", code}};
    }

private:
    std::string field(std::string_view name) const { return description_field(files(), package_.record_path(), name); }

    static std::string with_tool(std::string_view tool, const std::string& call) {
        return fmt::format(R"(if (!requireNamespace("{0}", quietly=TRUE)) install.packages("{0}"); {0}::{1})", tool,
                           call);
    }

    /// Empty if the source is not known.
    std::string installing_call() const {
        const std::string library = r_string(package_.place());
        const std::string remote = field("RemoteType");
        const std::string repository = field("Repository");
        if (matches_any(remote, "github gitlab bitbucket")) {
            const std::string folder = field("RemoteSubdir");
            const std::string commit = fmt::format("{}/{}{}{}@{}", field("RemoteUsername"), field("RemoteRepo"),
                                                   folder.empty() ? "" : "/", folder, field("RemoteSha"));
            return with_tool("remotes", fmt::format(R"(install_{}({}, lib={}, force=TRUE, upgrade="never"))", remote,
                                                    r_string(commit), library));
        }
        if (repository.starts_with("Bioconductor") || (repository.empty() && !field("biocViews").empty()))
            return with_tool("BiocManager",
                             fmt::format(R"(install({}, lib={}, type="source", force=TRUE, update=FALSE))",
                                         r_string(name()), library));
        const bool is_address = has_part(repository, "://");
        if (!is_address && !remote.empty() && !matches_any(remote, "standard cran")) return {};
        return fmt::format(R"(install.packages({}, lib={}, type="source"{}))", r_string(name()), library,
                           is_address ? ", repos=" + r_string(without_credentials(repository)) : "");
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
