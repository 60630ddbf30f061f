#include "bench/harness/recorder.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "bench/harness/output/ranking.h"
#include "bench/harness/signals.h"
#include "bench/platform/gpu_context.h"
#include "bench/platform/text.h"

namespace cumem {

Recorder::Recorder(const Options& options, const Cases& cases, std::string catalogue)
    : options_(options),
      catalogue_(std::move(catalogue)),
      results_(cases, options.plan),
      schedule_(results_, options.plan, std::random_device()()) {
  if (!options.settings.out.empty()) file_ = Sink::to_file(options.settings.out);
  if (!options.settings.round_log.empty()) round_log_.emplace(options.settings.round_log);
}

std::vector<Task> Recorder::next_pass() {
  if (schedule_.passes_begun() == 1) first_pass_seconds_ = watch_.seconds();
  results_.judge_again();
  std::vector<Task> tasks = schedule_.next_pass();
  progress_.begin_pass(tasks.size());
  return tasks;
}

bool Recorder::out_of_time() const {
  const std::optional<double>& budget = options_.plan.budget_seconds;
  return budget && schedule_.passes_begun() > 1 && watch_.seconds() >= *budget;
}

void Recorder::machine_opened(const MachineReport& report) {
  if (has_context()) return;
  document_ = {run_context(report.context, options_, results_.cases().size()), catalogue_};
  document_->context["cumem_finished"] = "0";
  if (file_) file_->replace(file_text());
  if (options_.format == FormatName::kConsole) {
    standard_output_.append(describe_machine(document_->context));
  }
}

void Recorder::round_started(const Task& task) {
  progress_.show(case_of(task).name, [this] {
    const double left = schedule_.seconds_left();
    const std::optional<double>& budget = options_.plan.budget_seconds;
    return budget ? std::clamp(*budget - watch_.seconds(), 0.0, left) : left;
  });
}

void Recorder::round_ended(const Task& task, const Outcome& outcome) {
  progress_.end_round();
  if (outcome.message.starts_with(kNoGpu) && !std::exchange(gpu_missed_, true)) {
    progress_.clear();
    std::cerr << "cumem_bench: " << outcome.message << ". Cases that need one are skipped.\n";
  }
  const bool had_rounds = results_.at(task.slot).taken() > 0 && !closed(task);
  if (outcome.status == Status::kSkipped && had_rounds && !outcome.message.starts_with(kNoGpu)) {
    progress_.clear();
    std::cerr << fmt::format("cumem_bench: {} gets no further round: {}\n", case_of(task).name,
                             printable(outcome.message));
  }
  failed_ |= outcome.status == Status::kFailed && !closed(task);
  if (round_log_ && outcome.status == Status::kMeasured) {
    round_log_->write(case_of(task).name, schedule_.passes_begun(), watch_.seconds(),
                      outcome.round);
  }
  results_.add(task.slot, outcome);
  unsaved_ = true;
}

void Recorder::gather_rows() {
  const auto as_text = [](double seconds) {
    return seconds > 0 ? fmt::format("{:.3g}", seconds) : "unknown";
  };
  document_->context["cumem_reference_seconds"] = as_text(results_.usual().loop_seconds);
  document_->context["cumem_reference_memory_seconds"] = as_text(results_.usual().memory_seconds);
  document_->rows.clear();
  const std::optional<double> ceiling = pcie_bytes_per_second(document_->context);
  for (std::size_t index = 0; index < results_.cases().size(); ++index) {
    document_->rows.push_back(results_.rows(index, ceiling));
  }
}

std::string Recorder::render(FormatName format, bool colour, bool aggregates_only) const {
  const Style style{options_.time_unit, colour, options_.tabular, aggregates_only};
  if (format == FormatName::kConsole) return console_table(*document_, style);
  return format == FormatName::kJson ? json_document(*document_, style)
                                     : csv_table(*document_, style);
}

std::string Recorder::file_text() const {
  const bool is_console = options_.out_format == FormatName::kConsole;
  return (is_console ? describe_machine(document_->context) : "") +
         render(options_.out_format, false, options_.report_aggregates_only);
}

void Recorder::save_now_and_then() {
  if (!file_ || !unsaved_ || watch_.seconds() < next_save_seconds_) return;
  const double seconds = seconds_of([this] {
    gather_rows();
    file_->replace(file_text());
  });
  unsaved_ = false;
  // Saving must not itself become a disturbance.
  constexpr double kPauseInSaves = 50;
  next_save_seconds_ = watch_.seconds() + std::max(1.0, kPauseInSaves * seconds);
}

void Recorder::finish() {
  progress_.clear();
  if (!has_context()) return;
  if (!stop_requested()) document_->context["cumem_finished"] = "1";
  results_.judge_again();
  gather_rows();
  // The file comes first, so that it has every row even when standard output blocks or breaks.
  if (file_) file_->finish(file_text());
  const bool colour_suits = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  standard_output_.append(
      render(options_.format, options_.colour.value_or(colour_suits),
             options_.report_aggregates_only || options_.display_aggregates_only));
  sum_up();
}

void Recorder::sum_up() const {
  const std::vector<Rows>& rows = document_->rows;
  const auto count = [&rows](Status status) {
    return std::ranges::count_if(
        rows, [status](const Rows& one) { return !one.empty() && one[0].status == status; });
  };
  if (isatty(STDERR_FILENO) != 0 || options_.format == FormatName::kConsole) {
    std::cerr << fmt::format("{}\n{} measured, {} skipped, {} failed, in {}\n",
                             rank_strategies(results_.cases(), rows), count(Status::kMeasured),
                             count(Status::kSkipped), count(Status::kFailed),
                             format_seconds(watch_.seconds()));
  }
  for (const Rows& one : rows) {
    if (one.empty() || one[0].status != Status::kFailed) continue;
    std::cerr << fmt::format("cumem_bench: {} failed: {}\n", one[0].case_name,
                             printable(one[0].message));
  }
  if (const auto left = std::ranges::count_if(rows, &Rows::empty); left > 0) {
    std::cerr << fmt::format("cumem_bench: stopped with {} of {} cases not run\n", left,
                             rows.size());
  } else if (stop_requested()) {
    std::cerr << "cumem_bench: stopped before every case had all of its rounds\n";
  }
  constexpr double kCrowdedShare = 0.25;
  if (results_.shared_core_share() > kCrowdedShare) {
    std::cerr << fmt::format(
        "cumem_bench: the host is crowded ({:.0f}% of samples shared their core), so "
        "CPU-bound times will repeat less well\n",
        100 * results_.shared_core_share());
  }
  if (first_pass_seconds_ > options_.plan.budget_seconds.value_or(first_pass_seconds_)) {
    std::cerr << fmt::format(
        "cumem_bench: --cumem_time_budget was overrun: one round of every case took {}\n",
        format_seconds(first_pass_seconds_));
  }
}

ExitCode Recorder::exit_code() const {
  if (gpu_missed_) return kExitNoGpu;
  return failed_ ? kExitFailed : kExitOk;
}

}  // namespace cumem
