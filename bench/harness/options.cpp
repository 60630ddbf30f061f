#include "bench/harness/options.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "bench/harness/family.h"
#include "bench/harness/flag_values.h"
#include "bench/harness/flags.h"
#include "bench/platform/numa.h"
#include "bench/platform/size.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

namespace fs = std::filesystem;

UsageError unknown_flag(const std::string& argument) {
  const std::string typed = argument.substr(0, argument.find('='));
  constexpr std::size_t kLongestCompared = 100;
  const std::string word =
      typed.substr(std::min(typed.size(), typed.find_first_not_of('-')), kLongestCompared);
  const auto distance = [&word](const Flag& flag) {
    const std::string_view without_prefix = flag.name.substr(flag.name.find('_') + 1);
    return std::min(edit_distance(word, flag.name), edit_distance(word, without_prefix));
  };
  const Flag& nearest = *std::ranges::min_element(flag_table(), {}, distance);
  const bool is_close = distance(nearest) <= std::min<std::size_t>(3, word.size() / 3);
  return UsageError{
      "unknown argument " + in_quotes(typed) + "; " +
      (is_close ? "did you mean --" + std::string(nearest.name) + "?" : "see --help")};
}

void apply(const Flag& flag, Options& options, const std::string& value,
           const std::string& origin) {
  const std::size_t earlier_notes = options.notes.size();
  try {
    flag.apply(options, value);
  } catch (const std::invalid_argument& error) {
    throw UsageError(origin + ": " + error.what());
  }
  for (std::string& note : std::span(options.notes).subspan(earlier_notes)) {
    note.insert(0, origin + ": ");
  }
  if (flag.value.empty() ? parse_switch(value) : !value.empty()) {
    options.given.insert(flag.name);
  } else {
    options.given.erase(flag.name);
  }
}

// Every value that each flag had on the command line.
using TypedValues = std::map<std::string, std::vector<std::string>>;

void note_repeated_flags(const TypedValues& typed, Notes& notes) {
  for (const auto& [name, values] : typed) {
    // Its values add up.
    if (name == "--benchmark_context") continue;
    if (std::ranges::count(values, values.back()) == std::ssize(values)) continue;
    notes.push_back(fmt::format("{} is given {} times; the last value, {}, is used", name,
                                values.size(), in_quotes(values.back())));
  }
}

void apply_argument(Options& options, const std::string& argument, TypedValues& typed) {
  const std::size_t equals = argument.find('=');
  const std::string name = argument == "-h" ? "--help" : argument.substr(0, equals);
  for (const Flag& flag : flag_table()) {
    if (name != "--" + std::string(flag.name)) continue;
    const std::string value = equals == std::string::npos ? "" : argument.substr(equals + 1);
    // Scripts pass an empty value to Google Benchmark's flags to mean "none".
    const bool lacks_value =
        name.starts_with("--cumem_") ? value.empty() : equals == std::string::npos;
    if (!flag.value.empty() && lacks_value) {
      throw UsageError(fmt::format("{0} needs a value: {0}={1}", name, flag.value));
    }
    typed[name].push_back(flag.value.empty() && value.empty() ? "true" : value);
    return apply(flag, options, value, name);
  }
  throw unknown_flag(argument);
}

// Google Benchmark takes each flag's default from a variable of the same name in capitals.
void apply_environment(Options& options) {
  for (const Flag& flag : flag_table()) {
    if (!flag.name.starts_with("benchmark_")) continue;
    std::string variable(flag.name);
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    const char* value = std::getenv(variable.c_str());
    if (value != nullptr && *value != '\0') apply(flag, options, value, variable);
  }
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_=/.,:+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

// These move the times, so that runs which differ in them must not be pooled.
std::string tuning_of(const MachineSettings& machine) {
  std::vector<std::string> given;
  if (machine.staging_threads) {
    given.push_back(fmt::format("staging_threads={}", *machine.staging_threads));
  }
  if (machine.staging_chunk_bytes) {
    given.push_back("staging_chunk=" + format_size(*machine.staging_chunk_bytes));
  }
  if (machine.populate_threads) {
    given.push_back(fmt::format("populate_threads={}", *machine.populate_threads));
  }
  return given.empty() ? "none" : joined(given, ",");
}

fs::path default_scratch() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/var/tmp";  // /tmp is often in memory.
}

void choose_round_count(Options& options) {
  RoundPlan& plan = options.plan;
  if (options.dry_run) plan = {.min_seconds = 0, .exact_samples = 1};
  // In one process, a case that slows later launches would reach the second round of every other.
  if (options.in_process && !plan.rounds && !plan.budget_seconds) plan.rounds = 1;
  // A count of samples is shared out among the rounds, and leaves none to take again.
  plan.retakes = !options.in_process && !plan.exact_samples;
  if (plan.exact_samples && plan.budget_seconds) {
    throw UsageError("--cumem_time_budget: it cannot go with a count in --benchmark_min_time");
  }
  if (plan.exact_samples) {
    if (plan.rounds > plan.exact_samples) {
      options.notes.push_back(
          fmt::format("--cumem_rounds: --benchmark_min_time={0}x leaves samples for {0} only",
                      *plan.exact_samples));
    }
    plan.rounds = std::min<std::int64_t>(*plan.exact_samples, plan.rounds.value_or(kFewestRounds));
  }
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  options.machine.scratch = default_scratch();
  apply_environment(options);
  TypedValues typed;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    options.command_line += (i == 0 ? "" : " ") + shell_word(arguments[i]);
    if (i > 0) apply_argument(options, arguments[i], typed);
  }
  note_repeated_flags(typed, options.notes);
  options.program = arguments.at(0);
  choose_round_count(options);
  return options;
}

void check_against_machine(const Options& options) {
  const MachineSettings& machine = options.machine;
  try {
    if (machine.scratch != default_scratch()) require_access(machine.scratch / "", W_OK | X_OK);
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("--cumem_scratch: {}", error.what()));
  }
  if (machine.numa_node && !numa_node_exists(*machine.numa_node)) {
    throw UsageError(
        fmt::format("--cumem_numa_node: this machine has no node {}", *machine.numa_node));
  }
  if (!options.settings.round_log.empty() && !options.settings.out.empty() &&
      fs::weakly_canonical(fs::absolute(options.settings.round_log)) ==
          fs::weakly_canonical(fs::absolute(options.settings.out))) {
    throw UsageError("--cumem_round_log: it is also --benchmark_out");
  }
}

Context run_context(Context machine, const Options& options, std::size_t planned_cases) {
  machine.insert(options.context.begin(), options.context.end());
  machine["executable"] = options.program;
  machine["cumem_schema"] = "1";
  // Raise it with any change that moves the times, so that a gate does not blame the machine.
  // describe_strategies() says which cases moved.
  machine["cumem_method"] = "3";
  machine["cumem_tuning"] = tuning_of(options.machine);
  machine["cumem_version"] = CUMEM_VERSION;
  machine["cumem_command_line"] = options.command_line;
  machine["cumem_planned_cases"] = std::to_string(planned_cases);
  return machine;
}

std::string help_text(std::string_view examples) {
  std::string flags;
  for (const Flag& flag : flag_table()) {
    if (flag.name == "benchmark_filter") flags += "\nGoogle Benchmark's flags:\n";
    const std::string usage =
        fmt::format("--{}{}{}", flag.name, flag.value.empty() ? "" : "=", flag.value);
    flags += fmt::format("  {:<34}  {}\n", usage, flag.help);
  }
  std::string families;
  for (const Family& family : all_families()) {
    families += fmt::format("  {:<16}  {}\n", family.name, family.title);
  }
  return fmt::format(
      R"(Measures how fast a GPU can use pageable, pinned and managed host memory, by copying or by
zero-copy, and what each strategy costs.

Usage: cumem_bench [FLAG]...

{}
Families:
{}
{}
Exit: 0 every case ran or was skipped; 1 a case failed, or the output could not be written;
      2 bad usage; 3 GPU cases were selected and there is no usable GPU.
)",
      flags, families, examples);
}

}  // namespace cumem
