#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <thread>

#include "libdoctor/settings.h"

namespace libdoctor {

/// What a loader learns from the kernel and the processor.
struct Machine {
    std::string name;
    std::string processor;  ///< As uname gives it: "x86_64", "aarch64".
    bool is_intel = false;
    std::set<std::string, std::less<>> features;  ///< In glibc's spelling: "SSE4_2", "AVX2", "atomics".
    std::string kernel;                           ///< Its release, such as "6.1.0-18-amd64".
    uint64_t rseq_size = 0;  ///< What the kernel asks for each thread's restartable sequences, if it says.
    uint64_t rseq_alignment = 0;
    uint32_t user = 0;
    uint32_t group = 0;
};

Machine this_machine();

/// Adds the features of an x86 processor.
void read_processor(Machine& machine);

/// The system that libdoctor runs on, as Platform names it.
std::string_view host_system();

/// `jobs`, or for 0 the number of processors that this process may use.
unsigned thread_count(unsigned jobs);

/// In a virtual machine, Linux often queues a new thread behind its maker, where it waits longer than a check takes.
void move_to_other_processor(std::jthread& thread);

/// In bytes, as `ulimit -v` sets it.
uint64_t address_space_limit();

/// From texts of the form NAME=VALUE.
Environment parse_environment(std::span<const std::string_view> assignments);

/// For the command line only: everything below it takes the environment as a value.
Environment this_environment();

/// Puts an entry at the front of a variable such as LD_LIBRARY_PATH.
void put_first(Environment& environment, const std::string& variable, std::string_view entry);

/// The variable's value, or nothing.
std::string_view value_of(const Environment& environment, std::string_view variable);

}  // namespace libdoctor
