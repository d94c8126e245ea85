#pragma once

namespace libdoctor {

/// Notes a path that shows which packages an interpreter uses, or which native file it looks for. Others are ignored.
void note_touch(const char* path, bool is_read);

/// Python's find_library asks the linker last, as `ld -t ... -lNAME`.
void note_if_asking_linker(char* const* arguments);

bool has_noted_touches();

}  // namespace libdoctor
