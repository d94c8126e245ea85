#include "support/demangle.h"

#include <map>

#ifdef __GLIBCXX__
// The form of __cxa_demangle that hands its output over piece by piece, and so can be stopped. It lives in libsupc++.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __gcclibcxx_demangle_callback(const char*, void (*)(const char*, size_t, void*), void*);
#else
#include <cxxabi.h>

#include <memory>
#endif

namespace libdoctor {
namespace {

// A short name can refer back to its own parts, and so double in size at each step.
constexpr size_t longest_result = 1U << 16U;
constexpr size_t most_steps = 1U << 22U;

/// The demangler walks a parameter pack without printing, so a limit on the result is not enough. A reference
/// (S_, S0_, S1_...) stands for no more than all that came before the first reference with that number or a higher one.
bool may_explode(std::string_view name) {
    constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    std::map<size_t, size_t> steps_of_reference;
    size_t steps = name.size();
    for (size_t at = name.find('S'); at != std::string_view::npos && steps <= most_steps; at = name.find('S', at + 1)) {
        const std::string_view rest = name.substr(at + 1, 4);
        const size_t length = rest.find_first_not_of(digits);
        if (length == std::string_view::npos || rest[length] != '_') continue;
        size_t number = 0;
        for (const char digit : rest.substr(0, length)) number = (number * digits.size()) + digits.find(digit);
        if (length > 0) ++number;
        if (number > at) continue;  // Part of an identifier.
        auto known = steps_of_reference.lower_bound(number);
        if (known == steps_of_reference.end()) known = steps_of_reference.emplace(number, steps).first;
        steps += known->second;
    }
    return steps > most_steps;
}

#ifdef __GLIBCXX__
struct TooLong : std::exception {};

void collect(const char* piece, size_t length, void* result) {
    // The demangler holds nothing but stack, so it is safe to leave by an exception.
    if (static_cast<std::string*>(result)->append(piece, length).size() > longest_result) throw TooLong();
}

std::string run_demangler(const std::string& name) {
    std::string result;
    try {
        return __gcclibcxx_demangle_callback(name.c_str(), collect, &result) == 0 ? result : "";
    } catch (const TooLong&) {
        return {};
    }
}
#else
std::string run_demangler(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> result(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                        std::free);
    if (!result || std::string_view(result.get()).size() > longest_result) return {};
    // Reports must not differ between builds, and GNU's demangler puts a space between closing brackets.
    std::string text;
    for (const char c : std::string_view(result.get())) {
        if (c == '>' && text.ends_with('>') && !text.ends_with("operator>")) text += ' ';
        text += c;
    }
    return text;
}
#endif

}  // namespace

std::string demangle(std::string_view name) {
    return !is_mangled(name) || name.size() > longest_result || may_explode(name) ? ""
                                                                                  : run_demangler(std::string(name));
}

std::string readable_name(std::string_view name) {
    const std::string demangled = demangle(name);
    return demangled.empty() ? std::string(name) : demangled;
}

}  // namespace libdoctor
