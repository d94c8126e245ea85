
#include <exception>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "support/task_group.h"
#include "system/machine.h"
#include "system/sigbus_guard.h"
#include "system/spelling.h"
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
    install_sigbus_guard();
    const ThreadPool pool(thread_count(arguments.settings.jobs), move_to_other_processor);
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
    libdoctor::prepare_process();
    try {
        return libdoctor::run(libdoctor::command_line_words(argc, argv));
    } catch (const std::bad_alloc&) {
        libdoctor::complain("out of memory. Check whether ulimit -v allows more, or try --jobs 1");
        return libdoctor::status_trouble;
    } catch (const std::exception& error) {
        libdoctor::complain(error.what());
        return libdoctor::status_trouble;
    }
}
