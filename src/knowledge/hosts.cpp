#include "knowledge/hosts.h"

#include <array>

namespace libdoctor {
namespace {

constexpr auto kinds = std::to_array<HostKind>({
    {"Python", "PyInit_* PyModExport_*", "Py* _Py*"},
});

}  // namespace

std::span<const HostKind> host_kinds() { return kinds; }

}  // namespace libdoctor
