#pragma once

#include <string>
#include <vector>

namespace libdoctor {

struct OptionUsage {
    std::string name;    ///< With its dashes.
    std::string letter;  ///< Without.
    std::string value;   ///< Such as "DIR" or "auto|never". Empty for a flag.
    std::string help;
};

struct CommandUsage {
    std::string name;
    std::string operands;
    std::string help;
    std::string examples;
    std::vector<OptionUsage> options;
};

/// All that --help knows, as data.
std::vector<CommandUsage> describe_commands();

}  // namespace libdoctor
