#pragma once

#include <string_view>
#include <vector>

namespace cumem {

// What people in the field call something that case names spell differently.
struct SearchWord {
  // Case, spaces, hyphens and underscores do not count.
  std::string_view word;
  // What `part` is, such as "route".
  std::string_view kind;
  std::string_view part;
};
using SearchWords = std::vector<SearchWord>;

}  // namespace cumem
