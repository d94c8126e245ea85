#include "format/demangle.h"

// The form of __cxa_demangle that hands its output over piece by piece. It lives in libsupc++.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __gcclibcxx_demangle_callback(const char*, void (*)(const char*, size_t, void*), void*);

namespace libdoctor {
namespace {

// A short name can refer back to its own parts, and so double in size at each step.
constexpr size_t longest_result = 1U << 16U;

struct TooLong : std::exception {};

void collect(const char* piece, size_t length, void* result) {
    // The demangler holds nothing but stack, so it is safe to leave by an exception.
    if (static_cast<std::string*>(result)->append(piece, length).size() > longest_result) throw TooLong();
}

}  // namespace

std::string demangle(std::string_view name) {
    if (!is_mangled(name) || name.size() > longest_result) return {};
    std::string result;
    try {
        return __gcclibcxx_demangle_callback(std::string(name).c_str(), collect, &result) == 0 ? result : "";
    } catch (const TooLong&) {
        return {};
    }
}

std::string readable_name(std::string_view name) {
    const std::string demangled = demangle(name);
    return demangled.empty() ? std::string(name) : demangled;
}

}  // namespace libdoctor
