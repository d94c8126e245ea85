#include "format/assumed_file.h"

#include "format/plain_binary.h"

namespace libdoctor {
namespace {

class AssumedBinary final : public PlainBinary {
public:
    AssumedBinary(std::string name, const Architecture& architecture)
        : name_(std::move(name)), architecture_(architecture) {}

    const Architecture& architecture() const override { return architecture_; }
    bool is_program() const override { return name_.empty(); }
    bool can_be_linked_to() const override { return !name_.empty(); }
    std::string_view soname() const override { return name_; }
    std::vector<std::string_view> needed_names() const override { return {}; }
    std::span<const Reference> references() const override { return {}; }
    std::string_view library_of(const Reference&) const override { return {}; }
    std::vector<uint32_t> export_indices() const override { return {}; }
    bool may_export(const SymbolName&) const override { return false; }
    std::vector<Definition> exports_named(const SymbolName&) const override { return {}; }
    Definition definition(uint32_t) const override { return {}; }
    std::string minimum_os() const override { return {}; }
    bool is_opaque() const override { return !name_.empty(); }

private:
    std::string name_;
    Architecture architecture_;
};

}  // namespace

FilePointer assumed_file(std::string name, const Architecture& architecture) {
    auto file = std::make_shared<OpenedFile>();
    file->binaries.push_back(std::make_unique<const AssumedBinary>(std::move(name), architecture));
    return file;
}

}  // namespace libdoctor
