#include "bench/harness/cases.h"

#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr double kMostCombinations = 1'000'000;

std::string name_part(const Axis& axis, const AxisValue& value) {
  if (value.text.empty()) return "";
  return axis.holds_strategies ? "/" + value.text : "/" + axis.name + ":" + value.text;
}

// Steps through every combination of a family's axis values.
class Walk {
 public:
  Walk(const Family& family, const Settings& settings)
      : family_(family), axes_(family.axes(settings)), values_(axes_.size()) {}

  [[nodiscard]] double length() const {
    double count = 1;
    for (const Axis& axis : axes_) count *= static_cast<double>(axis.values.size());
    return count;
  }

  void run(const std::function<void(const std::string& name)>& visit) {
    descend(0, family_.name, visit);
  }

  [[nodiscard]] const Family& family() const { return family_; }
  [[nodiscard]] bool is_left_out() const {
    return family_.leaves_out && family_.leaves_out(point_);
  }

  [[nodiscard]] Case to_case(const std::string& name) const {
    Case one{.family = &family_,
             .point = point_,
             .name = name,
             .needs = family_.needs,
             .needs_gpu = !family_.works_without_gpu};
    const bool times_a_route =
        family_.topic == Topic::kKernels || family_.topic == Topic::kTransfers;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const AxisValue& value = *values_[i];
      one.needs = one.needs + value.needs;
      one.needs_gpu |= value.needs_gpu;
      one.runs_last |= value.runs_last;
      if (value.gpu_does_the_work && times_a_route) one.bound = Bound::kGpu;
      one.obeys.insert(one.obeys.end(), value.obeys.begin(), value.obeys.end());
      if (!axes_[i].holds_strategies) {
        one.conditions += name_part(axes_[i], value);
      } else if (!value.text.empty()) {
        one.strategy_name = value.text;
      }
    }
    const SharedMemory shared =
        family_.shares ? family_.shares(point_) : SharedMemory{family_.name + one.conditions, name};
    one.shares_memory = static_cast<bool>(family_.shares);
    one.group = shared.group;
    one.memory_key = shared.key;
    one.pool = family_.shares ? shared.group + " " + shared.key : shared.group;
    return one;
  }

 private:
  void descend(std::size_t depth, const std::string& name,
               const std::function<void(const std::string&)>& visit) {
    if (depth == axes_.size()) return visit(name);
    const Axis& axis = axes_[depth];
    for (const AxisValue& value : axis.values) {
      values_[depth] = &value;
      point_.set(axis.name, value.value);
      descend(depth + 1, name + name_part(axis, value), visit);
    }
  }

  const Family& family_;
  Axes axes_;
  std::vector<const AxisValue*> values_;
  Point point_;
};

std::vector<Walk> walks_of(std::span<const Family> families, const Settings& settings) {
  std::vector<Walk> walks;
  double count = 0;
  for (const Family& family : families) count += walks.emplace_back(family, settings).length();
  if (count > kMostCombinations) {
    throw UsageError(fmt::format(
        "the lists in the flags make {:.0f} cases before the filter; the limit is {:.0f}", count,
        kMostCombinations));
  }
  return walks;
}

}  // namespace

Listing listing_of(std::span<const Family> families, const Settings& settings) {
  Listing listing;
  for (Walk& walk : walks_of(families, settings)) {
    walk.run([&](const std::string& name) {
      if (!walk.is_left_out()) {
        listing.names.push_back(name);
      } else if (!walk.family().why_left_out.empty()) {
        listing.left_out.push_back(name);
      }
    });
  }
  return listing;
}

Cases cases_of(std::span<const Family> families, const Settings& settings,
               const std::function<bool(const std::string&)>& keep) {
  Cases cases;
  for (Walk& walk : walks_of(families, settings)) {
    walk.run([&](const std::string& name) {
      if ((!keep || keep(name)) && !walk.is_left_out()) cases.push_back(walk.to_case(name));
    });
  }
  return cases;
}

}  // namespace cumem
