#pragma once

#include "diagnose/draft.h"

// Fixes that several rules offer.
namespace libdoctor {

/// Puts an entry at the front of a list in the environment.
Change prepend_to(std::string variable, std::string entry);
Change remove_from(std::string variable, std::string entry);
Change remove_from_library_path(std::string entry);

void propose_library_path(Draft& draft, const std::string& directory, std::string summary);
void propose_preload(Draft& draft, const std::string& library, const std::string& summary);

/// Makes `link` point to `target`, in place of whatever is there.
void propose_link(Draft& draft, const Inquiry& inquiry, const std::string& link, const std::string& target);

/// Advises to record `directory` in the file that needs a library from there.
void propose_run_path(Draft& draft, const Inquiry& inquiry, ObjectId requester, const std::string& directory);

/// Records how `libdoctor fix` would mend the target, and advises that command.
void propose_mending(Draft& draft, const Inquiry& inquiry, Repair repair);

/// Advises to link `user` to a library, and to preload or mend until then.
void propose_linking(Draft& draft, const Inquiry& inquiry, ObjectId user, const std::string& library);

/// How a file in `origin` should name `directory`: through $ORIGIN where the two ship together.
std::string run_path_entry(const Launch& launch, const std::string& origin, const std::string& directory);

}  // namespace libdoctor
