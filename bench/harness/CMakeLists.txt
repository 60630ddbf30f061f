cumem_layer(cumem_harness USES cumem_platform benchmark::benchmark nlohmann_json::nlohmann_json SOURCES
  axis.cpp
  call_board.cpp
  cases.cpp
  catalogue.cpp
  child_process.cpp
  disturbance.cpp
  estimate.cpp
  family.cpp
  fixture.cpp
  flag_values.cpp
  flags.cpp
  measurement.cpp
  options.cpp
  output/console_format.cpp
  output/csv_format.cpp
  output/json_format.cpp
  output/progress.cpp
  output/ranking.cpp
  output/round_log.cpp
  output/sink.cpp
  recorder.cpp
  results.cpp
  round.cpp
  sampler.cpp
  schedule.cpp
  selection/filter.cpp
  selection/hints.cpp
  selection/selection.cpp
  selection/unused_flags.cpp
  signals.cpp
  suite.cpp
  supervisor.cpp
  turn_taking.cpp
  worker.cpp
  worker_process.cpp
)

# The ranking that ends a run has the same tie as the charts and the advice.
set(ranking ${PROJECT_SOURCE_DIR}/plots/cumem/analysis/ranking.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ranking})
file(STRINGS ${ranking} tie_margin REGEX "^TIE_MARGIN = ")
string(REPLACE " " "" tie_margin "${tie_margin}")
target_compile_definitions(cumem_harness PRIVATE CUMEM_VERSION="${PROJECT_VERSION}" CUMEM_${tie_margin})
