#include "system/mapped_file.h"

namespace libdoctor {

MappedFile MappedFile::holding(std::string bytes) {
    const auto owner = std::make_shared<const std::string>(std::move(bytes));
    MappedFile mapped;
    mapped.owner_ = owner;
    mapped.bytes_ = *owner;
    return mapped;
}

}  // namespace libdoctor
