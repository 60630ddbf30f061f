#pragma once

#include <regex.h>

#include <string>
#include <vector>

namespace cumem {

// A POSIX extended expression. Not std::regex, which overflows the stack on a long list of names.
class Regex {
 public:
  enum class Groups { kKept, kDropped };

  // Throws std::invalid_argument with the cause.
  explicit Regex(const std::string& pattern, Groups groups = Groups::kKept);
  ~Regex() { regfree(&compiled_); }
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;

  [[nodiscard]] bool occurs_in(const std::string& text) const;
  // The whole match and each group's text; nothing if there is no match.
  [[nodiscard]] std::vector<std::string> groups_in(const std::string& text) const;

 private:
  regex_t compiled_{};
};

}  // namespace cumem
