#pragma once

#include <cstddef>

#include "format/text/trace_records.h"

namespace libdoctor {

/// One record of the log, which is appended when it goes out of scope. It takes no lock and no heap, keeps no
/// descriptor, and leaves errno alone, so it is safe between vfork and exec.
class Record {
public:
    explicit Record(RecordKind kind);
    Record(const Record&) = delete;
    Record& operator=(const Record&) = delete;
    ~Record();

    /// Reads the log's name from the environment, which the program may clear later.
    static void begin_image(char* const* environment);

    Record& text(const char* field);
    Record& number(unsigned long value);
    /// Those that bear on loading.
    Record& variables(char* const* environment);
    Record& link_target(const char* path);
    Record& open_file(unsigned descriptor);
    Record& loaded_objects();
    Record& file_contents(const char* path);

private:
    char* bytes_ = nullptr;
    size_t size_ = 4;
    int saved_errno_;
};

/// What follows the prefix, or null.
const char* after_prefix(const char* text, const char* prefix);

bool file_exists(const char* path);

}  // namespace libdoctor
