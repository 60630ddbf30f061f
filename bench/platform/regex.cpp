#include "bench/platform/regex.h"

#include <array>
#include <stdexcept>

namespace cumem {

Regex::Regex(const std::string& pattern, Groups groups) {
  const int flags = REG_EXTENDED | (groups == Groups::kDropped ? REG_NOSUB : 0);
  if (const int code = regcomp(&compiled_, pattern.c_str(), flags)) {
    if (code == REG_ESPACE) throw std::bad_alloc();
    std::array<char, 128> cause{};
    regerror(code, &compiled_, cause.data(), cause.size());
    throw std::invalid_argument(cause.data());
  }
}

bool Regex::occurs_in(const std::string& text) const {
  return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
}

std::vector<std::string> Regex::groups_in(const std::string& text) const {
  std::vector<regmatch_t> spans(compiled_.re_nsub + 1);
  if (regexec(&compiled_, text.c_str(), spans.size(), spans.data(), 0) != 0) return {};
  std::vector<std::string> groups;
  groups.reserve(spans.size());
  for (const auto [start, end] : spans) {
    groups.push_back(start < 0 ? "" : text.substr(start, end - start));
  }
  return groups;
}

}  // namespace cumem
