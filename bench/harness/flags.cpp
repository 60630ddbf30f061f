#include "bench/harness/flags.h"

#include <algorithm>

#include "bench/harness/family.h"
#include "bench/harness/flag_values.h"
#include "bench/platform/size.h"

namespace cumem {
namespace {

using Text = const std::string&;

constexpr int kMostThreads = 1024;
constexpr int kMostAskedRounds = 1000;

auto turns_on(bool Options::*member) {
  return [member](Options& o, Text text) { o.*member = parse_switch(text); };
}

auto stores(std::string Options::*member) {
  return [member](Options& o, Text text) { o.*member = text; };
}

std::vector<Flag> own_flags() {
  return {
      {"cumem_sizes", "LIST", "array sizes in binary units, such as 4k,1.5MiB,1M..1G",
       [](Options& o, Text text) { o.settings.sizes = parse_array_sizes(text, o.notes); }},
      {"cumem_rounds", "N", "how often to measure each case (default: 3 to 12 rounds)",
       [](Options& o, Text text) { o.plan.rounds = parse_whole(text, 1, kMostAskedRounds); }},
      {"cumem_time_budget", "SECONDS", "measure for this long, but every case at least once",
       [](Options& o, Text text) { o.plan.budget_seconds = parse_positive_seconds(text); }},
      {"cumem_round_log", "FILE", "also write every round to this file, as a line of JSON",
       [](Options& o, Text text) { o.settings.round_log = text; }},
      {"cumem_device", "N", "the GPU to measure (default 0)",
       [](Options& o, Text text) {
         o.settings.device = o.machine.device = parse_whole(text, 0, 1023);
       }},
      {"cumem_numa_node", "N", "the NUMA node to run on (default: the GPU's own)",
       [](Options& o, Text text) { o.machine.numa_node = parse_whole(text, 0, 1023); }},
      {"cumem_host_budget", "SIZE", "the limit on host memory (default: half of what is available)",
       [](Options& o, Text text) { o.machine.host_budget = parse_size(text, 1, o.notes); }},
      {"cumem_managed_budget", "SIZE", "the limit on managed memory (default 1GiB)",
       [](Options& o, Text text) { o.machine.managed_budget = parse_size(text, 1, o.notes); }},
      {"cumem_scratch", "DIR", "the folder for scratch files (default: $TMPDIR or /var/tmp)",
       [](Options& o, Text text) { o.machine.scratch = text; }},
      {"cumem_timeout", "SECONDS", "the time limit for one round of a case (default 120)",
       [](Options& o, Text text) { o.timeout_seconds = parse_positive_seconds(text); }},
      {"cumem_staging_threads", "N", "the most threads for a staged copy (default: automatic)",
       [](Options& o, Text text) {
         o.machine.staging_threads = parse_whole(text, 1, kMostThreads);
       }},
      {"cumem_staging_chunk", "SIZE", "the largest chunk of a staged copy (default: automatic)",
       [](Options& o, Text text) {
         o.machine.staging_chunk_bytes = parse_chunk_size(text, o.notes);
       }},
      {"cumem_populate_threads", "N", "threads that first touch an array (default: automatic)",
       [](Options& o, Text text) {
         o.machine.populate_threads = parse_whole(text, 1, kMostThreads);
       }},
      {"cumem_link_blocks", "N", "the grid size of zero-copy kernels (default: automatic)",
       [](Options& o, Text text) { o.machine.link_blocks = parse_whole(text, 1, 65536); }},
      {"cumem_describe", "", "print the families and strategies as JSON",
       turns_on(&Options::describe)},
      {"cumem_doctor", "", "run five experiments on the driver instead of the cases",
       turns_on(&Options::doctor)},
      {"cumem_in_process", "", "run in one process, with no time limit, for profilers",
       turns_on(&Options::in_process)},
      {"cumem_turns", "", "measure one round for each line of input (used by cumem ab)",
       turns_on(&Options::turns)},
      {"help", "", "print this text", turns_on(&Options::help)},
      {"version", "", "print the version", turns_on(&Options::version)},
  };
}

std::vector<Flag> library_flags() {
  return {
      {"benchmark_filter", "REGEX", "the cases to run, or with a leading -, the cases to leave out",
       stores(&Options::filter)},
      {"benchmark_list_tests", "", "print the names of the selected cases",
       turns_on(&Options::list_tests)},
      {"benchmark_min_time", "T", "seconds to time each case (default 0.012), or a count like 20x",
       [](Options& o, Text text) { parse_min_time(text, o.plan); }},
      {"benchmark_min_warmup_time", "T", "seconds to warm up",
       [](Options& o, Text text) { o.plan.warm_up_seconds = parse_seconds(text); }},
      {"benchmark_repetitions", "N", "repetitions of each case",
       [](Options& o, Text text) { o.plan.repetitions = parse_whole(text, 1, 1'000'000); }},
      {"benchmark_dry_run", "", "take only one sample of each case", turns_on(&Options::dry_run)},
      {"benchmark_enable_random_interleaving", "", "shuffle the repetitions",
       [](Options& o, Text text) { o.plan.interleave = parse_switch(text); }},
      {"benchmark_report_aggregates_only", "", "report only the statistics of the repetitions",
       turns_on(&Options::report_aggregates_only)},
      {"benchmark_display_aggregates_only", "", "the same, for standard output alone",
       turns_on(&Options::display_aggregates_only)},
      {"benchmark_format", "FORMAT", "the format of standard output: console, json or csv",
       [](Options& o, Text text) { o.format = parse_format(text); }},
      {"benchmark_out", "FILE", "also write the results to this file",
       [](Options& o, Text text) { o.settings.out = text; }},
      {"benchmark_out_format", "FORMAT", "the format of that file (default json)",
       [](Options& o, Text text) { o.out_format = parse_format(text); }},
      {"benchmark_color", "WHEN", "auto, true or false",
       [](Options& o, Text text) {
         o.colour = text == "auto" ? std::nullopt : std::optional(parse_switch(text));
       }},
      {"benchmark_counters_tabular", "", "show every counter, in columns",
       turns_on(&Options::tabular)},
      {"benchmark_time_unit", "UNIT", "ns, us, ms or s",
       [](Options& o, Text text) { o.time_unit = parse_time_unit(text); }},
      {"benchmark_context", "KEY=VALUE,...", "add these keys to the results' context",
       [](Options& o, Text text) { parse_context(text, o.context, o.notes); }},
      {"benchmark_perf_counters", "LIST", "CPU counters, if Google Benchmark was built with libpfm",
       stores(&Options::perf_counters)},
      {"v", "N", "Google Benchmark's verbosity",
       [](Options& o, Text text) { o.verbosity = parse_whole(text, 0, 9); }},
  };
}

std::vector<Flag> all_flags() {
  std::vector<Flag> flags = own_flags();
  for (const Family& family : all_families()) {
    for (const FamilyFlag& flag : family.flags) {
      if (std::ranges::count(flags, flag.name, &Flag::name) > 0) continue;  // Another's too.
      flags.push_back({flag.name, flag.value, flag.help, [&flag](Options& o, Text text) {
                         o.settings.family_flags[flag.name] = text;
                         if (flag.notes_on == nullptr) return;
                         for (const std::string& note : flag.notes_on(text))
                           o.notes.push_back(note);
                       }});
    }
  }
  for (Flag& flag : library_flags()) flags.push_back(std::move(flag));
  return flags;
}

}  // namespace

std::span<const Flag> flag_table() {
  static const std::vector<Flag> flags = all_flags();
  return flags;
}

}  // namespace cumem
