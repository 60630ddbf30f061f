#include "bench/harness/selection/filter.h"

#include <algorithm>

#include "bench/harness/output/row.h"
#include "bench/harness/selection/filter_limits.h"
#include "bench/platform/regex.h"

namespace cumem {
namespace {

struct Matches {
  Names with_suffix;
  // Those that match only without it, which takes a '$'.
  Names without_suffix;
  // All that do not match with it.
  Names others;
};

Matches matches_of(const Names& names, const std::string& expression) {
  check_filter_size(expression);
  const FilterTimeLimit limit;
  const Regex regex(expression, Regex::Groups::kDropped);
  const bool has_end = expression.find('$') != std::string::npos;
  Matches matches;
  std::size_t seen = 0;
  for (const std::string& name : names) {
    if (++seen % FilterTimeLimit::kNames == 0) FilterTimeLimit::renew();
    if (regex.occurs_in(name + std::string(kTimingSuffix))) {
      matches.with_suffix.push_back(name);
      continue;
    }
    matches.others.push_back(name);
    if (has_end && regex.occurs_in(name)) matches.without_suffix.push_back(name);
  }
  return matches;
}

}  // namespace

Names filtered(const Names& names, const std::string& filter, Notes& notes) {
  if (filter.empty() || filter == "all") return names;
  const bool negated = filter.starts_with('-');
  const std::string expression = filter.substr(negated ? 1 : 0);
  Matches matches;
  try {
    matches = matches_of(names, expression);
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("--benchmark_filter: {} is not a regular expression: {}",
                                 in_quotes(filter), error.what()));
  }
  if (!negated && matches.with_suffix.empty()) return std::move(matches.without_suffix);

  if (!matches.without_suffix.empty()) {
    notes.push_back(fmt::format("names end in {0}, so it does not {1} {2}; write {0}$ for $",
                                kTimingSuffix, negated ? "leave out" : "select",
                                matches.without_suffix.front()));
  } else if (matches.with_suffix.empty() && !names.empty()) {
    notes.emplace_back("it leaves out no case");
  }
  if (matches.with_suffix.size() > 1 && std::ranges::count(matches.with_suffix, expression) != 0) {
    notes.push_back(fmt::format("it matches {} cases; for the one of that name, write ^{}{}$",
                                matches.with_suffix.size(), expression, kTimingSuffix));
  }
  return std::move(negated ? matches.others : matches.with_suffix);
}

}  // namespace cumem
