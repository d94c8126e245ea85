#include "jobs/run/open_history.h"

#include <dlfcn.h>

#include <set>

#include "diagnose/core/unresolved.h"
#include "format/text/messages/loader_messages.h"
#include "jobs/run/replay.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

// The shim jumps to dlopen, and so never sees what it returns. That shows in what is loaded next, and in dlerror's
// text. Where neither tells, the model does.

namespace {

bool has_flag(const TracedOpen& open, unsigned long flag) { return (open.flags & flag) != 0; }

bool holds(const Snapshot& loaded, std::string_view name) {
    return loaded && std::ranges::binary_search(*loaded, name);
}

/// The entry that answers to the name by its spelling, or nothing.
std::string_view entry_for(std::string_view name, const Snapshot& loaded) {
    if (!loaded) return {};
    const auto found = std::ranges::find_if(
        *loaded, [&](std::string_view entry) { return (has_slash(name) ? entry : base_name(entry)) == name; });
    return found == loaded->end() ? std::string_view() : *found;
}

/// dlsym complains of a symbol in the same words as dlopen.
bool is_surely_from_dlopen(std::string_view error) {
    const std::vector<LoggedFailure> failures = find_failures(error);
    return !failures.empty() && failures[0].code != Code::undefined_symbol;
}

/// Whether the last open would return a handle. Troubles of earlier ones do not count.
bool would_succeed(const Process& process, bool is_lazy) {
    const size_t stage = process.stages.size() - 1;
    const auto is_new = [&](ObjectId id) { return process[id].stage == stage; };
    if (std::ranges::any_of(process.requests,
                            [&](const Request& request) { return request.stage == stage && is_unmet(request); }) ||
        std::ranges::any_of(process.version_misses,
                            [&](const VersionMiss& miss) { return miss.fatal && is_new(miss.requester); }))
        return false;
    return std::ranges::none_of(process.stages.back().members, [&](ObjectId id) {
        const auto stops_it = [&](const OpenSymbol& symbol) { return !is_lazy || symbol.when == When::load; };
        return is_new(id) && (std::ranges::count(process.refusals, process[id].path, &Refusal::path) > 0 ||
                              std::ranges::any_of(open_symbols(process, id), stops_it));
    });
}

class Follower {
public:
    Follower(Loader& loader, Examiner& examiner, const Launch& start, const TracedImage& image)
        : loader_(loader), examiner_(examiner), start_(start), image_(image) {}

    History run() {
        for (const TracedOpen& traced : image_.opens)
            if (!matches_any(traced.name, "/proc/* /dev/fd/*") && !traced.name.empty()) follow(traced);
        replay_line();
        for (size_t i = 0; i < history_.failed.size(); ++i)
            history_.failed[i].opened_later = opened_.size() - opened_before_[i];
        return std::move(history_);
    }

private:
    struct Opened {
        const TracedOpen* traced;
        Open open;
        std::string entry;  ///< Its name among what is loaded.
    };
    using Line = std::vector<size_t>;  ///< Positions in opened_ of what is open together.

    void follow(const TracedOpen& traced) {
        Opened call{&traced, describe_open(traced)};
        // What has been closed, or was opened by another fork, is not in the snapshot.
        Line line = line_;
        if (traced.before) {
            line.clear();
            for (size_t i = 0; i < opened_.size(); ++i)
                if (holds(traced.before, opened_[i].entry)) line.push_back(i);
        }
        if (!followed_.emplace(line, call.open.library, call.open.caller, traced.flags, traced.error).second) return;

        const std::optional<std::string> entry = outcome_of(call, line);
        if (!entry && !has_flag(traced, RTLD_NOLOAD)) {
            history_.failed.push_back({launch_for(line, call.open), describe_call(call, true), traced.was_error_read,
                                       image_.content.contains(traced.process)});
            opened_before_.push_back(opened_.size());
        }
        if (!entry || entry->empty()) return;
        call.entry = *entry;
        const auto covers = [&](size_t i) {
            return opened_[i].entry == call.entry && (opened_[i].open.global || !call.open.global);
        };
        if (std::ranges::any_of(line, covers)) return;

        if (line != line_) {
            replay_line();
            line_ = std::move(line);
            replayed_ = line_.size();
        }
        line_.push_back(remember(std::move(call)));
    }

    size_t remember(Opened call) {
        const auto same = std::ranges::find_if(opened_, [&](const Opened& other) {
            return other.entry == call.entry && other.open.global == call.open.global;
        });
        if (same != opened_.end()) return static_cast<size_t>(same - opened_.begin());
        opened_.push_back(std::move(call));
        return opened_.size() - 1;
    }

    /// The entry of what it opened, which is empty if that is unknown. Nothing if it failed.
    std::optional<std::string> outcome_of(const Opened& call, const Line& line) {
        const TracedOpen& traced = *call.traced;
        const std::string_view entry =
            entry_for(traced.name, traced.after || !traced.error.empty() ? traced.after : traced.at_end);
        if (!entry.empty() && !holds(traced.before, entry)) return std::string(entry);
        if (is_surely_from_dlopen(traced.error)) return std::nullopt;
        if (!entry.empty()) return std::string(entry);
        if (traced.after && traced.error.starts_with(std::string(traced.name) + ": ")) return std::nullopt;
        if (traced.existed && has_slash(traced.name) && !start_.files->is_file(call.open.library) &&
            traced.error.empty())
            return "";

        const Launch launch = launch_for(line, call.open);
        const Process found = loader_.load(launch, {.only_finds_files = true});
        if (found.start != Start::dynamic) return "";
        const MaybeObject id = found.last_open().object;
        if (id == no_object) return std::nullopt;
        const Object& object = found[id.value()];
        if (object.stage + 1 < found.stages.size()) return other_name_of(object.path, traced.before);
        if (has_flag(traced, RTLD_NOLOAD) || traced.error.starts_with(object.path + ": ") ||
            !would_succeed(loader_.load(launch), has_flag(traced, RTLD_LAZY)))
            return std::nullopt;
        return has_slash(traced.name) && !traced.name.starts_with('$') ? std::string(traced.name) : object.path;
    }

    std::string other_name_of(const std::string& path, const Snapshot& loaded) const {
        if (!loaded) return path;
        const auto found = std::ranges::find_if(
            *loaded, [&](std::string_view entry) { return start_.files->is_same_file(std::string(entry), path); });
        return found == loaded->end() ? "" : std::string(*found);
    }

    Open describe_open(const TracedOpen& traced) const {
        const auto in_full = [&](std::string_view name) {
            return replace_all(join_path(traced.directory, name), "/./", "/");
        };
        const bool is_path = has_slash(traced.name) && !traced.name.starts_with('$');
        // For the program itself, dladdr gives whatever it was started as.
        const bool is_from_library =
            holds(traced.before, traced.caller) || (!traced.before && is_library_name(traced.caller));
        std::string caller = is_from_library ? in_full(traced.caller) : "";
        if (start_.files->is_same_file(caller, start_.program)) caller.clear();
        return {is_path ? in_full(traced.name) : std::string(traced.name), has_flag(traced, RTLD_GLOBAL), caller,
                has_flag(traced, RTLD_DEEPBIND)};
    }

    Call describe_call(const Opened& call, bool failed) const {
        const TracedOpen& traced = *call.traced;
        Call described{
            traced.process,
            call.open.caller.empty() ? start_.program : call.open.caller,
            {has_flag(traced, RTLD_LAZY) ? "RTLD_LAZY" : "RTLD_NOW", call.open.global ? "RTLD_GLOBAL" : "RTLD_LOCAL"},
            failed,
            std::string(failed ? traced.error : "")};
        if (call.open.deep) described.flags.emplace_back("RTLD_DEEPBIND");
        return described;
    }

    Launch launch_for(const Line& line) const {
        Launch launch = start_;
        for (const size_t i : line) launch.opens.push_back(opened_[i].open);
        return launch;
    }

    Launch launch_for(const Line& line, const Open& next) const {
        Launch launch = launch_for(line);
        launch.opens.push_back(next);
        return launch;
    }

    void replay_line() {
        if (replayed_ == line_.size()) return;
        size_t position = replayed_;
        for (TargetReport& report : replay(loader_, examiner_, launch_for(line_), replayed_)) {
            report.call = describe_call(opened_[line_[position++]], false);
            history_.loaded.push_back(std::move(report));
        }
    }

    Loader& loader_;
    Examiner& examiner_;
    const Launch& start_;
    const TracedImage& image_;
    History history_;
    std::vector<Opened> opened_;
    std::vector<size_t> opened_before_;  ///< The size of opened_ at each failure.
    std::set<std::tuple<Line, std::string, std::string, unsigned long, std::string_view>> followed_;
    Line line_;
    size_t replayed_ = 0;  ///< How much of line_ needs no report.
};

}  // namespace

History follow_opens(Loader& loader, Examiner& examiner, const Launch& start, const TracedImage& image) {
    return Follower(loader, examiner, start, image).run();
}

}  // namespace libdoctor
