#include "bench/harness/suite.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "bench/harness/catalogue.h"
#include "bench/harness/selection/selection.h"
#include "bench/harness/selection/unused_flags.h"
#include "bench/harness/signals.h"
#include "bench/harness/supervisor.h"
#include "bench/harness/turn_taking.h"
#include "bench/harness/worker.h"

namespace cumem {
namespace {

// Or the first file opened would take a closed one's number, and receive its text.
void fill_standard_descriptors() {
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

ExitCode print(const std::string& text) {
  Sink::standard_output().append(text);
  return kExitOk;
}

ExitCode measure(const Suite& suite, const Options& options, const Cases& cases) {
  if (options.turns) {
    take_turns(options, cases);
    return kExitOk;
  }
  Recorder recorder(options, cases, catalogue_of(suite));
  try {
    if (options.in_process) {
      measure_in_process(options, recorder);
    } else {
      catch_stop_signals();
      supervise(options, recorder);
    }
    recorder.finish();
  } catch (const OutputError& error) {
    std::cerr << "\ncumem_bench: " << error.what() << '\n';
    return std::max(recorder.exit_code(), kExitFailed);
  }
  return recorder.exit_code();
}

void show_notes(const Notes& notes) {
  for (const std::string& note : notes) std::cerr << "cumem_bench: note: " + note + "\n";
}

// The notes come before a refusal too, which they may explain.
Cases cases_to_run(const Suite& suite, const Options& options) {
  Notes notes;
  try {
    Cases cases = select_cases(options, suite.search_words(), notes);
    note_ignored_flags(options, cases, notes);
    show_notes(notes);
    return cases;
  } catch (const UsageError&) {
    show_notes(notes);
    throw;
  }
}

ExitCode run(const Suite& suite, const Options& options) {
  if (options.help) return print(help_text(suite.examples));
  if (options.version) return print("cumem_bench " CUMEM_VERSION "\n");
  refuse_plain_benchmarks(options);
  show_notes(options.notes);
  show_notes(void_flag_notes(options));
  if (options.describe) return print(catalogue_of(suite) + "\n");
  check_against_machine(options);
  if (options.doctor) {
    listing_of(all_families(), options.settings);  // A family's bad flag is refused here too.
    return suite.run_doctor(options, catalogue_of(suite));
  }

  const Cases cases = cases_to_run(suite, options);
  if (!options.list_tests) return measure(suite, options, cases);
  std::string names;
  for (const Case& one : cases) names.append(one.name).append(kTimingSuffix).append("\n");
  return print(names);
}

}  // namespace

int run_suite(const Suite& suite, int argc, char** argv) {
  fill_standard_descriptors();
  // A closed pipe and a file-size limit are then write errors like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  ExitCode code = kExitFailed;
  try {
    code = run(suite, parse_options({argv, argv + argc}));
  } catch (const UsageError& error) {
    std::cerr << "cumem_bench: " << error.what() << '\n';
    code = kExitUsage;
  } catch (const std::exception& error) {
    std::cerr << "cumem_bench: " << error.what() << '\n';
  }
  end_if_stop_requested();
  return code;
}

}  // namespace cumem
