// The helper program that holds all use of LIEF. Any damage ends it.
#include <LIEF/PE.hpp>
#include <LIEF/logging.hpp>

#include "format/pe/edit_protocol.h"
#include "helpers/serve/serve.h"

namespace {

using libdoctor::PeEditField;

void set_manifest(LIEF::PE::Binary& file, const std::string& text) {
    using namespace LIEF::PE;
    const auto child_of = [](ResourceNode& parent, uint32_t id) -> ResourceNode& {
        for (ResourceNode& child : parent.childs())
            if (child.id() == id) return child;
        return parent.add_child(ResourceDirectory(id));
    };
    constexpr uint32_t manifest_type = 24;
    ResourceNode& root = file.has_resources() ? *file.resources() : *file.set_resources(ResourceDirectory());
    const bool is_dll = file.header().has_characteristic(Header::CHARACTERISTICS::DLL);
    ResourceNode& languages = child_of(child_of(root, manifest_type), is_dll ? 2 : 1);
    while (!languages.childs().empty()) languages.delete_child(*languages.childs().begin());
    languages.add_child(ResourceData(text));
}

std::string edit(std::string_view request) {
    const size_t start = request.find(std::string_view("\0\0", 2)) + 2;
    const std::string_view bytes = request.substr(start);
    const auto file = LIEF::PE::Parser::parse(std::vector<uint8_t>(bytes.begin(), bytes.end()));
    if (!file) return {};

    // Whatever is not edited stays as it is.
    LIEF::PE::Builder::config_t rebuilt;
    rebuilt.resources = rebuilt.relocations = rebuilt.load_configuration = rebuilt.tls = rebuilt.debug = false;
    std::string old_name;
    for (size_t at = 0; at + 1 < start; at = request.find('\0', at) + 1) {
        const auto field = static_cast<PeEditField>(request[at]);
        const std::string value(request.substr(at + 1, request.find('\0', at) - at - 1));
        if (field == PeEditField::old_name) old_name = value;
        if (field == PeEditField::manifest) set_manifest(*file, value);
        for (LIEF::PE::Import& each : file->imports())
            if (field == PeEditField::new_name && each.name() == old_name) each.name(value);
        rebuilt.imports = rebuilt.imports || field == PeEditField::new_name;
        rebuilt.resources = rebuilt.resources || field == PeEditField::manifest;
    }
    LIEF::PE::Builder builder(*file, rebuilt);
    return builder.build() ? std::string(builder.get_build().begin(), builder.get_build().end()) : "";
}

}  // namespace

int main() {
    LIEF::logging::disable();
    libdoctor::serve(edit);
}
