#include "format/packages/conda_packages.h"

#include <nlohmann/json.hpp>

#include "format/macho/signature.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The placeholder in each binary file that has one, by the file's path in the package.
std::map<std::string, std::string> binary_placeholders(const FileTree& tree, const std::string& info) {
    std::map<std::string, std::string> placeholders;
    if (!tree.is_file(info + "/paths.json")) {
        const std::string list = tree.read_text(info + "/has_prefix");
        for (const std::string_view line : split_words(list, "\r\n"))
            if (const auto words = split_words(line, " \""); words.size() == 3 && words[1] == "binary")
                placeholders.emplace(words[2], words[0]);
        return placeholders;
    }
    try {
        const auto record = nlohmann::json::parse(tree.read_text(info + "/paths.json"));
        for (const nlohmann::json& entry : record.at("paths"))
            if (entry.value("file_mode", "") == "binary" && entry.contains("prefix_placeholder"))
                placeholders.emplace(entry.at("_path").get<std::string>(),
                                     entry.at("prefix_placeholder").get<std::string>());
    } catch (const nlohmann::json::exception&) {
        throw Malformed("its info/paths.json cannot be read");
    }
    return placeholders;
}

/// Each string keeps its place, and is filled up with NULs.
void replace_in_strings(std::string& bytes, std::string_view placeholder, std::string_view prefix) {
    for (size_t at = find_bytes(bytes, placeholder); at != std::string::npos;) {
        const size_t length = up_to_nul(std::string_view(bytes).substr(at)).size();
        std::string text = replace_all(std::string_view(bytes).substr(at, length), placeholder, prefix);
        text.resize(length);
        bytes.replace(at, length, text);
        at = bytes.find(placeholder, at + std::max<size_t>(length, 1));
    }
}

/// The installer signs a changed file again, which Apple silicon insists on.
void sign_again(std::string_view original, std::string& changed) {
    try {
        for (const MachoLayout& slice : read_macho_slices(original))
            if (!slice.signature.empty())
                renew_page_hashes(
                    slice, std::span(changed).subspan(static_cast<size_t>(slice.bytes.text().data() - original.data()),
                                                      slice.bytes.size()));
    } catch (const Malformed&) {
        return;  // That is found when the file is judged.
    }
}

}  // namespace

bool finish_conda_package(PackedTree& tree, const std::string& prefix) {
    const std::string info = join_path(prefix, "info");
    if (!tree.is_file(info + "/index.json")) return false;
    for (const auto& [name, placeholder] : binary_placeholders(tree, info)) {
        const std::string path = normalize(join_path(prefix, normalize("/" + name).substr(1)));
        const MappedFile file = tree.map(path).or_empty();
        const bool is_macho = format_of(file.bytes()) == BinaryFormat::mach_o;
        if (placeholder.size() < prefix.size() || !format_of(file.bytes())) continue;
        std::string bytes = file.copy(0);
        replace_in_strings(bytes, placeholder, prefix);
        if (is_macho) sign_again(file.bytes(), bytes);
        tree.replace_contents(path, bytes);
    }
    tree.remove(info);
    return true;
}

}  // namespace libdoctor
