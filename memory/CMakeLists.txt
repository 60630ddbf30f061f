cumem_layer(cumem_memory USES CUDA::cudart_static Threads::Threads SOURCES
  allocation.cpp
  chunks.cpp
  cold_copy.cpp
  errors.cpp
  file.cpp
  host_limits.cpp
  host_pool.cpp
  managed.cpp
  mapping.cpp
  registration.cpp
  ring_schedule.cpp
  staging_ring.cpp
  stream.cpp
  system_files.cpp
  thread_team.cpp
)
