#pragma once

#include <nlohmann/json.hpp>

namespace cumem {

// It keeps its keys in order: readers of a file that was cut short need the context first.
using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 are replaced. With no `indent` it is one line.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cumem

// Lets a struct become Json and back. The library's own macro serves unordered JSON only.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUMEM_JSON_FIELDS(Type, ...)                                           \
  inline void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  inline void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {  \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)
