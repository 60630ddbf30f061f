#include "bench/harness/axis.h"

#include "bench/platform/size.h"

namespace cumem {

Axis size_axis(const Sizes& sizes, std::string name) {
  Axis axis{std::move(name)};
  for (const std::size_t bytes : sizes) axis.values.push_back({format_size(bytes), bytes});
  return axis;
}

Axis count_axis(std::string name, const std::vector<int>& counts) {
  Axis axis{std::move(name)};
  for (const int count : counts) axis.values.push_back({std::to_string(count), count});
  return axis;
}

}  // namespace cumem
