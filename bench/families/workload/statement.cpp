#include "bench/families/workload/statement.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <set>

#include "bench/harness/flag_values.h"
#include "bench/platform/regex.h"
#include "bench/platform/size.h"
#include "memory/bytes.h"

namespace cumem {
namespace {

using Text = const std::string&;

// Beyond any machine, and far from overflow when multiplied by the lanes.
constexpr std::size_t kMostBatchBytes = kGiB * 1024 * 64;
constexpr int kMostLanes = 256;

constexpr std::array<std::pair<std::string_view, double>, 4> kNanosecondsIn = {
    {{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}}};

std::invalid_argument is_not(Text text, std::string_view wanted) {
  return std::invalid_argument(fmt::format("{} is not {}", in_quotes(text), wanted));
}

// The number at the start, and the trimmed rest. NaN if there is none.
std::pair<double, std::string> number_and_unit(Text text) {
  double number = NAN;
  const char* end = text.data() + text.size();
  const char* rest = std::from_chars(text.data(), end, number).ptr;
  return {number, lower_case(with_plain_spaces({rest, end}))};
}

std::size_t batch_bytes(Text text, Notes& notes) {
  static const Regex zero("^0+ *([kmgt]i?)?b?$");
  if (zero.occurs_in(lower_case(text))) return 0;
  const std::size_t bytes = parse_size(text, sizeof(float), notes);
  if (bytes > kMostBatchBytes) throw is_not(text, "a size up to " + format_size(kMostBatchBytes));
  return bytes;
}

// To the nanosecond, which is what a name can say.
double duration(Text text, double most_seconds) {
  auto [number, unit] = number_and_unit(text);
  if (number == 0 && unit.empty()) return 0;
  if (unit == "µs" || unit == "μs") unit = "us";
  for (const auto& [name, nanoseconds] : kNanosecondsIn) {
    if (unit != name || !(number >= 0)) continue;
    const double seconds = std::round(number * nanoseconds) / 1e9;
    if (seconds > most_seconds) throw is_not(text, fmt::format("a time up to {}s", most_seconds));
    return seconds;
  }
  throw is_not(text, "a time with its unit, such as 500us, 3ms or 0.04s");
}

std::string duration_text(double seconds) {
  const double nanoseconds = std::round(seconds * 1e9);
  const auto& [unit, length] = *std::ranges::find_if(
      kNanosecondsIn, [=](const auto& one) { return std::fmod(nanoseconds, one.second) == 0; });
  return fmt::format("{:.0f}{}", nanoseconds / length, unit);
}

double deadline_of(Text text) {
  const double seconds = duration(text, 3600);
  if (seconds == 0) throw std::invalid_argument("it is zero");
  return seconds;
}

double rate_of(Text text) {
  const auto [number, unit] = number_and_unit(text);
  const bool per_second = unit.empty() || unit == "/s" || unit == "hz" || unit == "fps";
  if (per_second && number >= 1e-3 && number <= 1e6) return number;
  throw is_not(text, "a number of batches a second, from 0.001 to 1000000");
}

double tolerance_of(Text text) {
  const auto [number, unit] = number_and_unit(text);
  if (unit.empty() && number >= 0 && number < 1) return number;
  throw is_not(text, "a number from 0 to under 1, such as 1e-5");
}

// Whether it is the second.
bool one_of_two(Text text, std::string_view first, std::string_view second) {
  const std::string word = lower_case(text);
  if (word != first && word != second) throw is_not(text, fmt::format("{} or {}", first, second));
  return word == second;
}

Source source_of(Text text) {
  for (const Source source : kSources) {
    if (lower_case(text) == name_of(source)) return source;
  }
  throw is_not(text, "any, pageable or file");
}

constexpr std::array<std::string_view, 3> kCachesNames = {"warm", "cold", "both"};

Caches caches_of(Text text) {
  const auto* name = std::ranges::find(kCachesNames, lower_case(text));
  if (name == kCachesNames.end()) throw is_not(text, "warm, cold or both");
  return static_cast<Caches>(name - kCachesNames.begin());
}

using Setters = std::vector<std::pair<std::string, std::function<void(Text)>>>;

Setters setters_for(Workload& w, Notes& notes) {
  return {
      {"in", [&](Text text) { w.in_bytes = batch_bytes(text, notes); }},
      {"out", [&](Text text) { w.out_bytes = batch_bytes(text, notes); }},
      {"source", [&](Text text) { w.source = source_of(text); }},
      {"cache", [&](Text text) { w.caches = caches_of(text); }},
      {"buffers", [&](Text text) { w.new_buffers = one_of_two(text, "reused", "new"); }},
      {"passes", [&](Text text) { w.passes = parse_whole(text, 1, 1000); }},
      {"kernel", [&](Text text) { w.kernel_seconds = duration(text, 10); }},
      {"threads", [&](Text text) { w.threads = parse_whole(text, 1, 64); }},
      {"in_flight", [&](Text text) { w.in_flight = parse_whole(text, 1, 16); }},
      {"rate", [&](Text text) { w.rate = rate_of(text); }},
      {"arrivals", [&](Text text) { w.spread_arrivals = one_of_two(text, "together", "spread"); }},
      {"deadline", [&](Text text) { w.deadline_seconds = deadline_of(text); }},
      {"split", [&](Text text) { w.splits = parse_switch(text); }},
      {"batches", [&](Text text) { w.batches = parse_whole(text, 1, 100'000); }},
      {"tolerance", [&](Text text) { w.tolerance = tolerance_of(text); }},
  };
}

std::invalid_argument unknown_key(Text key, const Setters& setters) {
  std::vector<std::string> keys;
  for (const auto& [name, setter] : setters) keys.push_back(name);
  return std::invalid_argument(
      fmt::format("{} is no key; the keys are {}", in_quotes(key), joined(keys)));
}

void refuse_if(bool is_wrong, std::string_view cause) {
  if (is_wrong) throw std::invalid_argument(std::string(cause));
}

}  // namespace

Workload parse_workload(const std::string& text, Notes& notes) {
  Workload workload;
  const Setters setters = setters_for(workload, notes);
  std::set<std::string> given;
  for (const std::string& part : split(text, ',')) {
    const std::string pair = with_plain_spaces(part);
    if (pair.empty()) continue;
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw is_not(pair, "KEY=VALUE; only pairs are parted by commas");
    std::string key = lower_case(with_plain_spaces(pair.substr(0, equals)));
    std::ranges::replace(key, '-', '_');
    const std::string value = with_plain_spaces(pair.substr(equals + 1));
    const auto setter = std::ranges::find(setters, key, &Setters::value_type::first);
    if (setter == setters.end()) throw unknown_key(key, setters);
    refuse_if(!given.insert(key).second, key + " is given twice");
    refuse_if(value.empty(), key + " has no value");
    try {
      setter->second(value);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(key + ": " + error.what());
    }
  }
  if (!given.contains("buffers")) workload.new_buffers = workload.source == Source::kFile;
  return workload;
}

Workload completed(Workload workload, bool has_own_kernel, std::size_t file_bytes) {
  Workload& w = workload;
  w.has_own_kernel = has_own_kernel;
  if (w.source == Source::kFile && file_bytes > 0) {
    refuse_if(w.in_bytes != 0, "leave out in: it is the size of --cumem_file");
    w.in_bytes = file_bytes / sizeof(float) * sizeof(float);
    refuse_if(w.in_bytes == 0, "--cumem_file has fewer than 4 bytes");
  }
  refuse_if(w.source == Source::kFile && w.in_bytes == 0, "source=file needs in, or --cumem_file");
  refuse_if(w.bytes() == 0, "give in or out, the bytes of a batch");
  refuse_if(w.lanes() > kMostLanes,
            fmt::format("threads times in_flight is {}; the limit is {}", w.lanes(), kMostLanes));
  if (w.caches != Caches::kWarm) {
    refuse_if(w.source != Source::kFile, "cache needs source=file");
    refuse_if(w.lanes() > 1 || w.rate || w.batches > 1,
              "a cold file is evicted before every batch, so leave out threads, in_flight, rate "
              "and batches");
  }
  refuse_if(w.spread_arrivals && !w.rate, "arrivals=spread needs a rate");
  refuse_if(w.tolerance > 0 && !has_own_kernel, "tolerance needs --cumem_kernel");
  if (has_own_kernel) {
    refuse_if(w.kernel_seconds > 0, "leave out kernel: --cumem_kernel takes its own time");
    refuse_if(w.out_bytes == 0, "--cumem_kernel needs out, which is what is checked");
    refuse_if(w.splits && w.in_bytes != w.out_bytes,
              "with --cumem_kernel, split=yes needs in and out of one size");
  }
  return workload;
}

std::vector<std::pair<std::string, std::string>> name_parts(const Workload& workload,
                                                            const std::string& code) {
  const Workload& w = workload;
  const auto word = [](bool shown, std::string_view text) {
    return std::string(shown ? text : "");
  };
  const auto count = [&word](int number) { return word(number > 1, std::to_string(number)); };
  return {{"in", format_size(w.in_bytes)},
          {"out", format_size(w.out_bytes)},
          {"source", word(w.source != Source::kAny, name_of(w.source))},
          {"cache",
           word(w.caches != Caches::kWarm, kCachesNames.at(static_cast<std::size_t>(w.caches)))},
          {"buffers", word(w.new_buffers, "new")},
          {"passes", count(w.passes)},
          {"kernel", word(w.kernel_seconds > 0, duration_text(w.kernel_seconds))},
          {"code", code},
          {"threads", count(w.threads)},
          {"in_flight", count(w.in_flight)},
          {"rate", w.rate ? fmt::format("{}", *w.rate) : ""},
          {"arrivals", word(w.spread_arrivals, "spread")},
          {"deadline", w.deadline_seconds ? duration_text(*w.deadline_seconds) : ""},
          {"split", word(w.splits, "yes")},
          {"batches", w.batches ? std::to_string(*w.batches) : ""}};
}

}  // namespace cumem
