#include "bench/harness/output/round_log.h"

#include "bench/harness/messages.h"

namespace cumem {

void RoundLog::write(const std::string& case_name, int pass, double run_seconds,
                     const Round& round) {
  if (!std::exchange(emptied_, true)) sink_.replace({});
  Json line = {{"name", case_name},
               {"pass", pass},
               {"run_seconds", run_seconds},
               {"wall_seconds", round.wall_seconds},
               {"samples", round.samples},
               {"shared_core_samples", round.shared_core_samples},
               {"shared_core_seconds", round.shared_core_seconds},
               {"seconds", round.seconds},
               {"first_seconds", round.first_seconds},
               {"parts", round.parts},
               {"min_seconds", round.spread.front()},
               {"max_seconds", round.spread.back()}};
  line.update(Json(round.conditions));
  sink_.append(json_text(line) + '\n');
}

}  // namespace cumem
