#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "bench/harness/output/format.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr std::size_t kConsoleWidth = 100;
constexpr int kRed = 31;
constexpr int kGreen = 32;
constexpr int kYellow = 33;

std::string paint(const std::string& text, int colour, const Style& style) {
  return style.colour ? fmt::format("\033[{}m{}\033[0m", colour, text) : text;
}

// A counter's name gives its unit.
std::string counter_text(const Row& row, const std::string& name) {
  if (!row.counters.contains(name)) return {};
  const double value = row.counters.at(name);
  if (row.is_fraction()) return fmt::format("{:.2f} %", 100 * value);
  if (name.ends_with("bytes_per_second")) return format_rate(value);
  if (name.ends_with("_seconds")) return format_seconds(value);
  if (name.find("bytes") != std::string::npos) return format_bytes(value);
  if (name == "busy_cpus" || name == "batches_per_second") return format_rounded(value);
  return fmt::format("{:.{}f}", value,
                     name.ends_with("_share") || name.ends_with("_ratio") ? 2 : 0);
}

std::string time_text(const Row& row, const Style& style) {
  if (row.is_fraction()) return fmt::format("{:.2f} %", 100 * row.real_seconds);
  if (!style.time_unit) return format_seconds(row.real_seconds);
  return format_rounded(style.time_unit->of(row, row.real_seconds)) + " " + style.time_unit->name;
}

std::string interval_text(const Row& row) {
  if (!row.aggregate.empty()) return {};
  const auto percent = [&row](const char* end) {
    return 100 * (row.counters.at(end) / row.real_seconds - 1);
  };
  return fmt::format("{:+.0f}% {:+.0f}%", percent("low_seconds"), percent("high_seconds"));
}

// What the plain table leaves out: the name or the interval says it, or it is a setting.
bool is_detail(const std::string& counter) {
  static const std::set<std::string> details = {
      "p10_seconds",      "p50_seconds",      "p90_seconds",     "p99_seconds",
      "max_seconds",      "low_seconds",      "high_seconds",    "shared_core_share",
      "disturbed_rounds", "populate_threads", "staging_threads", "chunk_bytes",
      "asked_bytes",      "huge_page_share",  "ring_bytes",      "rounds"};
  return counter.starts_with("bytes_") || details.contains(counter);
}

// Where not all columns fit, these come first, in this order, and then the other times.
std::size_t precedence(const std::string& counter) {
  static const std::vector<std::string> first = {"latency_p99_seconds",
                                                 "latency_max_seconds",
                                                 "missed_deadline_share",
                                                 "batches_per_second",
                                                 "waited_share",
                                                 "stalled_share",
                                                 "kernel_slowdown_ratio",
                                                 "transfer_slowdown_ratio",
                                                 "to_device_bytes_per_second",
                                                 "to_host_bytes_per_second",
                                                 "held_cgroup_bytes",
                                                 "held_rss_anon_bytes",
                                                 "held_rss_shmem_bytes",
                                                 "held_vm_lck_bytes",
                                                 "held_vm_pin_bytes",
                                                 "unreturned_bytes",
                                                 "allocate_seconds",
                                                 "touch_seconds",
                                                 "pin_seconds",
                                                 "unpin_seconds",
                                                 "busy_cpus",
                                                 "pinned_bytes",
                                                 "kernel_seconds"};
  const std::size_t place = std::ranges::find(first, counter) - first.begin();
  return place < first.size() || counter.ends_with("_seconds") ? place : place + 1;
}

// Its cells show the unit.
std::string short_title(std::string counter) {
  for (const std::string_view unit :
       {"_seconds", "_bytes", "_bytes_per_second", "_ratio", "_deadline_share"}) {
    if (counter.ends_with(unit)) counter.resize(counter.size() - unit.size());
  }
  if (counter == "batches_per_second") return "batches/s";
  const bool has_prefix = counter.starts_with("latency_") || counter.starts_with("held_");
  return has_prefix ? counter.substr(counter.find('_') + 1) : counter;
}

using ShownRows = std::vector<const Row*>;

// The rows of one family.
class Table {
 public:
  // If `grouped`, what competing strategies share of their names is a heading above them.
  Table(ShownRows rows, const Style& style, bool grouped)
      : rows_(std::move(rows)), style_(style), grouped_(grouped) {
    if (grouped) group_by_conditions();
    for (const Row* row : rows_) name_width_ = std::max(name_width_, label(*row).size());
    add("Time", [this](const Row& row) { return time_text(row, style_); });
    add("Interval", interval_text);
    add("Rate", [](const Row& row) { return counter_text(row, "bytes_per_second"); });
    if (style.tabular)
      add("Samples", [](const Row& row) { return std::to_string(row.iterations); });
    for (const std::string& counter : counters()) {
      add(style.tabular ? counter : short_title(counter),
          [&counter](const Row& row) { return counter_text(row, counter); });
      if (style.tabular || width() <= kConsoleWidth) continue;
      columns_.pop_back();
      is_cut_ = true;
    }
  }

  [[nodiscard]] bool is_cut() const { return is_cut_; }
  [[nodiscard]] std::size_t name_width() const { return name_width_; }

  [[nodiscard]] std::string text() const {
    std::string table;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = *rows_[i];
      const bool opens_group = i == 0 || (grouped_ && row.conditions != rows_[i - 1]->conditions);
      if (opens_group)
        table += "\n" + (grouped_ ? wrapped(row.family + "/*" + row.conditions) : "");
      if (opens_group && !columns_.empty()) {
        table += line("Case", [](const Column& column) { return column.title; });
        table += std::string(width(), '-') + '\n';
      }
      table += row.status == Status::kMeasured ? measured_line(i) : reason_line(row);
    }
    return table;
  }

 private:
  struct Column {
    std::string title;
    std::vector<std::string> cells = {};
    std::size_t width = 0;
  };

  [[nodiscard]] std::string label(const Row& row) const {
    if (style_.tabular) return row.name();
    std::string name = row.case_name;
    if (grouped_) {
      name = name.substr(0, name.rfind(row.conditions)).substr(row.family.size());
      name.erase(0, 1);
    }
    return row.aggregate.empty() ? name : name + "_" + row.aggregate;
  }

  void group_by_conditions() {
    std::map<std::string, std::size_t> order;
    for (const Row* row : rows_) order.try_emplace(row->conditions, order.size());
    std::ranges::stable_sort(rows_, {},
                             [&order](const Row* row) { return order[row->conditions]; });
  }

  [[nodiscard]] std::vector<std::string> counters() const {
    std::set<std::string> names;
    for (const Row* row : rows_) {
      for (const auto& [name, value] : row->counters) {
        const bool says_something = value != 0 || name == "missed_deadline_share";
        if (style_.tabular || (says_something && !is_detail(name))) names.insert(name);
      }
    }
    names.erase("bytes_per_second");
    std::vector<std::string> ordered(names.begin(), names.end());
    if (!style_.tabular) std::ranges::stable_sort(ordered, {}, precedence);
    return ordered;
  }

  // Unless it would be empty.
  void add(const std::string& title, const std::function<std::string(const Row&)>& cell) {
    Column column{title};
    for (const Row* row : rows_) {
      column.cells.push_back(row->status == Status::kMeasured ? cell(*row) : "");
      column.width = std::max(column.width, column.cells.back().size());
    }
    if (column.width == 0) return;
    column.width = std::max(column.width, title.size()) + 2;
    columns_.push_back(std::move(column));
  }

  [[nodiscard]] std::size_t width() const {
    std::size_t total = name_width_;
    for (const Column& column : columns_) total += column.width;
    return total;
  }

  [[nodiscard]] std::string line(const std::string& name,
                                 const std::function<std::string(const Column&)>& cell) const {
    std::string text = fmt::format("{:<{}}", name, name_width_);
    for (const Column& column : columns_) text += fmt::format("{:>{}}", cell(column), column.width);
    return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
  }

  [[nodiscard]] std::string measured_line(std::size_t i) const {
    const std::string name = label(*rows_[i]);
    return line(name, [i](const Column& column) { return column.cells[i]; })
        .replace(0, name.size(), paint(name, kGreen, style_));
  }

  [[nodiscard]] std::string reason_line(const Row& row) const {
    const bool failed = row.status == Status::kFailed;
    const std::string word = failed ? "FAILED:" : "skipped:";
    std::string text = wrapped(
        fmt::format("{:<{}}  {} {}", label(row), name_width_, word, printable(row.message)));
    return text.replace(text.find(word), word.size(), paint(word, failed ? kRed : kYellow, style_));
  }

  ShownRows rows_;
  const Style& style_;
  bool grouped_;
  std::size_t name_width_ = std::string_view("Case").size();
  std::vector<Column> columns_;
  bool is_cut_ = false;
};

// Whole names can be pasted into a filter, so they give way only to make room.
Table table_of(const ShownRows& rows, const Style& style) {
  constexpr std::size_t kWidestName = 56;
  Table whole(rows, style, false);
  if (style.tabular) return whole;
  std::set<std::string> conditions;
  for (const Row* row : rows) conditions.insert(row->conditions);
  const bool compares_strategies = rows.size() >= 2 * conditions.size();
  const bool grouped = whole.name_width() > kWidestName || (whole.is_cut() && compares_strategies);
  return grouped ? Table(rows, style, true) : whole;
}

}  // namespace

std::string wrapped(std::string_view text) {
  constexpr std::string_view kIndent = "    ";
  std::string lines;
  for (std::size_t room = kConsoleWidth; text.size() > room;
       room = kConsoleWidth - kIndent.size()) {
    const std::size_t gap = text.find_last_of(" /", room);
    const std::size_t end = gap == 0 || gap == std::string_view::npos ? text.find(' ', 1) : gap;
    if (end == std::string_view::npos) break;
    lines.append(text.substr(0, end)).append("\n").append(kIndent);
    text.remove_prefix(end + (text[end] == ' ' ? 1 : 0));
  }
  return lines.append(text).append("\n");
}

// Google Benchmark's own table would print rates to base 1024.
std::string console_table(const Document& document, const Style& style) {
  std::vector<ShownRows> by_family;
  for (const Row* row : document.rows_shown(style)) {
    // That is said once, on standard error.
    if (row->message.starts_with(kNoGpu)) continue;
    if (by_family.empty() || by_family.back()[0]->family != row->family) by_family.emplace_back();
    by_family.back().push_back(row);
  }
  std::string text;
  bool is_cut = false;
  for (const ShownRows& rows : by_family) {
    const Table table = table_of(rows, style);
    text += table.text();
    is_cut |= table.is_cut();
  }
  return is_cut ? text + "\n--benchmark_counters_tabular shows the counters that did not fit.\n"
                : text;
}

std::string describe_machine(const Context& context) {
  const auto value = [&context](const std::string& key) {
    const auto found = context.find("cumem_" + key);
    return found == context.end() ? "unknown" : printable(found->second);
  };
  std::string text = fmt::format("cumem_bench {}\n", value("version"));
  if (value("gpu_name") != "unknown") {
    const std::string attachment = value("gpu_attachment");
    const std::string link = attachment == "pcie" ? "PCIe link " + value("pcie_link") : attachment;
    text += fmt::format("GPU:  {}, driver {}, CUDA {}, {}\n", value("gpu_name"),
                        value("driver_version"), value("runtime_version"), link);
  }
  text += fmt::format("Host: {}, {} usable CPUs, Linux {}\n", value("cpu_name"),
                      value("usable_cpus"), value("kernel_release"));
  for (const auto& [key, given] : context) {
    if (key.starts_with("cumem_") || key == "executable") continue;
    text += fmt::format("{}: {}\n", printable(key), printable(given));
  }
  return text;
}

}  // namespace cumem
