#include "bench/platform/busy_processes.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "memory/bytes.h"
#include "memory/errors.h"

namespace cumem {
namespace {

constexpr std::size_t kStackBytes = 256 * kKiB;

[[gnu::no_sanitize_address]] int stay_busy(void* parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != *static_cast<pid_t*>(parent)) return 0;  // It died before the prctl.
  for (volatile unsigned turns = 0;;) turns = turns + 1;
}

}  // namespace

BusyProcesses::BusyProcesses(int count) : parent_(getpid()), stacks_(count * kStackBytes) {
  try {
    for (int i = 1; i <= count; ++i) {
      // They share this process's memory. A fork would make each of its pages copy-on-write.
      const pid_t process =
          clone(stay_busy, stacks_.data() + i * kStackBytes, CLONE_VM | SIGCHLD, &parent_);
      check_os(process > 0, "clone");
      processes_.push_back(process);
    }
  } catch (...) {
    end();
    throw;
  }
}

void BusyProcesses::end() {
  for (const pid_t process : processes_) kill(process, SIGKILL);
  for (const pid_t process : processes_) TEMP_FAILURE_RETRY(waitpid(process, nullptr, 0));
}

}  // namespace cumem
