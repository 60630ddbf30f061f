// libFuzzer's entry point for the parsers of what a user types. From the repository's root:
//
//   clang++ -std=c++20 -O1 -fsanitize=fuzzer,address,undefined -I. -Imemory/include
//     -I/usr/local/cuda/include -DCUMEM_VERSION='""' tests/fuzz/parsers_fuzzer.cpp
//     bench/platform/{size,size_list,regex,text,numa}.cpp memory/system_files.cpp
//     bench/harness/{options,flags,flag_values,family}.cpp -lfmt -lbenchmark -o fuzzer
//   ./fuzzer -max_total_time=60
#include <cstdint>
#include <cstdlib>

#include "bench/harness/options.h"
#include "bench/platform/size.h"
#include "bench/platform/text.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  const std::string clean = cumem::printable(text);
  if (cumem::printable(clean) != clean) std::abort();

  cumem::Notes notes;
  std::vector<std::size_t> sizes;
  try {
    sizes = cumem::parse_array_sizes(text, notes);
  } catch (const std::invalid_argument&) {
  }
  for (const std::size_t bytes : sizes) {
    if (cumem::parse_size(cumem::format_size(bytes), 4, notes) != bytes) std::abort();
  }

  try {
    cumem::parse_options(cumem::split("cumem_bench\n" + text, '\n'));
  } catch (const cumem::UsageError&) {
  }
  return 0;
}
