#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace cumem {

// Where a batch's input starts.
enum class Source { kAny, kPageable, kFile };
inline constexpr std::array kSources = {Source::kAny, Source::kPageable, Source::kFile};

constexpr std::string_view name_of(Source source) {
  return source == Source::kAny ? "any" : source == Source::kPageable ? "pageable" : "file";
}

// Where the files are when a batch starts. With kBoth there are cases for each.
enum class Caches { kWarm, kCold, kBoth };

// As its user states it; docs/advice.md has the meanings. Sizes are multiples of 4.
struct Workload {
  std::size_t in_bytes = 0;
  std::size_t out_bytes = 0;
  Source source = Source::kAny;
  Caches caches = Caches::kWarm;
  bool new_buffers = false;
  int passes = 1;
  double kernel_seconds = 0;
  int threads = 1;
  // These three are for each thread.
  int in_flight = 1;
  std::optional<double> rate;
  std::optional<int> batches;
  bool spread_arrivals = false;
  std::optional<double> deadline_seconds;
  bool splits = false;
  bool has_own_kernel = false;
  double tolerance = 0;

  // No key states these three; the job family sets them. Each input has `in_bytes`.
  unsigned inputs = 1;
  // With Source::kPageable: the CPU writes the application's input arrays in each batch.
  bool rewrites_heap = false;
  // With Source::kPageable: the output must end in an array of the application's too.
  bool output_on_heap = true;

  [[nodiscard]] int lanes() const { return threads * in_flight; }
  [[nodiscard]] std::size_t bytes() const { return inputs * in_bytes + out_bytes; }
};

}  // namespace cumem
