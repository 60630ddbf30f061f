cumem_layer(cumem_doctor USES cumem_harness cumem_strategies SOURCES
  answer_text.cpp
  doctor.cpp
  free_stall.cpp
  managed_access.cpp
  managed_threads.cpp
  mapped_file.cpp
  pinning.cpp
)
