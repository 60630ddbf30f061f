#include "bench/harness/turn_taking.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <map>

#include "bench/harness/output/sink.h"
#include "bench/harness/worker_process.h"
#include "memory/errors.h"

namespace cumem {
namespace {

struct Turn {
  std::size_t case_index;
  // How many turns the case has had, in this process and earlier ones.
  int round;
  // Where the turn starts, or -1 for anywhere.
  int cpu;
};

// A turn is as long as a round of a run without turns. Its arrays are new, as where their pages lie
// can bias a time by several percent, and only one program holds memory at a time.
Sampling sampling_of(const Turn& turn, const RoundPlan& plan) {
  Sampling sampling{.min_seconds = plan.min_seconds / kFewestRounds,
                    .warm_up_seconds = plan.warm_up_seconds,
                    .round = turn.round,
                    .keeps_memory = false};
  if (plan.exact_samples) sampling.exact_samples = 1 + (*plan.exact_samples - 1) / kFewestRounds;
  return sampling;
}

// A worker that sleeps until it is given a turn.
class TurnTaker {
 public:
  TurnTaker(const Options& options, const Cases& cases) {
    std::array<int, 2> ends{};
    check_os(pipe2(ends.data(), O_CLOEXEC) == 0, "pipe");
    const File turns(ends[0]);
    requests_ = File(ends[1]);
    process_.emplace(options, "", false, [&](Worker& worker, const auto& measure) {
      for (Turn turn{}; read(turns.descriptor(), &turn, sizeof turn) == sizeof turn;) {
        worker.move_to(turn.cpu);
        measure(cases[turn.case_index], sampling_of(turn, options.plan));
      }
    });
    const auto report = process_->report();
    if (!report) throw std::runtime_error(process_->start_failure() + " as it started");
    context_ = run_context(report->context, options, cases.size());
  }

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] bool is_usable() const { return usable_; }

  Outcome take(const Turn& turn) {
    const bool asked = write(requests_.descriptor(), &turn, sizeof turn) == sizeof turn;
    const std::optional<Outcome> outcome = asked ? process_->outcome() : std::nullopt;
    usable_ = outcome && !outcome->poisoned_gpu;
    return outcome ? *outcome : process_->round_failure();
  }

 private:
  File requests_{-1};
  std::optional<WorkerProcess> process_;
  Context context_;
  bool usable_ = true;
};

Turn parse_turn(const std::string& line, const Cases& cases) try {
  const Json request = Json::parse(line);
  const auto name = request.at("case").get<std::string>();
  const auto found = std::ranges::find(cases, name, &Case::name);
  if (found == cases.end()) {
    throw UsageError("--cumem_turns: " + in_quotes(name) + " is not a selected case");
  }
  return {static_cast<std::size_t>(found - cases.begin()), request.value("round", 0),
          request.value("cpu", -1)};
} catch (const Json::exception& error) {
  throw UsageError(fmt::format("--cumem_turns: bad request: {}", error.what()));
}

Json answer_for(const Outcome& outcome) {
  if (outcome.status == Status::kMeasured) {
    return {{"seconds", outcome.round.seconds}, {"cpu", outcome.round.cpu}};
  }
  return {{outcome.status == Status::kSkipped ? "skipped" : "failed", outcome.message}};
}

}  // namespace

void take_turns(const Options& options, const Cases& cases) {
  // Cases that slow every later kernel launch of their process get a worker to themselves.
  std::map<bool, TurnTaker> takers;
  const auto taker_for = [&](const Case& one) -> TurnTaker& {
    return takers.try_emplace(one.runs_last, options, cases).first->second;
  };
  const Sink output = Sink::standard_output();
  output.append(json_text({{"context", taker_for(cases.front()).context()}}) + '\n');

  for (std::string line; std::getline(std::cin, line);) {
    const Turn turn = parse_turn(line, cases);
    const Case& one = cases[turn.case_index];
    const Outcome outcome = taker_for(one).take(turn);
    if (!taker_for(one).is_usable()) takers.erase(one.runs_last);
    output.append(json_text(answer_for(outcome)) + '\n');
  }
}

}  // namespace cumem
