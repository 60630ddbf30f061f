cumem_layer(cumem_families USES cumem_harness cumem_strategies SOURCES
  axes.cpp
  race.cpp
  turns.cpp
  job/file_inputs.cpp
  job/memory_inputs.cpp
  # Each of these registers its families, which keep this order within a topic.
  kernels.cpp
  transfer.cpp
  job/job.cpp
  lifecycle.cpp
  stall.cpp
  footprint.cpp
  working_set.cpp
  route_setup.cpp
  register_filled.cpp
  file_load.cpp
  latency.cpp
  gather.cpp
  cpu_access.cpp
)
# Its files use the same names for their parts, so they cannot be compiled as one.
set_target_properties(cumem_families PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(cumem_families PRIVATE <any> <benchmark/benchmark.h> <filesystem> <fmt/format.h>
                          <functional> <thread>)
