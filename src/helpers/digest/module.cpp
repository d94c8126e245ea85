#include <openssl/evp.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "format/digest_module.h"

namespace {

std::string hash_pages(const char* algorithm, std::string_view code, size_t page_size, size_t hash_size) {
    const std::unique_ptr<EVP_MD, void (*)(EVP_MD*)> hash(EVP_MD_fetch(nullptr, algorithm, nullptr), EVP_MD_free);
    std::string hashes;
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    for (size_t offset = 0; offset == 0 || offset < code.size(); offset += page_size) {
        const std::string_view page = code.substr(offset, page_size);
        if (!hash || EVP_Digest(page.data(), page.size(), digest.data(), nullptr, hash.get(), nullptr) != 1)
            throw std::runtime_error(std::string("OpenSSL cannot compute ") + algorithm);
        hashes.append(reinterpret_cast<const char*>(digest.data()), hash_size);
    }
    return hashes;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const libdoctor::DigestModule libdoctor_module{hash_pages};
