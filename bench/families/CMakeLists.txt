cumem_layer(cumem_families USES cumem_harness cumem_strategies SOURCES
  axes.cpp
  sampling.cpp
  turns.cpp
  interference/actor.cpp
  interference/call_times.cpp
  interference/kernel_chain.cpp
  interference/neighbour.cpp
  interference/one_way.cpp
  users_file.cpp
  workload/compiler.cpp
  workload/threads.cpp
  workload/pacing.cpp
  workload/statement.cpp
  # Each of these registers its families, which keep this order within a topic.
  kernels.cpp
  transfer.cpp
  blocks.cpp
  workload/workload.cpp
  job.cpp
  lifecycle.cpp
  stall.cpp
  footprint.cpp
  working_set.cpp
  route_setup.cpp
  register_filled.cpp
  readback.cpp
  large_pin.cpp
  file_load.cpp
  file_store.cpp
  bounds.cpp
  latency.cpp
  gather.cpp
  cpu_access.cpp
  interference/bystander.cpp
  interference/queueing.cpp
  interference/overlap.cpp
  interference/contention.cpp
)
# Its files use the same names for their parts, so they cannot be compiled as one.
set_target_properties(cumem_families PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(cumem_families PRIVATE <any> <benchmark/benchmark.h> <filesystem> <fmt/format.h>
                          <functional> <thread>)
# Where --cumem_kernel finds CUDA's headers, and NVRTC if the loader does not.
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
target_compile_definitions(cumem_families PRIVATE CUMEM_TOOLKIT_HEADERS="${toolkit_headers}"
                           CUMEM_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
