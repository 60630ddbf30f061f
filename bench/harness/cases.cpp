#include "bench/harness/cases.h"

#include <regex.h>

#include <array>

#include "bench/harness/output/row.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

Case extended(Case one, const Axis& axis, const AxisValue& value) {
  one.point.set(axis.name, value.value);
  one.needs = one.needs + value.needs;
  one.needs_gpu |= value.needs_gpu;
  one.runs_last |= value.runs_last;
  if (value.text.empty()) return one;
  if (axis.holds_rivals) {
    one.name += "/" + value.text;
    one.rival_name = value.text;
  } else {
    const std::string part = fmt::format("/{}:{}", axis.name, value.text);
    one.name += part;
    one.conditions += part;
  }
  return one;
}

Cases every_combination(const Family& family, const Settings& settings) {
  Cases cases = {{.family = &family,
                  .name = family.name,
                  .needs = family.needs,
                  .needs_gpu = !family.works_without_gpu}};
  for (const Axis& axis : family.axes(settings)) {
    for (const Case& one : std::exchange(cases, {})) {
      for (const AxisValue& value : axis.values) cases.push_back(extended(one, axis, value));
    }
  }
  return cases;
}

}  // namespace

Cases cases_of(std::span<const Family> families, const Settings& settings) {
  Cases cases;
  for (const Family& family : families) {
    for (Case& one : every_combination(family, settings)) {
      if (family.leaves_out && family.leaves_out(one.point)) continue;
      const SharedMemory shared = family.shares
                                      ? family.shares(one.point)
                                      : SharedMemory{family.name + one.conditions, one.name};
      one.shares_memory = static_cast<bool>(family.shares);
      one.group = shared.group;
      one.memory_key = shared.key;
      one.kin = family.shares ? shared.group + " " + shared.key : shared.group;
      cases.push_back(std::move(one));
    }
  }
  return cases;
}

Cases select_cases(Cases cases, const std::string& filter) {
  if (filter.empty() || filter == "all") return cases;
  const bool negated = filter.starts_with('-');
  // Not std::regex, which overflows the stack on a long list of names.
  regex_t pattern{};
  if (const int code = regcomp(&pattern, &filter[negated ? 1 : 0], REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> cause{};
    regerror(code, &pattern, cause.data(), cause.size());
    throw UsageError("--benchmark_filter: '" + printable(filter) +
                     "' is not a regular expression: " + cause.data());
  }
  std::erase_if(cases, [&](const Case& one) {
    const std::string name = one.name + std::string(kTimingSuffix);
    return (regexec(&pattern, name.c_str(), 0, nullptr, 0) == 0) == negated;
  });
  regfree(&pattern);
  if (cases.empty()) {
    throw UsageError("--benchmark_filter: '" + printable(filter) +
                     "' matches no case; --benchmark_list_tests shows the names, and "
                     "--cumem_sizes adds sizes");
  }
  return cases;
}

}  // namespace cumem
