#include "system/machine.h"

namespace libdoctor {

Environment parse_environment(std::span<const std::string_view> assignments) {
    Environment environment;
    for (const std::string_view text : assignments)
        if (const size_t equals = text.find('='); equals != std::string_view::npos)
            environment[std::string(text.substr(0, equals))] = text.substr(equals + 1);
    return environment;
}

void put_first(Environment& environment, const std::string& variable, std::string_view entry) {
    std::string& list = environment[variable];
    list = std::string(entry) + (list.empty() ? "" : ":") + list;
}

std::string_view value_of(const Environment& environment, std::string_view variable) {
    const auto found = environment.find(variable);
    return found == environment.end() ? std::string_view() : found->second;
}

}  // namespace libdoctor
