#include "bench/harness/selection/filter.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "bench/harness/child_process.h"
#include "bench/harness/output/row.h"
#include "bench/platform/regex.h"
#include "memory/system_files.h"

namespace cumem {
namespace {

struct Matches {
  Names with_suffix;
  // Those that match only without it, which takes a '$'.
  Names without_suffix;
  // All that do not match with it.
  Names others;
};

constexpr char kMatches = 'y';
constexpr char kMatchesWithoutSuffix = '$';
constexpr char kNoMatch = 'n';

// A mark for each name. It ends its process if it runs out of time or memory.
std::string marks_within_limits(const Names& names, const std::string& expression) {
  constexpr itimerval kCpuTime{.it_value = {.tv_usec = 700'000}};
  constexpr std::size_t kNamesInThatTime = 2000;
  for (const int fatal : {SIGPROF, SIGSEGV}) std::signal(fatal, SIG_DFL);
  setitimer(ITIMER_PROF, &kCpuTime, nullptr);

  // For compiling only: regexec would report a lack of memory as no match.
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  const rlim_t most = read_quantity("/proc/self/status", "VmSize").value_or(0) + 256 * kMiB;
  const rlimit tight{std::min(most, usual.rlim_cur), usual.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  const Regex regex(expression, Regex::Groups::kDropped);
  setrlimit(RLIMIT_AS, &usual);

  const bool has_end = expression.find('$') != std::string::npos;
  std::string marks;
  for (const std::string& name : names) {
    if (regex.occurs_in(name + std::string(kTimingSuffix))) {
      marks += kMatches;
    } else {
      marks += has_end && regex.occurs_in(name) ? kMatchesWithoutSuffix : kNoMatch;
    }
    if (marks.size() % kNamesInThatTime == 0) setitimer(ITIMER_PROF, &kCpuTime, nullptr);
  }
  return marks;
}

// The C library's time, memory and stack grow steeply with some expressions, and it cannot be
// interrupted. So a child process does the matching.
Matches matches_of(const Names& names, const std::string& expression) {
  ChildProcess child([&](const ChildProcess::Send& send) {
    close(STDERR_FILENO);
    try {
      send({{"marks", marks_within_limits(names, expression)}});
    } catch (const std::invalid_argument& error) {
      throw UsageError(fmt::format("--benchmark_filter: {} is not a regular expression: {}",
                                   in_quotes(expression), error.what()));
    }
  });
  const std::optional<Json> answer = child.receive(INFINITY);
  if (!answer) {
    throw UsageError(
        "--benchmark_filter: it is too complex; the limit is 256 MiB to compile it, and 0.7 s of "
        "CPU time for 2000 names");
  }
  const std::string marks = answer->at("marks");
  Matches matches;
  for (std::size_t i = 0; i < names.size(); ++i) {
    (marks[i] == kMatches ? matches.with_suffix : matches.others).push_back(names[i]);
    if (marks[i] == kMatchesWithoutSuffix) matches.without_suffix.push_back(names[i]);
  }
  return matches;
}

}  // namespace

Names filtered(const Names& names, const std::string& filter, Notes& notes) {
  if (filter.empty() || filter == "all") return names;
  const bool negated = filter.starts_with('-');
  const std::string expression = filter.substr(negated ? 1 : 0);
  Matches matches = matches_of(names, expression);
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
