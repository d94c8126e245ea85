#include "diagnose/core/context.h"

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

const Runtime& Context::runtime() const {
    if (!process.runtime) throw std::logic_error("no loader was started");
    return *process.runtime;
}

bool Context::is_preloaded(ObjectId id) const {
    const Request* request = process.request_for(id);
    return request != nullptr && (request->purpose == Purpose::preload || request->purpose == Purpose::insert);
}

bool Context::is_provided_by_user(std::string_view library) const {
    return std::ranges::any_of(launch.provided, [&](const std::string& pattern) {
        return matches(base_name(library), pattern) || library_stem(library) == pattern;
    });
}

std::string Context::name(ObjectId id) const {
    return process[id].path.empty() ? "the program" : std::string(base_name(process[id].path));
}

BinaryPointer Context::usable_library(const std::string& path) const {
    const FilePointer file = loader.store().peek(files(), path).or_empty();
    const Binary* binary = file ? file->binary_for(runtime().architecture) : nullptr;
    if (binary == nullptr || binary->is_program() || !binary->can_be_linked_to()) return nullptr;
    return binary->libc() && binary->libc() != runtime().libc ? nullptr : BinaryPointer(file, binary);
}

}  // namespace libdoctor
