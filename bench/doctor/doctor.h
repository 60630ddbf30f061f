#pragma once

#include "bench/doctor/question.h"
#include "bench/harness/options.h"

namespace cumem {

// Runs `experiment` in a process of its own, so that a crash or a hang is an observation too.
Observation run_apart(const std::function<Observation()>& experiment, double deadline_seconds);

ExitCode run_doctor(const Options& options, const std::string& catalogue);

}  // namespace cumem
