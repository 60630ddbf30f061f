#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "bench/harness/options.h"
#include "bench/platform/search_word.h"

namespace cumem {

// What the harness must be told of the layers above it. The families register themselves.
struct Suite {
  // Adds what the families' axes are made of to the catalogue.
  void (*describe_strategies)(nlohmann::ordered_json& catalogue);
  SearchWords (*search_words)();
  ExitCode (*run_doctor)(const Options& options, const std::string& catalogue);
  // For --help.
  std::string_view examples;
};

// The whole program. Returns the exit code.
int run_suite(const Suite& suite, int argc, char** argv);

}  // namespace cumem
