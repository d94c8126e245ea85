#pragma once

#include "diagnose/inventory.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// Judges many files together, and hands over their reports in order. A library that cannot be opened by itself may be
/// excused by a program among them.
void sweep(Examiner& examiner, std::vector<Item> items, const Listener& listener, const std::string& question = {});

/// Judges what an archive holds as if it were installed. False if the word names no archive.
bool sweep_archive(const std::string& word, const Examiner& outer, const Listener& listener);

/// As the public check, for a caller who keeps the examiner.
void check(const std::vector<std::string>& targets, Examiner& examiner, const Listener& listener);

}  // namespace libdoctor
