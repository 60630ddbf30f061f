// Cases for comparing two commands. CUMEM_FAULT says what becomes of `turn/changed`.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "bench/harness/family.h"

namespace cumem {
namespace {

// Notes the turn in the file that CUMEM_TURN_LOG names, and fails if another process is in a turn.
void log_turn(const std::string& name) {
  const char* path = std::getenv("CUMEM_TURN_LOG");
  if (path == nullptr) return;
  const File lock = File::open(path, O_WRONLY | O_CREAT);
  if (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) throw std::runtime_error("two at once");
  std::ofstream(path, std::ios::app) << name << ' ' << getpid() << '\n';
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

double changed_seconds() {
  const char* given = std::getenv("CUMEM_FAULT");
  const std::string_view fault = given == nullptr ? "" : given;
  if (fault == "crashes") std::abort();
  if (fault == "skips") throw Unsupported("it lacks something");
  while (fault == "hangs") pause();
  return fault == "slower" ? 1.2e-3 : 1e-3;
}

class TurnCase : public Fixture {
  using Fixture::Fixture;

  void BenchmarkCase(benchmark::State& /*state*/) override {
    const auto& name = point().get<std::string>("kind");
    log_turn(name);
    const double seconds = name == "changed" ? changed_seconds() : 1e-3;
    for (Sample& sample : samples()) sample.set_seconds(seconds);
  }
};

Axes turn_axes(const Settings& /*settings*/) {
  Axis axis{"kind", {}, true};
  for (const std::string name : {"steady", "changed", "last"}) axis.values.push_back({name, name});
  axis.values.back().runs_last = true;
  return {axis};
}

const RegisterFamily kRegisteredTurns([]() -> Family {
  return {.name = "turn",
          .title = "Turns",
          .summary = "Cases whose times are known.",
          .topic = Topic::kKernels,
          .measures = Measure::kTime,
          .works_without_gpu = true,
          .axes = turn_axes,
          .fixture = fixture<TurnCase>()};
});

}  // namespace
}  // namespace cumem
