#include <malloc.h>

#include <exception>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "system/lost_pages.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

int run(std::vector<std::string> words) {
    const auto parsed = parse_arguments(std::move(words));
    if (const auto* reply = std::get_if<Reply>(&parsed)) {
        print(reply->text);
        return status_clean;
    }
    const auto& arguments = std::get<Arguments>(parsed);
    // A command that is run would inherit this.
    if (arguments.command != Command::run) survive_failed_writes();
    survive_lost_pages();
    switch (arguments.command) {
        case Command::check: return run_check(arguments);
        case Command::tree: return run_tree(arguments);
        case Command::why: return run_why(arguments);
        case Command::explain: return run_explain(arguments);
        case Command::fix: return run_fix(arguments);
        case Command::run: return run_command(arguments);
        case Command::diff: return run_diff(arguments);
        case Command::env: return run_env(arguments);
        case Command::requirements: return run_requires(arguments);
        case Command::bundle: return run_bundle(arguments);
    }
    return status_trouble;
}

}  // namespace
}  // namespace libdoctor

int main(int argc, char** argv) {
    // A thread's heap otherwise grows by a page at a time, and each step stops the other threads' page faults.
    ::mallopt(M_TOP_PAD, 32 << 20);  // NOLINT(concurrency-mt-unsafe): there is only one thread yet.
    libdoctor::reserve_standard_streams();
    try {
        return libdoctor::run({argv + 1, argv + argc});
    } catch (const std::bad_alloc&) {
        libdoctor::complain("out of memory. See whether ulimit -v allows more, or try --jobs 1");
        return libdoctor::status_trouble;
    } catch (const std::exception& error) {
        libdoctor::complain(error.what());
        return libdoctor::status_trouble;
    }
}
