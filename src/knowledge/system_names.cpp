#include "knowledge/system_names.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

std::vector<std::string> words_of(std::string_view name) {
    const std::string plain = replace_all(replace_all(lowercase(name), "x86_64", "x64"), "x86-64", "x64");
    const std::vector<std::string_view> words = split_words(plain, "-_./@+");
    return {words.begin(), words.end()};
}

constexpr std::string_view system_words =
    "linux linuxmusl darwin macos macosx osx mac win windows android ios simulator freebsd openbsd netbsd sunos aix "
    "openharmony alpine musl musleabihf glibc libc gnu gnueabihf eabi msvc x amd aarch arm armhf armv armel ia i ppc "
    "ppcle "
    "sx riscv loong mipsel universal wasm wasi node bare electron napi abi v uv cpython cp release";

}  // namespace

std::string without_system_names(std::string_view name) {
    static const std::vector<std::string_view> known = split_words(system_words);
    std::string rest;
    for (const std::string& word : words_of(name)) {
        std::string letters = word;
        std::erase_if(letters, is_digit);
        if (!letters.empty() && !contains(known, letters)) rest += word + " ";
    }
    return rest;
}

bool names_linux_build(std::string_view name, std::string_view processor, bool is_musl) {
    constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"x86_64", "x64 amd64"}, {"aarch64", "arm64 aarch64"}, {"ppc64le", "ppc64 ppc64le"}, {"i686", "ia32 i686"}});
    const auto* alias = std::ranges::find(aliases, processor, &std::pair<std::string_view, std::string_view>::first);
    const std::vector<std::string> words = words_of(name);
    const auto has = [&](std::string_view patterns) {
        return std::ranges::any_of(words, [&](const std::string& word) { return matches_any(word, patterns); });
    };
    return has("*linux*") && has(alias == aliases.end() ? processor : alias->second) &&
           !has(is_musl ? "gnu glibc manylinux*" : "*musl*");
}

}  // namespace libdoctor
