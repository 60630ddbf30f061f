#include <set>

#include "bench/harness/output/format.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

std::string csv_string(std::string_view text) {
  std::string cell = "\"";
  for (const char letter : printable(text)) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_line(const Row& row, const TimeUnit& unit, const std::set<std::string>& counters) {
  const auto counter = [&row](const std::string& name) {
    return row.counters.contains(name) ? fmt::format("{}", row.counters.at(name)) : "";
  };
  std::string text = csv_string(row.name());
  if (row.status == Status::kMeasured) {
    text += fmt::format(",{},{},{},{},{},,,,", row.iterations, unit.of(row, row.real_seconds),
                        unit.of(row, row.cpu_seconds), unit.name, counter("bytes_per_second"));
  } else {
    text += fmt::format(",,,,,,,,{},{}", row.status == Status::kFailed, csv_string(row.message));
  }
  for (const std::string& name : counters) text += "," + counter(name);
  return text + '\n';
}

}  // namespace

// Google Benchmark's columns.
std::string csv_table(const Document& document, const Style& style) {
  const std::vector<const Row*> rows = document.rows_shown(style);
  std::set<std::string> counters;
  for (const Row* row : rows) {
    for (const auto& [name, value] : row->counters) counters.insert(name);
  }
  counters.erase("bytes_per_second");

  std::string table =
      "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
      "error_occurred,error_message";
  for (const std::string& name : counters) table += "," + csv_string(name);
  table += '\n';
  for (const Row* row : rows)
    table += csv_line(*row, style.time_unit.value_or(TimeUnit{}), counters);
  return table;
}

}  // namespace cumem
