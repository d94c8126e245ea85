#include "jobs/run/report_output.h"

#include <fcntl.h>

#include <cerrno>
#include <csignal>

#include "libdoctor/error.h"
#include "system/linux/command.h"
#include "system/posix/descriptor.h"
#include "system/streams.h"

namespace libdoctor {

ReportOutput::ReportOutput(const std::string& path) {
    if (path.empty()) return;
    file_ = std::make_unique<Descriptor>(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!*file_) throw Error("cannot write " + path + ": " + std::generic_category().message(errno));
}

ReportOutput::~ReportOutput() = default;

void ReportOutput::write_file(std::string_view text) const {
    if (const int error = write_all(file_->number(), text))
        throw Error("cannot write the report: " + std::generic_category().message(error));
}

void ReportOutput::finish(std::string_view text, const RunReport& run) {
    // The command's status stands, even if nobody reads stderr any more.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    write_to(Stream::error, text);
    if (run.signal != 0) die_of(run.signal);
}

}  // namespace libdoctor
