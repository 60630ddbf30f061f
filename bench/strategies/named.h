#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cumem {

template <class Row>
const Row& row_named(std::span<const Row> table, std::string_view name) {
  for (const Row& row : table) {
    if (row.name == name) return row;
  }
  throw std::logic_error("no table row is named " + std::string(name));
}

}  // namespace cumem
