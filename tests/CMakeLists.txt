find_package(GTest REQUIRED)

# Each test file has names of its own in an unnamed namespace.
set(CMAKE_UNITY_BUILD OFF)

function(cumem_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  cumem_link_all_layers(${name})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

cumem_test(host_tests
  cpp/budget_test.cpp
  cpp/busy_processes_test.cpp
  cpp/cases_test.cpp
  cpp/cold_copy_test.cpp
  cpp/context_test.cpp
  cpp/console_test.cpp
  cpp/doctor_test.cpp
  cpp/file_ranges_test.cpp
  cpp/host_memory_test.cpp
  cpp/interference_test.cpp
  cpp/numa_test.cpp
  cpp/ranking_test.cpp
  cpp/ring_schedule_test.cpp
  cpp/rounds_test.cpp
  cpp/schedule_test.cpp
  cpp/size_test.cpp
  cpp/text_test.cpp
  cpp/thread_team_test.cpp
  cpp/verify_test.cpp
  cpp/workload_pacing_test.cpp
  cpp/workload_test.cpp
)
target_precompile_headers(host_tests PRIVATE <gtest/gtest.h> <benchmark/benchmark.h> <filesystem>)
add_library(injected_nvml MODULE faults/injected_nvml.cpp)
add_dependencies(host_tests injected_nvml)
set_source_files_properties(cpp/context_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            CUMEM_INJECTED_NVML="$<TARGET_FILE:injected_nvml>")
cumem_test(gpu_tests gpu/interference_test.cpp gpu/kernel_test.cpp gpu/memory_test.cpp)
cumem_test(library_tests library/calls_test.cpp library/edges_test.cpp library/injected_calls.cpp
           library/per_thread_test.cpp library/random_test.cpp)
set_source_files_properties(library/per_thread_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            CUDA_API_PER_THREAD_DEFAULT_STREAM)
foreach(call cudaMemcpyAsync cudaLaunchKernel cudaEventRecord cudaEventQuery cudaDeviceGetAttribute)
  target_link_options(library_tests PRIVATE LINKER:--wrap=${call})
endforeach()
set_tests_properties(gpu_tests library_tests PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")

add_executable(static_copier library/static_copier.cpp)
target_link_libraries(static_copier PRIVATE cumem::memory)
add_test(NAME static_copier COMMAND static_copier)
add_test(NAME static_copier_after_reset COMMAND static_copier reset)
set_tests_properties(static_copier static_copier_after_reset PROPERTIES TIMEOUT 120)

# A file with the harness's include path cannot see the strategies.
file(CONFIGURE OUTPUT reaches_up.cpp CONTENT "#include \"bench/strategies/calls.h\"\n")
add_test(NAME layers_are_enforced COMMAND_EXPAND_LISTS COMMAND ${CMAKE_CXX_COMPILER} -E
         "-I$<JOIN:$<TARGET_PROPERTY:cumem_harness,INCLUDE_DIRECTORIES>,;-I>" reaches_up.cpp)
set_tests_properties(layers_are_enforced PROPERTIES
                     PASS_REGULAR_EXPRESSION "calls.h.*(No such file|not found)")

# The ring's CPU side alone, so that ThreadSanitizer sees all of the code that runs.
if(NOT CUMEM_SANITIZE)
  add_executable(ring_race_tests cpp/ring_schedule_test.cpp cpp/thread_team_test.cpp
                 ../memory/chunks.cpp ../memory/ring_schedule.cpp ../memory/ring_shape.cpp
                 ../memory/thread_team.cpp)
  target_include_directories(ring_race_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(ring_race_tests PRIVATE -fsanitize=thread -O1 -g)
  target_link_options(ring_race_tests PRIVATE -fsanitize=thread)
  target_link_libraries(ring_race_tests PRIVATE GTest::gtest_main Threads::Threads)
  # Older sanitizer runtimes cannot cope with a newer kernel's address randomisation.
  execute_process(COMMAND setarch -R true RESULT_VARIABLE no_setarch OUTPUT_QUIET ERROR_QUIET)
  if(NOT no_setarch)
    set(fixed_addresses setarch -R)
  endif()
  add_test(NAME ring_race_tests COMMAND ${fixed_addresses} $<TARGET_FILE:ring_race_tests>)
  set_tests_properties(ring_race_tests PROPERTIES TIMEOUT 600)
endif()

# The real program with cases that misbehave and calls that fail on request. pytest drives it.
cumem_program(cumem_bench_faulty faults/fault_family.cpp faults/injected_calls.cpp
              faults/plain_benchmarks.cpp faults/shortage_family.cpp faults/turn_family.cpp)
foreach(call cudaGetDeviceCount cudaDriverGetVersion cudaMemGetInfo cudaHostAlloc cudaMemcpyAsync
             cudaDeviceGetAttribute cudaHostRegister cudaDeviceSynchronize pwrite mmap mincore)
  target_link_options(cumem_bench_faulty PRIVATE LINKER:--wrap=${call})
endforeach()

# The real program with one more family and memory kind, which no other code has heard of.
cumem_program(cumem_bench_toy toy/cpu_clear.cpp toy/portable_memory.cpp)

# Compiled here so that it stays in step with the code; linking it takes clang's libFuzzer.
add_library(parsers_fuzzer OBJECT fuzz/parsers_fuzzer.cpp)
target_link_libraries(parsers_fuzzer PRIVATE cumem_harness)

# For the same reason, and so that clang-tidy finds their flags.
add_library(downstream_example OBJECT ../examples/downstream/checkpoint.cpp
            ../examples/downstream/main.cpp)
target_link_libraries(downstream_example PRIVATE cumem::memory)
