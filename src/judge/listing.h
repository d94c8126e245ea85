#pragma once

#include "diagnose/search/opened_by_name.h"
#include "libdoctor/report.h"

// A process in the report's terms.
namespace libdoctor {

/// The target and what it brings in, in the loader's order. Only `in_full` do they have needs and build ids.
std::vector<LoadedObject> list_objects(const Context& context, const std::vector<OpenedByName>& opened = {},
                                       bool in_full = true);

std::vector<SymbolBinding> list_bindings(const Context& context);

MachineReport describe_machine(const Machine& machine, const Environment& environment, const std::string& rank);

/// What the process has to say about a symbol or a library.
Answer answer_why(const Context& context, const std::string& name);

}  // namespace libdoctor
