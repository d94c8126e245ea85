#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/core/rule.h"

namespace libdoctor {

/// A plugin that the loader accepts, in a host that may still turn it down.
struct HostCase {
    const Context& context;
    ObjectId id;
    const Object& plugin;
    const Object& host;
    Drafts drafts;

    bool is_settled() const { return !drafts.empty(); }
};

// refusals.cpp
void blame_abi_tag(HostCase& hosted);
void blame_abi_number(HostCase& hosted);
void blame_numpy_release(HostCase& hosted);
void blame_other_qt(HostCase& hosted);
void blame_second_node(HostCase& hosted);
void blame_addon_link(HostCase& hosted);

/// The host's own checks, in the order in which it makes them.
constexpr auto host_rules = std::to_array<Rule<HostCase>>({
    {"abi-tag", on_unix, blame_abi_tag},
    {"abi-number", on_linux, blame_abi_number},
    {"addon-link", on_unix, blame_addon_link},
    {"second-node", on_linux, blame_second_node},
    {"numpy-release", on_linux, blame_numpy_release},
    {"other-qt", on_linux, blame_other_qt},
});

}  // namespace libdoctor
