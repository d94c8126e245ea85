#include "support/encoding.h"

#include <utf8.h>

#include <cstdint>
#include <iterator>

namespace libdoctor {

std::string decode_text(std::string bytes) {
    if (utf8::starts_with_bom(bytes.begin(), bytes.end())) return bytes.substr(3);
    const bool is_big_endian = bytes.starts_with("\xfe\xff");
    if (!is_big_endian && !bytes.starts_with("\xff\xfe")) return bytes;
    std::u16string units;
    for (size_t at = 2; at + 1 < bytes.size(); at += 2)
        units += static_cast<char16_t>(static_cast<uint8_t>(bytes[at + (is_big_endian ? 0 : 1)]) << 8U |
                                       static_cast<uint8_t>(bytes[at + (is_big_endian ? 1 : 0)]));
    units += u'\n';  // Completes a pair of surrogates that the file's end has cut.
    std::string text;
    utf8::unchecked::utf16to8(units.begin(), units.end(), std::back_inserter(text));
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

}  // namespace libdoctor
