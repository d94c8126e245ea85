#pragma once

#include <sys/types.h>

#include <array>

#include "system/posix/descriptor.h"

namespace libdoctor {

/// A process that stays in this one's process group while a command runs, and has nothing else to do.
///
/// A signal does not tell whether it was sent to one process or to its whole group. But nobody knows of the monitor,
/// so what it gets was sent to the group. It is also awake while this process is stopped.
class JobMonitor {
public:
    /// All signals must be blocked, and there must be no other thread.
    explicit JobMonitor(pid_t command);
    JobMonitor(const JobMonitor&) = delete;
    JobMonitor& operator=(const JobMonitor&) = delete;
    ~JobMonitor();

    /// Not positive if there was no room for another process.
    pid_t process() const { return process_; }

    /// Whether the monitor has had this signal since it was last asked.
    bool take_signal(int signal) const;

    /// Until the next take_signal, the monitor continues this process once the command is no longer stopped.
    void wake_with_command() const;

private:
    JobMonitor(pid_t command, std::array<int, 2> ends);

    Descriptor socket_;
    pid_t process_;
};

/// Whether a blocked signal was waiting for this process. It no longer is.
bool take_pending(int signal);

}  // namespace libdoctor
