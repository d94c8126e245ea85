#include "format/packages/android.h"

#include "format/bytes.h"
#include "format/xml.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Only ASCII matters here, so UTF-16 keeps its low bytes.
std::string pooled_string(const Bytes& pool, uint32_t index) {
    if (index >= pool.read<uint32_t>(8)) return {};
    const uint64_t at =
        uint64_t{pool.read<uint32_t>(20)} + pool.read<uint32_t>(pool.read<uint16_t>(2) + (uint64_t{4} * index));
    constexpr uint64_t longest = 127;
    if ((pool.read<uint32_t>(16) & 0x100U) != 0)
        return pool.read<uint8_t>(at) > longest
                   ? ""
                   : std::string(pool.slice(at + 2, pool.read<uint8_t>(at + 1), "a string").text());
    std::string text;
    for (uint64_t i = 0; i < std::min<uint64_t>(pool.read<uint16_t>(at), longest); ++i)
        text += static_cast<char>(pool.read<uint8_t>(at + 2 + (2 * i)));
    return text;
}

/// A shrinker may blank an attribute's name, but not its resource ID.
std::string attribute_name(const Bytes& pool, const Bytes& ids, uint32_t index) {
    const uint32_t id = ids.holds(8 + (uint64_t{4} * index), 4) ? ids.read<uint32_t>(8 + (uint64_t{4} * index)) : 0;
    if (id == 0x0101020c) return "minSdkVersion";
    if (id == 0x01010270) return "targetSdkVersion";
    return id == 0x010104ea ? "extractNativeLibs" : pooled_string(pool, index);
}

std::vector<XmlElement> read_binary_xml(const Bytes& file) {
    std::vector<XmlElement> elements;
    Bytes pool;
    Bytes ids;
    for (uint64_t at = 8; file.holds(at, 8); at += std::max<uint32_t>(file.read<uint32_t>(at + 4), 8)) {
        const Bytes chunk = file.slice(at, file.read<uint32_t>(at + 4), "a part of the manifest");
        const auto type = file.read<uint16_t>(at);
        if (type == 0x0001) pool = chunk;
        if (type == 0x0180) ids = chunk;
        if (type != 0x0102) continue;
        XmlElement& element = elements.emplace_back(XmlElement{pooled_string(pool, chunk.read<uint32_t>(20))});
        for (uint64_t i = 0; i < chunk.read<uint16_t>(28); ++i) {
            const Bytes attribute = chunk.slice(16 + chunk.read<uint16_t>(24) + (i * 20), 20, "an attribute");
            const auto data = attribute.read<uint32_t>(16);
            element.attributes[attribute_name(pool, ids, attribute.read<uint32_t>(4))] =
                attribute.read<uint8_t>(15) == 3 ? pooled_string(pool, data) : std::to_string(data);
        }
    }
    return elements;
}

/// Calls back with each field of a protobuf message that is a string or a message.
template <class Take>
void for_each_field(const Bytes& message, Take take) {
    uint64_t at = 0;
    const auto number = [&] {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const auto byte = message.read<uint8_t>(at++, "a field of the manifest");
            value |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) break;
        }
        return value;
    };
    while (at < message.size()) {
        const uint64_t key = number();
        const uint64_t type = key & 7U;
        uint64_t size = type == 0 || type == 2 ? number() : 0;
        if (type == 2) take(key >> 3U, message.slice(at, size, "a field of the manifest"));
        if (type == 1 || type == 5) size = type == 1 ? 8 : 4;
        at += type == 0 ? 0 : size;
    }
}

// The field numbers are those of XmlNode, XmlElement and XmlAttribute in aapt2's Resources.proto.
void read_protobuf_node(const Bytes& node, unsigned depth, std::vector<XmlElement>& elements) {
    constexpr unsigned deepest = 3;
    for_each_field(node, [&](uint64_t kind, const Bytes& message) {
        XmlElement element;
        for_each_field(kind == 1 ? message : Bytes(), [&](uint64_t field, const Bytes& value) {
            std::map<uint64_t, std::string> parts;
            if (field == 3) element.name = value.text();
            if (field == 4) for_each_field(value, [&](uint64_t part, const Bytes& text) { parts[part] = text.text(); });
            if (field == 4) element.attributes[parts[2]] = parts[3];
            if (field == 5 && depth < deepest) read_protobuf_node(value, depth + 1, elements);
        });
        elements.push_back(std::move(element));
    });
}

}  // namespace

AndroidManifest read_android_manifest(std::string_view bytes) {
    const Bytes file(bytes, std::endian::little);
    std::vector<XmlElement> elements =
        bytes.starts_with(std::string_view("\3\0\x08\0", 4)) ? read_binary_xml(file) : read_xml(bytes);
    if (elements.empty()) read_protobuf_node(file, 0, elements);
    AndroidManifest manifest;
    for (const XmlElement& element : elements) {
        const auto level = [&](std::string_view name) {
            return static_cast<unsigned>(leading_number(element.attribute(name)));
        };
        if (element.name == "uses-sdk") manifest.min_level = std::max(level("minSdkVersion"), 1U);
        if (element.name == "uses-sdk") manifest.target_level = level("targetSdkVersion");
        if (element.name == "application")
            manifest.extracts_libraries = !matches_any(element.attribute("extractNativeLibs"), "0 false");
        if (element.name == "manifest") manifest.is_split = !element.attribute("split").empty();
        if (element.name == "uses-native-library") manifest.vendor_libraries.push_back(element.attribute("name"));
    }
    return manifest;
}

std::string manifest_above(const FileTree& files, const std::string& library) {
    const std::string libraries = directory_of(directory_of(library));
    for (const char* name : {"AndroidManifest.xml", "manifest/AndroidManifest.xml"})
        if (const std::string path = join_path(directory_of(libraries), name);
            matches_any(base_name(libraries), "lib jni") && files.is_file(path))
            return path;
    return {};
}

std::vector<ZipEntry> read_zip_layout(std::string_view bytes) {
    const Bytes zip(bytes, std::endian::little);
    const Bytes end = zip.from(bytes.rfind("PK\5\6"), "the zip directory");
    std::vector<ZipEntry> entries;
    uint64_t at = end.read<uint32_t>(16);
    while (zip.holds(at, 4) && bytes.substr(at, 4) == "PK\1\2") {
        const uint64_t name_size = zip.read<uint16_t>(at + 28);
        const uint64_t header = zip.read<uint32_t>(at + 42);
        entries.push_back({std::string(zip.slice(at + 46, name_size, "a name").text()),
                           zip.read<uint16_t>(at + 10) == 0,
                           header + 30 + zip.read<uint16_t>(header + 26) + zip.read<uint16_t>(header + 28)});
        at += 46 + name_size + zip.read<uint16_t>(at + 30) + zip.read<uint16_t>(at + 32);
    }
    return entries;
}

}  // namespace libdoctor
