# Each of these registers its memory kinds or routes, which keep this order.
set(table_rows
  memory/device.cpp
  memory/pageable.cpp
  memory/host_alloc.cpp
  memory/host_pool.cpp
  memory/registered.cpp
  memory/register_steps.cpp
  memory/managed.cpp
  routes/zero_copy.cpp
  routes/copy.cpp
  routes/pipelined.cpp
  routes/staged.cpp
  routes/register_chunks.cpp
  routes/managed.cpp
  routes/resident.cpp
)
# A unity build would link them in another.
set_source_files_properties(${table_rows} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

cumem_layer(cumem_strategies USES cumem_platform nlohmann_json::nlohmann_json SOURCES
  arrays.cpp
  block_routes.cpp
  buffer.cpp
  describe.cpp
  file_loaders.cpp
  file_writers.cpp
  kernel_run.cpp
  kernel_table.cpp
  memory/locked.cpp
  memory_kind.cpp
  pattern.cpp
  ring.cpp
  route_kind.cpp
  search_words.cpp
  shards.cpp
  strategy.cpp
  verify.cpp
  workload/batch_kernel.cpp
  workload/features.cpp
  workload/lane.cpp
  workload/own_kernel.cpp
  workload/recipe.cpp
  workload/stand_in.cpp
  workload/workload_strategy.cpp
  ${table_rows}
)
