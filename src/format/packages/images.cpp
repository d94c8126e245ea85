#include "format/packages/images.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

using ImageJson = nlohmann::json;

struct ImageChoice {
    std::vector<std::string> layers;
    ImageJson config;
    std::string architecture;  ///< Empty if it is not stated.
};

class ImageList {
public:
    ImageList(const FileTree& files, const std::string& directory) : files_(files), directory_(directory) {
        if (!files.is_file(path_of("manifest.json"))) {
            add_manifest(read("index.json"), "", 0);
            return;
        }
        for (const ImageJson& entry : read("manifest.json")) add(entry.at("Layers"), entry.value("Config", ""), "");
    }

    const std::vector<ImageChoice>& choices() const { return choices_; }
    std::string path_of(const std::string& name) const { return directory_ + normalize("/" + name); }

private:
    ImageJson read(const std::string& name) const { return ImageJson::parse(files_.read_text(path_of(name))); }

    static std::string blob_of(const ImageJson& descriptor) {
        return "blobs/" + replace_all(descriptor.at("digest").get<std::string>(), ":", "/");
    }

    void add(std::vector<std::string> layers, const std::string& config_name, const std::string& architecture) {
        const ImageJson config = files_.is_file(path_of(config_name)) ? read(config_name) : ImageJson::object();
        if (config.value("os", "linux") == "linux")
            choices_.push_back(
                {std::move(layers), config, architecture.empty() ? config.value("architecture", "") : architecture});
    }

    // An index also lists signatures and attestations, and images for which the file has no blobs.
    void add_manifest(const ImageJson& manifest, const std::string& architecture, int depth) {
        constexpr int deepest = 4;
        constexpr int most_manifests = 1000;
        if (depth > deepest || ++manifests_read_ > most_manifests || manifest.contains("artifactType")) return;
        if (!manifest.contains("manifests")) {
            const ImageJson config = manifest.value("config", ImageJson::object());
            if (!matches_any(config.value("mediaType", "image.config"), "*image.config* *container.image*")) return;
            std::vector<std::string> layers;
            for (const ImageJson& layer : manifest.at("layers")) {
                if (!has_part(layer.value("mediaType", "tar"), "tar")) return;
                layers.push_back(blob_of(layer));
            }
            return add(std::move(layers), config.contains("digest") ? blob_of(config) : "", architecture);
        }
        for (const ImageJson& entry : manifest.at("manifests")) {
            const ImageJson platform = entry.value("platform", ImageJson::object());
            if (platform.value("os", "linux") == "linux" && !entry.contains("artifactType") &&
                files_.is_file(path_of(blob_of(entry))))
                add_manifest(read(blob_of(entry)), platform.value("architecture", ""), depth + 1);
        }
    }

    const FileTree& files_;
    const std::string& directory_;
    std::vector<ImageChoice> choices_;
    int manifests_read_ = 0;
};

/// Images name processors as Go does.
std::string_view image_architecture(std::string_view processor) {
    constexpr auto names = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"x86_64", "amd64"}, {"aarch64", "arm64"}, {"i?86", "386"}, {"armv*", "arm"}, {"loongarch64", "loong64"}});
    for (const auto& [pattern, name] : names)
        if (matches(processor, pattern)) return name;
    return processor;
}

Environment environment_of(const ImageJson& config) {
    const ImageJson::json_pointer place("/config/Env");
    if (!config.contains(place) || config.at(place).is_null()) return {};
    const auto list = config.at(place).get<std::vector<std::string>>();
    return parse_environment(std::vector<std::string_view>(list.begin(), list.end()));
}

std::string entry_point_of(const ImageJson& config) {
    const auto text_at = [&](const char* pointer) {
        const ImageJson::json_pointer place(pointer);
        return config.contains(place) && config.at(place).is_string() ? config.at(place).get<std::string>() : "";
    };
    std::string word = text_at("/config/Entrypoint/0");
    if (word.empty()) word = text_at("/config/Cmd/0");
    return has_slash(word) ? normalize(join_path("/" + text_at("/config/WorkingDir"), word)) : word;
}

}  // namespace

bool is_image(const FileTree& files, const std::string& directory) {
    return files.is_file(join_path(directory, "oci-layout")) ||
           has_part(files.read_text(join_path(directory, "manifest.json")), "\"Layers\"");
}

Image unpack_image(const FileTree& files, const std::string& directory, std::string_view processor,
                   const std::string& scratch) {
    try {
        const ImageList list(files, directory);
        if (list.choices().empty()) throw Malformed("it contains no image for Linux");
        const auto suitable = std::ranges::find_if(list.choices(), [&](const ImageChoice& choice) {
            return choice.architecture.empty() || choice.architecture == image_architecture(processor);
        });
        const ImageChoice& choice = suitable == list.choices().end() ? list.choices()[0] : *suitable;
        const auto tree = std::make_shared<PackedTree>(scratch);
        for (const std::string& layer : choice.layers) {
            if (!files.is_file(list.path_of(layer))) throw Malformed(fmt::format("its layer {} is missing", layer));
            const Result<MappedFile> file = files.map(list.path_of(layer));
            if (!file) throw Malformed(fmt::format("its layer {} cannot be read: {}", layer, error_text(file.error())));
            tree->unpack(entries_of(file->bytes()), "/", PackedTree::Mode::layer);
        }
        return {tree, environment_of(choice.config), entry_point_of(choice.config)};
    } catch (const ImageJson::exception&) {
        throw Malformed("its manifest cannot be read");
    }
}

}  // namespace libdoctor
