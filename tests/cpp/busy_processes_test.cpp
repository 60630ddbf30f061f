#include "bench/platform/busy_processes.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

namespace cumem {
namespace {

TEST(BusyProcesses, RunUntilTheirOwnerEnds) {
  {
    const BusyProcesses busy(2);
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), 0);  // There are children, and none has ended.
  }
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
}  // namespace cumem
