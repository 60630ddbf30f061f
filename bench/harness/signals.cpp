#include "bench/harness/signals.h"

#include <array>
#include <csignal>

namespace cumem {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t received = 0;

}  // namespace

void catch_stop_signals() {
  for (const int number : kStopSignals) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_handler = [](int caught) { received = caught; };
    action.sa_flags = 0;  // A blocked write must return.
    sigaction(number, &action, nullptr);
  }
}

bool stop_requested() { return received != 0; }

void end_if_stop_requested() {
  if (!stop_requested()) return;
  std::signal(received, SIG_DFL);
  std::raise(received);
}

void ignore_stop_signals() {
  for (const int number : kStopSignals) std::signal(number, SIG_IGN);
}

}  // namespace cumem
