cumem_layer(cumem_platform USES cumem_memory cumem_kernels fmt::fmt ${CMAKE_DL_LIBS} SOURCES
  blocker.cpp
  budget.cpp
  conditions.cpp
  core_finder.cpp
  device_info.cpp
  free_pages.cpp
  gpu.cpp
  machine.cpp
  numa.cpp
  nvml.cpp
  open_machine.cpp
  os_memory.cpp
  page_cache.cpp
  size.cpp
  statistics.cpp
  text.cpp
)
