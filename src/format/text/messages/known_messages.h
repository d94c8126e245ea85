#pragma once

#include <functional>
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

/// Replaces each path such as C:\dir\file with what `find` makes of it, or else gives it forward slashes.
std::string with_windows_paths_found(std::string_view log, const std::function<std::string(std::string_view)>& find);

}  // namespace libdoctor
