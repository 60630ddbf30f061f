# cumem::memory. Applications see include/cumem/ alone.
add_library(cumem_memory STATIC
  allocation.cpp
  argument_checks.cpp
  block_kernel.cu
  block_launcher.cpp
  block_transfers.cpp
  chunks.cpp
  cold_copy.cpp
  context_state.cpp
  copier.cpp
  driver.cpp
  driver_copy.cpp
  errors.cpp
  file.cpp
  file_ranges.cpp
  file_transfers.cpp
  host_limits.cpp
  host_pool.cpp
  managed.cpp
  mapping.cpp
  pinned_buffer.cpp
  registration.cpp
  ring_schedule.cpp
  ring_shape.cpp
  ring_tuning.cpp
  staging_ring.cpp
  stream.cpp
  system_files.cpp
  thread_team.cpp
  transfers.cpp
)
add_library(cumem::memory ALIAS cumem_memory)
set_target_properties(cumem_memory PROPERTIES EXPORT_NAME memory POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_compile_features(cumem_memory INTERFACE cxx_std_17)
target_link_libraries(cumem_memory PUBLIC CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS})
cumem_view_of_folder(cumem_memory view)
target_include_directories(cumem_memory PRIVATE ${view} PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The same with its inner headers, for the benchmark.
add_library(cumem_memory_parts INTERFACE)
target_link_libraries(cumem_memory_parts INTERFACE cumem_memory)
target_include_directories(cumem_memory_parts INTERFACE ${view})

if(PROJECT_IS_TOP_LEVEL)
  include(CMakePackageConfigHelpers)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cumem)
  install(TARGETS cumem_memory EXPORT cumem-targets)
  install(DIRECTORY include/cumem TYPE INCLUDE)
  install(EXPORT cumem-targets NAMESPACE cumem:: DESTINATION ${package_folder})
  configure_file(cumem-config.cmake.in cumem-config.cmake @ONLY)
  write_basic_package_version_file(cumem-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cumem-config.cmake
                ${CMAKE_CURRENT_BINARY_DIR}/cumem-config-version.cmake DESTINATION ${package_folder})
endif()
