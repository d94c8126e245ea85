#include "system/helper_program.h"
#include "system/host.h"
#include "system/module.h"

namespace libdoctor {

void add_linux_details(Machine& /*machine*/) {}

MountFlags mount_flags_of(const std::string& /*path*/) { return {}; }

bool has_file_capabilities(const std::string& /*path*/) { return false; }

bool copy_attributes(const std::string& /*model*/, int /*file*/) { return true; }

unsigned thread_count(unsigned jobs) { return jobs != 0 ? jobs : std::max(std::thread::hardware_concurrency(), 1U); }

void move_to_other_processor(std::jthread& /*thread*/) {}

class HelperProgram::Instance {};

HelperProgram::HelperProgram(std::string name, std::string purpose)
    : name_(std::move(name)), purpose_(std::move(purpose)) {}

HelperProgram::~HelperProgram() = default;

std::optional<std::string> HelperProgram::call(std::string_view /*request*/) const {
    throw MissingModule(purpose_ + " is only in libdoctor for Linux");
}

}  // namespace libdoctor
