#include <malloc.h>

#include <csignal>
#include <exception>

#include "cli/commands.h"
#include "cli/terminal.h"

namespace libdoctor {
namespace {

int run(std::vector<std::string> words) {
    const auto parsed = parse_arguments(std::move(words));
    if (const auto* reply = std::get_if<Reply>(&parsed)) {
        print(reply->text);
        return status_clean;
    }
    const auto& arguments = std::get<Arguments>(parsed);
    switch (arguments.command) {
        case Command::check: return run_check(arguments);
        case Command::tree: return run_tree(arguments);
        case Command::why: return run_why(arguments);
        case Command::explain: return run_explain(arguments);
        case Command::fix: return run_fix(arguments);
    }
    return status_trouble;
}

}  // namespace
}  // namespace libdoctor

int main(int argc, char** argv) {
    // Writing past a size limit should be an error that is cleaned up after, and not a sudden death.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    // A thread's heap otherwise grows by a page at a time, and each step stops the other threads' page faults.
    ::mallopt(M_TOP_PAD, 4 << 20);  // NOLINT(concurrency-mt-unsafe): there is only one thread yet.
    try {
        return libdoctor::run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        libdoctor::complain(error.what());
        return libdoctor::status_trouble;
    }
}
