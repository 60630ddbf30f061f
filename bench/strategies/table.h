#pragma once

#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cumem {

// A constant of this type adds rows to a table of the program that its file is linked into. The
// rows are in the order in which the build lists their files.
template <class Row>
class Registered {
 public:
  using Declare = Row (*)();

  Registered(std::initializer_list<Declare> more) {
    declarations().insert(declarations().end(), more);
  }

  // Call it only once main() has begun.
  static std::span<const Row> table() {
    static const std::vector<Row> rows = [] {
      std::vector<Row> all;
      for (const Declare declare : declarations()) all.push_back(declare());
      return all;
    }();
    return rows;
  }

 private:
  static std::vector<Declare>& declarations() {
    static std::vector<Declare> all;
    return all;
  }
};

template <class Row>
const Row& row_named(std::span<const Row> table, std::string_view name) {
  for (const Row& row : table) {
    if (row.name == name) return row;
  }
  throw std::logic_error("no table row is named " + std::string(name));
}

}  // namespace cumem
