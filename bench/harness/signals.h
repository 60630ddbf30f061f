#pragma once

namespace cumem {

// From here on SIGINT, SIGTERM and SIGHUP only ask to stop, so that the output can be completed.
void catch_stop_signals();
[[nodiscard]] bool stop_requested();
// Ends the process by the signal that asked, as shells and schedulers expect.
void end_if_stop_requested();

// For a child: its parent decides when it ends.
void ignore_stop_signals();

}  // namespace cumem
