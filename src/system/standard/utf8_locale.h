#pragma once

#include <clocale>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace libdoctor {

#ifdef _WIN32
struct Utf8Locale {
    static constexpr bool exists = false;
};
#else
/// While this lives, the character set of its thread is UTF-8.
class Utf8Locale {
public:
    static constexpr bool exists = true;

    Utf8Locale() : locale_(::newlocale(LC_CTYPE_MASK, name, nullptr)), previous_(::uselocale(locale_)) {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() {
        ::uselocale(previous_);
        if (locale_ != nullptr) ::freelocale(locale_);
    }

private:
#ifdef __APPLE__
    static constexpr const char* name = "UTF-8";
#else
    static constexpr const char* name = "C.UTF-8";
#endif

    locale_t locale_;
    locale_t previous_;
};
#endif

}  // namespace libdoctor
