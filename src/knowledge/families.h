#pragma once

#include <span>
#include <string_view>

#include "libdoctor/codes.h"

// Libraries of which a process should have only one. Patterns and lists are separated by spaces.
namespace libdoctor {

/// Rival implementations of one interface, known by what they export.
struct RuntimeFamily {
    Cause cause;
    std::string_view name;
    std::string_view markers;
    std::string_view stems;        ///< Where others embed the runtime too often for the markers to tell.
    bool clashes_unbound = false;  ///< Two do harm even if no call crosses from one to the other.
    std::string_view harm;
    std::string_view advice;
};

std::span<const RuntimeFamily> runtime_families();

enum class LayerKind : uint8_t { all_in_one, interface, threading, core };

/// A product that is linked either as one library, or as one choice from each of several layers.
struct LayeredProduct {
    struct Layer {
        LayerKind kind;
        std::string_view name;
        std::string_view stems;
        std::string_view harm;  ///< Of having two.
    };

    Cause cause;
    std::string_view name;
    std::string_view libraries;
    std::span<const Layer> layers;
    std::string_view look_alikes;  ///< Others' functions that it also exports, and is glad to leave to them.
    std::string_view single_flags;
    std::string_view layered_flags;
};

std::span<const LayeredProduct> layered_products();

/// A driver library for which a toolkit ships a stand-in, to link against on machines without the device.
struct StubbedDriver {
    std::string_view soname;
    std::string_view opened_by;  ///< The stems of libraries that open it by name.
};

std::span<const StubbedDriver> stubbed_drivers();

/// Names that are defined many times over by design: the linker's own, allocators, and hooks that users replace.
bool is_meant_to_be_replaced(std::string_view symbol);

}  // namespace libdoctor
