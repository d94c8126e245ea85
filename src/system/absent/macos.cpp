#include "system/host.h"

namespace libdoctor {

std::optional<bool> is_in_shared_cache(const std::string& /*path*/) { return std::nullopt; }

bool is_quarantined(const std::string& /*path*/) { return false; }

bool is_translated() { return false; }

}  // namespace libdoctor
