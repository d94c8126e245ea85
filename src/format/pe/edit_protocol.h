#pragma once

namespace libdoctor {

/// A request to the helper program is a list of fields that each end in a NUL, an empty field, and then the file. A
/// field starts with one of these letters. The answer is the edited file, or empty if that failed.
enum class PeEditField : char { old_name = 'o', new_name = 'n', manifest = 'm' };

}  // namespace libdoctor
