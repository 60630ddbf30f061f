#pragma once

#include <gtest/gtest.h>

#include "bench/platform/open_machine.h"

namespace cumem {

class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    opened_ = open_machine({.scratch = "/var/tmp"});
    if (!machine().has_gpu()) GTEST_SKIP() << kNoGpu << opened_.report.gpu_problem;
  }

  [[nodiscard]] Machine& machine() const { return *opened_.machine; }

 private:
  OpenMachine opened_;
};

}  // namespace cumem
