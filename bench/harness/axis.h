#pragma once

#include <any>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/harness/settings.h"
#include "bench/platform/device_info.h"

namespace cumem {

struct AxisValue {
  // Its part of a case's name. An empty one is left out.
  std::string text;
  std::any value;
  Needs needs = {};
  bool needs_gpu = false;
  // It leaves every later kernel launch of the process slower, so the other cases go first.
  bool runs_last = false;
  // Flags that matter only to the cases whose values name them.
  FlagNames obeys = {};
  // In a kernel or a transfer with this strategy, the CPU only enqueues and waits.
  bool gpu_does_the_work = false;
};

struct Axis {
  // Several joined by slashes, for values that make several parts of a name.
  std::string name;
  std::vector<AxisValue> values;
  // Its values are the strategies for doing one thing, and stand bare in a name. Those of any other
  // axis say what is done, and stand as `name:text`.
  bool holds_strategies = false;
};

using Axes = std::vector<Axis>;

Axis size_axis(const Sizes& sizes, std::string name = "size");
Axis count_axis(std::string name, const std::vector<int>& counts);

// One value of each of a family's axes.
class Point {
 public:
  void set(const std::string& axis, const std::any& value) { values_[axis] = value; }

  template <class Value>
  [[nodiscard]] const Value& get(const std::string& axis) const {
    const auto found = values_.find(axis);
    const auto* value = found == values_.end() ? nullptr : std::any_cast<Value>(&found->second);
    if (value == nullptr)
      throw std::logic_error("the family has no axis " + axis + " of that type");
    return *value;
  }
  // Its place on the size axis; 0 without one.
  [[nodiscard]] std::size_t bytes() const {
    return values_.contains("size") ? get<std::size_t>("size") : 0;
  }

 private:
  std::map<std::string, std::any> values_;
};

}  // namespace cumem
