#pragma once

#include "diagnose/draft.h"

// Files that are not what their place or name promises.
namespace libdoctor {

/// Not ELF at all. `draft.finding.file` names it.
void explain_impostor(Draft& draft, const Inquiry& inquiry, const OpenedFile& file);

/// A directory, FIFO, socket or device.
void explain_special_file(Draft& draft, const Inquiry& inquiry, const FileStatus& status);

Draft wrong_architecture_file(const Inquiry& inquiry, const std::string& path);

/// What the file at `path` was built for, in words.
std::string architecture_at(const Inquiry& inquiry, const std::string& path);

}  // namespace libdoctor
