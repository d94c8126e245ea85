#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/binary.h"

// What is known of particular libraries. Patterns are separated by spaces.
namespace libdoctor {

/// The usual home of symbols that several libraries may export.
struct UsualProvider {
    std::string_view stem;
    std::string_view cmake_target;
    std::string_view advice;
};

/// Null for a library that is in no row.
const UsualProvider* usual_provider(std::string_view library);

bool is_sanitizer(std::string_view library);
bool is_qt_core(std::string_view library);

/// Whether it comes with the C or C++ compiler, or with libc, and so is in nearly every process.
bool is_system_runtime(std::string_view library);

/// libc, drivers, and X11 and OpenGL with what they need.
bool is_left_to_system_by_conda(std::string_view library);

/// Whether it is a C library with no state of its own, whose releases have kept one interface for many years.
bool has_stable_interface(std::string_view library);

/// conda-forge's package for one of GCC's runtimes. Else empty.
std::string_view conda_runtime_package(std::string_view library);

/// These belong to one loader, and crash under any other.
bool is_part_of_libc(std::string_view library);

/// Says where a toolkit's library comes from, if it is one that is often missed. Else empty.
std::string_view toolkit_advice(std::string_view library);

/// Whether the library exports others' symbols only to intercept them, and so is never the one to link to.
bool is_interposer(std::string_view library);

/// A library that comes with a device's kernel driver, and must match it.
struct Driver {
    std::string_view libraries;
    std::string_view name;
    std::string_view on_the_machine;
    std::string_view in_a_container;
};

const Driver* driver_of(std::string_view library);

/// Patterns for what must match the machine's hardware, and so is never bundled: drivers, and perhaps OpenGL.
std::vector<std::string> libraries_of_hardware(bool with_opengl);

/// What glibc may open by itself, for the functions that a file calls.
std::vector<std::string_view> libraries_that_glibc_opens_for(const Binary& binary);

/// Variables that name a toolkit's prefix.
std::span<const std::string_view> toolkit_variables();

/// Patterns for the prefixes where toolkits are usually installed.
std::span<const std::string_view> toolkit_homes();

/// Whoever lacks the symbols of such a library forgot to link to it.
inline bool is_everyday_library(std::string_view name) {
    return is_system_runtime(name) || usual_provider(name) != nullptr;
}

/// Whether it only passes calls on to one shared core, so that it does not matter which of several is bound.
bool is_front_end(std::string_view library);

}  // namespace libdoctor
