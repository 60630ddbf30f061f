cumem_layer(cumem_doctor USES cumem_harness cumem_strategies SOURCES
  answer_text.cpp
  doctor.cpp
  free_stall.cpp
  managed_access.cpp
  managed_threads.cpp
  mapped_file.cpp
  pinning.cpp
)
# Its files use the same names for their parts, so they cannot be compiled as one.
set_target_properties(cumem_doctor PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(cumem_doctor PRIVATE <any> <benchmark/benchmark.h> <filesystem> <fmt/format.h>
                          <functional> <thread>)
