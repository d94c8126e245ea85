#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "system/file_tree.h"

namespace libdoctor {

/// An empty object if the file is missing or damaged.
inline nlohmann::json read_json_record(const FileTree& files, const std::string& path) {
    auto json = nlohmann::json::parse(files.read_text(path), nullptr, false);
    return json.is_object() ? json : nlohmann::json::object();
}

/// Null if there is no such member.
inline const nlohmann::json& member_of(const nlohmann::json& object, const char* key) {
    static const nlohmann::json none;
    return object.contains(key) ? object[key] : none;
}

/// Empty unless the member is a string.
inline std::string text_member(const nlohmann::json& object, const char* key) {
    return member_of(object, key).is_string() ? object[key].get<std::string>() : "";
}

}  // namespace libdoctor
