#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace libdoctor {

/// Runs a function in child processes, with limits on time and memory. This is for code that trusts its input more than
/// it should. A child is started when none is idle, and serves until it fails. Safe from several threads.
class Isolated {
public:
    using Work = std::function<std::string(std::string_view)>;

    explicit Isolated(Work work);
    Isolated(const Isolated&) = delete;
    Isolated& operator=(const Isolated&) = delete;
    ~Isolated();

    /// Nothing if the work crashes, throws or exceeds a limit. The limits grow with the input.
    std::optional<std::string> call(std::string_view input);

private:
    class Child;

    std::unique_ptr<Child> take_child();

    Work work_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Child>> idle_;
};

}  // namespace libdoctor
