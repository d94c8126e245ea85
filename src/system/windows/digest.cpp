// The digest module on Windows, whose own library takes the place of OpenSSL.
#include <windows.h>
// It needs the header above.
#include <bcrypt.h>

#include <array>
#include <stdexcept>

#include "format/digest_module.h"

namespace {

std::string hash_pages(const char* algorithm, std::string_view code, size_t page_size, size_t hash_size) {
    const std::string name = algorithm;
    BCRYPT_ALG_HANDLE provider = nullptr;
    bool works =
        ::BCryptOpenAlgorithmProvider(&provider, std::wstring(name.begin(), name.end()).c_str(), nullptr, 0) == 0;
    ULONG size = 0;
    ULONG unused = 0;
    works = works && ::BCryptGetProperty(provider, BCRYPT_HASH_LENGTH, reinterpret_cast<PUCHAR>(&size), sizeof size,
                                         &unused, 0) == 0;
    std::string hashes;
    std::array<unsigned char, 64> digest{};
    for (size_t offset = 0; works && (offset == 0 || offset < code.size()); offset += page_size) {
        const std::string_view page = code.substr(offset, page_size);
        BCRYPT_HASH_HANDLE hash = nullptr;
        works = ::BCryptCreateHash(provider, &hash, nullptr, 0, nullptr, 0, 0) == 0 &&
                ::BCryptHashData(hash, reinterpret_cast<PUCHAR>(const_cast<char*>(page.data())),
                                 static_cast<ULONG>(page.size()), 0) == 0 &&
                ::BCryptFinishHash(hash, digest.data(), size, 0) == 0;
        ::BCryptDestroyHash(hash);
        hashes.append(reinterpret_cast<const char*>(digest.data()), hash_size);
    }
    ::BCryptCloseAlgorithmProvider(provider, 0);
    if (!works) throw std::runtime_error("Windows cannot compute " + name);
    return hashes;
}

}  // namespace

extern "C" const libdoctor::DigestModule libdoctor_digest{hash_pages};
