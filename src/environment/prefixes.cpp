#include "environment/prefixes.h"

#include "format/text/script.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

bool is_conda_prefix(const FileTree& files, const std::string& directory) {
    return files.is_directory(join_path(directory, "conda-meta"));
}

bool is_environment(const FileTree& files, const std::string& directory) {
    return files.is_file(join_path(directory, "pyvenv.cfg")) || is_conda_prefix(files, directory);
}

std::string environment_of(const FileTree& files, const std::string& path) {
    for (std::string above = normalize(path); is_absolute(above) && above != "/"; above = directory_of(above))
        if (is_environment(files, above)) return above;
    return {};
}

std::optional<Move> move_shown_by(const FileTree& files, const std::string& script) {
    const std::string bin = directory_of(files.resolved(script));
    const std::optional<ScriptLine> line = read_script_line(files.read_start(script, 256).or_empty());
    if (!line || base_name(bin) != "bin") return std::nullopt;
    const std::string former_bin = directory_of(line->interpreter);
    const std::string own = join_path(bin, base_name(line->interpreter));
    if (!is_absolute(former_bin) || base_name(former_bin) != "bin" ||
        matches_any(former_bin, "/bin /usr/bin /usr/local/bin") || files.is_same_file(former_bin, bin) ||
        !files.is_file(own))
        return std::nullopt;
    return Move{directory_of(bin), directory_of(former_bin), script, own};
}

std::optional<Move> move_of(const FileTree& files, const std::string& prefix) {
    const std::string bin = join_path(prefix, "bin");
    std::vector<Move> moves;
    size_t at_home = 0;
    for (const DirectoryEntry& entry : files.list(bin).or_empty()) {
        if (entry.type != FileType::regular) continue;
        const std::string script = join_path(bin, entry.name);
        if (auto move = move_shown_by(files, script))
            moves.push_back(std::move(*move));
        else if (files.read_start(script, bin.size() + 2).or_empty() == "#!" + bin)
            ++at_home;
    }
    // One script may have come with the first line of the machine that built it.
    return moves.size() > at_home ? std::optional(moves[0]) : std::nullopt;
}

}  // namespace libdoctor
