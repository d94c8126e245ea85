#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace libdoctor {

/// Names have no namespace prefix.
struct XmlElement {
    std::string name;
    std::string parent;
    std::map<std::string, std::string, std::less<>> attributes;

    /// Empty if it has none of that name.
    std::string attribute(std::string_view key) const {
        const auto found = attributes.find(key);
        return found == attributes.end() ? "" : found->second;
    }
};

/// In document order, up to the first error.
std::vector<XmlElement> read_xml(std::string_view text);

}  // namespace libdoctor
