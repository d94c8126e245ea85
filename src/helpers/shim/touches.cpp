#include "helpers/shim/touches.h"

#include <atomic>

#include "helpers/shim/record.h"

namespace libdoctor {
namespace {

std::atomic<unsigned> touches;

bool ends_with(const char* text, const char* end, const char* suffix) {
    const char* last = suffix;
    while (*last != '\0') ++last;
    return end - text >= last - suffix && after_prefix(end - (last - suffix), suffix) != nullptr;
}

}  // namespace

void note_touch(const char* path, bool is_read) {
    constexpr unsigned most_touches = 4000;
    if (path == nullptr || touches >= most_touches) return;
    const char* end = path;
    const char* name = path;
    for (; *end != '\0'; ++end)
        if (*end == '/') name = end + 1;
    const bool is_wanted = after_prefix(name, "__init__.") != nullptr
                               ? ends_with(name, end, "__init__.py")
                               : ends_with(name, end, ".so") || ends_with(name, end, "package.rds") ||
                                     (is_read && (ends_with(name, end, ".py") || ends_with(name, end, "package.json")));
    if (!is_wanted) return;
    ++touches;
    Record record(RecordKind::touch);
    record.text(path).number(file_exists(path) ? 1 : 0).number(is_read ? 1 : 0);
}

void note_if_asking_linker(char* const* arguments) {
    const auto is = [](const char* word, const char* wanted) {
        const char* rest = word == nullptr ? nullptr : after_prefix(word, wanted);
        return rest != nullptr && *rest == '\0';
    };
    if (arguments == nullptr || !is(arguments[0], "ld") || !is(arguments[1], "-t")) return;
    while (arguments[1] != nullptr) ++arguments;
    if (after_prefix(*arguments, "-l") == nullptr) return;
    ++touches;
    Record(RecordKind::touch).text(*arguments).number(0).number(0);
}

bool has_noted_touches() { return touches != 0; }

}  // namespace libdoctor
