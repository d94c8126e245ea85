#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "system/module.h"

namespace libdoctor {

/// What is done with SQLite. It lives in a module that is opened on first use, as only RPM's database needs it.
struct SqliteModule {
    /// Hands over the first column of each row, as far as the database is sound. It writes into the database's header.
    void (*for_each_row)(std::span<char> database, const char* query,
                         const std::function<void(std::string_view)>& take);
};

/// Throws Error.
inline const SqliteModule& sqlite_module() {
    return *static_cast<const SqliteModule*>(open_module("sqlite", "reading RPM's database"));
}

}  // namespace libdoctor
