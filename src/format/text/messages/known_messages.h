#pragma once

#include <span>

#include "format/text/messages/loader_messages.h"

namespace libdoctor {

/// A message that does not have the loaders' usual form: a host's, a GPU library's, or a container runtime's.
struct KnownMessage {
    std::string_view host;
    std::string_view words;  ///< Any one of them, with | between. {} stands for a name.
    Code code;
    Cause cause;
    std::string_view meaning;  ///< For when the files are not here, as is the fix. {} stands for the name.
    FixKind fix_kind = FixKind::command;
    std::string_view fix;
    std::string LoggedFailure::* name = nullptr;  ///< What the name is, and so what is checked.
    std::string_view
        before_name;           ///< What stands before the name, up to three lines earlier, if it is not in the words.
    std::string_view library;  ///< The one that the message is always about.
    Searcher searcher = Searcher::loader;
    bool is_vague = false;  ///< It mostly wraps a more exact message, and counts only without one.
};

std::span<const KnownMessage> known_messages();

/// One failure for each sort of message in a log that has no colour codes, and only plain quotes.
std::vector<LoggedFailure> find_known_messages(std::string_view text);

/// "Windows" or "Android" if the log has a message of that system's loader, and else nothing.
std::string_view uncovered_system(std::string_view log);

}  // namespace libdoctor
