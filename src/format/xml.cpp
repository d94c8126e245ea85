#include "format/xml.h"

#include <expat.h>

#include <memory>

namespace libdoctor {
namespace {

struct XmlReading {
    std::vector<XmlElement> elements;
    std::vector<std::string> open{""};
};

std::string without_prefix(std::string_view name) { return std::string(name.substr(name.rfind(':') + 1)); }

void start_element(void* data, const char* name, const char** attributes) {
    XmlReading& reading = *static_cast<XmlReading*>(data);
    XmlElement& element = reading.elements.emplace_back(XmlElement{without_prefix(name), reading.open.back()});
    for (; *attributes != nullptr; attributes += 2) element.attributes[without_prefix(attributes[0])] = attributes[1];
    reading.open.push_back(element.name);
}

}  // namespace

std::vector<XmlElement> read_xml(std::string_view text) {
    constexpr size_t longest = 16U << 20U;
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr),
                                                                              XML_ParserFree);
    if (!parser) throw std::bad_alloc();
    XmlReading reading;
    XML_SetUserData(parser.get(), &reading);
    XML_SetElementHandler(parser.get(), start_element,
                          [](void* data, const char*) { static_cast<XmlReading*>(data)->open.pop_back(); });
    text = text.substr(0, longest);
    XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), 1);
    return std::move(reading.elements);
}

}  // namespace libdoctor
