#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/harness/output/format.h"
#include "bench/harness/round_plan.h"
#include "bench/harness/settings.h"
#include "bench/platform/machine.h"
#include "bench/platform/text.h"

namespace cumem {

enum ExitCode : int { kExitOk = 0, kExitFailed = 1, kExitUsage = 2, kExitNoGpu = 3 };

enum class FormatName { kConsole, kJson, kCsv };

struct Options {
  Settings settings;
  MachineSettings machine;
  RoundPlan plan;
  double timeout_seconds = 120;
  bool help = false;
  bool version = false;
  bool describe = false;
  bool doctor = false;
  bool in_process = false;
  bool turns = false;
  std::string program;
  std::string command_line;
  // The flags that were set, but for switches that were turned off.
  std::set<std::string_view> given;
  Notes notes;

  // Google Benchmark's flags. We read them ourselves, as the process that owns the output runs no
  // benchmark, and as the library exits 0 on a bad one.
  bool list_tests = false;
  bool dry_run = false;
  std::string filter;
  bool report_aggregates_only = false;
  bool display_aggregates_only = false;
  FormatName format = FormatName::kConsole;
  FormatName out_format = FormatName::kJson;
  std::optional<bool> colour;
  bool tabular = false;
  std::optional<TimeUnit> time_unit;
  std::string perf_counters;
  int verbosity = 0;
  Context context;
};

// `arguments` starts with the program's name. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments);

// Checks what parse_options() cannot, since it does not look at the machine. Throws UsageError.
void check_against_machine(const Options& options);

// The machine's context with the run's own keys and the user's.
Context run_context(Context machine, const Options& options, std::size_t planned_cases);

std::string help_text(std::string_view examples);

}  // namespace cumem
