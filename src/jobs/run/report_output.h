#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "libdoctor/report.h"

namespace libdoctor {

class Descriptor;

/// Where the report of a run goes. A file is opened before the command starts, so that a long run is not wasted.
class ReportOutput {
public:
    /// The path may be empty. Throws Error.
    explicit ReportOutput(const std::string& path);
    ReportOutput(const ReportOutput&) = delete;
    ReportOutput& operator=(const ReportOutput&) = delete;
    ~ReportOutput();

    /// Throws Error.
    void write_file(std::string_view text) const;

    /// Writes to stderr. If a signal killed the command, this process then dies of the same one.
    static void finish(std::string_view text, const RunReport& run);

private:
    std::unique_ptr<Descriptor> file_;
};

}  // namespace libdoctor
