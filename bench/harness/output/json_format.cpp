#include "bench/harness/output/json_format.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <sstream>

namespace cumem {
namespace {

// The date, the host and its caches, in the words of whichever version of the library is linked.
const Json& library_context() {
  static const Json context = [] {
    benchmark::BenchmarkReporter::Context::executable_name = "";
    std::ostringstream text;
    benchmark::JSONReporter reporter;
    reporter.SetOutputStream(&text);
    reporter.ReportContext({});
    reporter.Finalize();
    return Json::parse(text.str()).at("context");
  }();
  return context;
}

// The library's own writer has no skipped rows before 1.8, and can write a bare NaN.
Json as_json(const Row& row, const TimeUnit& unit) {
  const bool aggregate = !row.aggregate.empty();
  Json members = {{"name", row.name()},
                  {"family_index", row.case_index},
                  {"per_family_instance_index", 0},
                  {"run_name", row.run_name()},
                  {"run_type", aggregate ? "aggregate" : "iteration"},
                  {"repetitions", row.repetitions},
                  {"threads", 1}};
  if (aggregate) {
    members["aggregate_name"] = row.aggregate;
    members["aggregate_unit"] = row.is_fraction() ? "percentage" : "time";
  } else {
    members["repetition_index"] = row.repetition_index;
  }
  if (row.status != Status::kMeasured) {
    const bool failed = row.status == Status::kFailed;
    members[failed ? "error_occurred" : "skipped"] = true;
    members[failed ? "error_message" : "skip_message"] = row.message;
  }
  members["iterations"] = row.iterations;
  members["real_time"] = unit.of(row, row.real_seconds);
  members["cpu_time"] = unit.of(row, row.cpu_seconds);
  members["time_unit"] = unit.name;
  for (const auto& [name, value] : row.counters) {
    // A count must stay readable as an integer.
    const bool is_count = std::abs(value) < 1e15 && value == std::trunc(value);
    if (std::isfinite(value)) members[name] = is_count ? Json(std::llround(value)) : Json(value);
  }
  return members;
}

}  // namespace

Json as_json(const Document& document, const Style& style) {
  Json context = library_context();
  context.update(Json(document.context));
  Json rows = Json::array();
  for (const Row* row : document.rows_shown(style)) {
    rows.push_back(as_json(*row, style.time_unit.value_or(TimeUnit{})));
  }
  return {{"context", std::move(context)},
          {"cumem_catalogue", Json::parse(document.catalogue)},
          {"benchmarks", std::move(rows)}};
}

std::string json_document(const Document& document, const Style& style) {
  return json_text(as_json(document, style), 2) + '\n';
}

}  // namespace cumem
