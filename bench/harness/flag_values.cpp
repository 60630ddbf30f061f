#include "bench/harness/flag_values.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <system_error>

#include "bench/platform/size.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr int kMostCount = 1'000'000'000;

std::invalid_argument not_a(const std::string& text, const std::string& wanted) {
  return std::invalid_argument(in_quotes(text) + " is not " + wanted);
}

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

bool parse_switch(const std::string& text) {
  const std::set<std::string> yes = {"", "1", "t", "y", "true", "yes", "on"};
  const std::set<std::string> no = {"0", "f", "n", "false", "no", "off"};
  const std::string word = lower_case(text);
  if (!yes.contains(word) && !no.contains(word)) throw not_a(text, "true or false");
  return yes.contains(word);
}

int parse_whole(const std::string& text, int least, int most) {
  const auto value = number_in<int>(text);
  if (!value || *value < least || *value > most) {
    throw not_a(text, fmt::format("a whole number from {} to {}", least, most));
  }
  return *value;
}

std::vector<int> parse_counts(const std::string& text) {
  std::set<int> counts;
  for (const std::string& part : split(text, ',')) counts.insert(parse_whole(part, 1, kMostCount));
  return {counts.begin(), counts.end()};
}

double parse_seconds(const std::string& text) {
  const auto value = number_in<double>(text.substr(0, text.size() - (text.ends_with('s') ? 1 : 0)));
  if (!value || !std::isfinite(*value) || *value < 0) throw not_a(text, "a time in seconds");
  return *value;
}

double parse_positive_seconds(const std::string& text) {
  const double seconds = parse_seconds(text);
  if (seconds == 0) throw std::invalid_argument("it is zero");
  return seconds;
}

void parse_min_time(const std::string& text, RoundPlan& plan) {
  if (text.ends_with('x')) {
    plan.exact_samples = parse_whole(text.substr(0, text.size() - 1), 1, kMostCount);
  } else {
    plan.min_seconds = parse_seconds(text);
    plan.exact_samples.reset();
  }
}

std::size_t parse_chunk_size(const std::string& text, Notes& notes) {
  const std::size_t bytes = parse_size(text, 4 * kKiB, notes);
  if (bytes > kGiB) throw not_a(text, "a size up to 1GiB");
  return bytes;
}

FormatName parse_format(const std::string& text) {
  if (text == "console") return FormatName::kConsole;
  if (text == "json") return FormatName::kJson;
  if (text == "csv") return FormatName::kCsv;
  throw not_a(text, "console, json or csv");
}

TimeUnit parse_time_unit(const std::string& text) {
  for (const TimeUnit& unit : {TimeUnit{"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}}) {
    if (unit.name == text) return unit;
  }
  throw not_a(text, "ns, us, ms or s");
}

void parse_context(const std::string& text, Context& context, Notes& notes) {
  // The second use of a key would make the JSON ambiguous.
  const std::set<std::string> standard = {"date",
                                          "host_name",
                                          "executable",
                                          "num_cpus",
                                          "mhz_per_cpu",
                                          "caches",
                                          "load_avg",
                                          "aslr_enabled",
                                          "library_version",
                                          "library_build_type",
                                          "cpu_scaling_enabled",
                                          "json_schema_version"};
  if (text.empty()) return;
  for (const std::string& pair : split(text, ',')) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) throw not_a(pair, "KEY=VALUE");
    const std::string key = pair.substr(0, equals);
    if (key.starts_with("cumem_") || standard.contains(key))
      throw not_a(key, "free: it is recorded anyway");
    const std::string value = pair.substr(equals + 1);
    if (context.contains(key) && context[key] != value) {
      notes.push_back(fmt::format("{} is given again; the last value, {}, is used", in_quotes(key),
                                  in_quotes(value)));
    }
    context[key] = value;
  }
}

void require_access(const std::filesystem::path& path, int mode) {
  if (access(path.c_str(), mode) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  throw std::invalid_argument(fmt::format("cannot use '{}': {}", printable(path.string()), cause));
}

}  // namespace cumem
