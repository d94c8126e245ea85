#include <sqlite3.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "environment/packages/sqlite_module.h"

namespace {

void for_each_row(std::span<char> bytes, const char* query, const std::function<void(std::string_view)>& take) {
    constexpr size_t header_size = 100;
    if (bytes.size() < header_size) return;
    bytes[18] = bytes[19] = 1;  // These ask for a write-ahead log, which a database in memory cannot have.

    sqlite3* opened = nullptr;
    sqlite3_open(":memory:", &opened);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
    const auto size = static_cast<sqlite3_int64>(bytes.size());
    if (!database || sqlite3_deserialize(opened, "main", reinterpret_cast<unsigned char*>(bytes.data()), size, size,
                                         SQLITE_DESERIALIZE_READONLY) != SQLITE_OK)
        return;

    // Nobody vouches for the schema, so it may run no code of its own, and no more steps than the file has bytes.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_drop_modules(opened, nullptr);
    const int most = static_cast<int>(std::min<sqlite3_int64>(size, INT32_MAX));
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, most);
    sqlite3_progress_handler(opened, most, [](void*) { return 1; }, nullptr);

    sqlite3_stmt* prepared = nullptr;
    sqlite3_prepare_v2(opened, query, -1, &prepared, nullptr);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
    for (size_t total = 0; statement && total <= bytes.size() && sqlite3_step(prepared) == SQLITE_ROW;) {
        const auto* start = static_cast<const char*>(sqlite3_column_blob(prepared, 0));
        const std::string_view value(start, static_cast<size_t>(sqlite3_column_bytes(prepared, 0)));
        total += value.size();
        take(value);
    }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const libdoctor::SqliteModule libdoctor_module{for_each_row};
