#include "bench/harness/output/ranking.h"

#include <algorithm>

#include "bench/harness/estimate.h"
#include "bench/harness/output/format.h"
#include "bench/platform/statistics.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr std::size_t kFastestShown = 5;

struct Entry {
  std::string name;
  Estimate time;
  // 0 where the time is what counts.
  double bytes;
};
using Entries = std::vector<Entry>;

double counter_of(const Rows& rows, const char* name) {
  return !rows.empty() && rows[0].counters.contains(name) ? rows[0].counters.at(name) : 0;
}

bool runs_batches(const Rows& rows) { return counter_of(rows, "batches") > 0; }

double payload_of(const Rows& rows) {
  return counter_of(rows, "bytes_to_device") + counter_of(rows, "bytes_to_host");
}

bool crosses_link(const Rows& rows) {
  return counter_of(rows, "bytes_per_second") > 0 && payload_of(rows) > 0;
}

// Blocks and gathered rows have no size, and go by how much they move.
double size_of(const Case& one, const Rows& rows) {
  return one.point.bytes() != 0 ? static_cast<double>(one.point.bytes()) : payload_of(rows);
}

// The median of its repetitions, with an interval that also holds each of them.
Entry entry_of(const Case& one, const Rows& rows) {
  std::vector<double> times;
  std::vector<double> lows;
  std::vector<double> highs;
  for (const Row& row : rows) {
    if (!row.aggregate.empty()) continue;
    times.push_back(row.real_seconds);
    lows.push_back(row.counters.at("low_seconds"));
    highs.push_back(row.counters.at("high_seconds"));
  }
  return {one.strategy_name,
          {median(times), std::min(median(lows), std::ranges::min(times)),
           std::max(median(highs), std::ranges::max(times))},
          runs_batches(rows) ? 0 : rows[0].counters.at("bytes_per_second") * rows[0].real_seconds};
}

std::string figure_of(const Entry& entry) {
  const Estimate& time = entry.time;
  if (entry.bytes == 0) {
    return fmt::format("{:>11}  ({} to {})", format_seconds(time.seconds),
                       format_seconds(time.low_seconds), format_seconds(time.high_seconds));
  }
  return fmt::format("{:>11}  ({} to {})", format_rate(entry.bytes / time.seconds),
                     format_rounded(entry.bytes / time.high_seconds / 1e9),
                     format_rounded(entry.bytes / time.low_seconds / 1e9));
}

std::string ranked(Entries entries) {
  std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.time.seconds; });
  std::string text;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    if (at < kFastestShown || at + 1 == entries.size()) {
      text += fmt::format("    {:<30}{}\n", entries[at].name, figure_of(entries[at]));
    } else if (at == kFastestShown) {
      text += fmt::format("    ({} more)\n", entries.size() - 1 - at);
    }
  }
  return text;
}

}  // namespace

std::string rank_strategies(const Cases& cases, const std::vector<Rows>& rows) {
  // The families lie in one array, so their addresses keep their order.
  using Comparisons = std::map<std::string, Entries>;
  std::map<const Family*, std::map<double, Comparisons>> by_family_and_size;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case& one = cases[index];
    if (!crosses_link(rows[index]) && !runs_batches(rows[index])) continue;
    by_family_and_size[one.family][size_of(one, rows[index])][one.conditions].push_back(
        entry_of(one, rows[index]));
  }
  std::string text;
  for (const auto& [family, by_size] : by_family_and_size) {
    for (const auto& [conditions, entries] : by_size.rbegin()->second) {
      if (entries.size() > 1) text += "\n" + wrapped(family->name + conditions) + ranked(entries);
    }
  }
  if (text.empty()) return text;
  return text + "\nThe fastest is first. `cumem advise` finds the ties and chooses a strategy.\n";
}

}  // namespace cumem
