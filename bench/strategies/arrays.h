#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/platform/machine.h"
#include "bench/strategies/memory_kind.h"

namespace cumem {

// The arrays of one case. Input i holds pattern(i).
struct Arrays {
  std::size_t bytes = 0;
  std::vector<Buffer*> inputs;
  Buffer* output = nullptr;

  [[nodiscard]] std::vector<Buffer*> all() const;
  // Writes those patterns with one thread, as an application would.
  void write_inputs() const;
  // Throws unless each is what its kind says; returns the evidence.
  [[nodiscard]] Counters prove() const;
};

// For a buffer whose contents are pattern(seed).
BufferSpec spec_for(Machine& machine, std::size_t bytes, unsigned seed = 0);
BufferSpec spec_for(Machine& machine, std::size_t bytes, const Contents& contents);

// Acquired, and loaded with the spec's contents.
std::unique_ptr<Buffer> loaded(const MemoryKind& kind, const BufferSpec& spec);

struct ArraysRequest {
  const MemoryKind& memory;
  std::string key;
  std::size_t bytes;
  unsigned inputs;
  std::size_t output_bytes;  // 0 for none.
  // What else the case holds.
  Demand besides;
  bool stays_cached = false;
};

// Admits the case. The arrays stay for the next one that asks with the same key and size.
Arrays shared_arrays(Machine& machine, const ArraysRequest& request);

// Untimed: brings managed pages back from the device.
void return_to_host(const Buffer& managed, const Gpu& gpu);

// Untimed, before a sample allocates that many arrays, or a ring: see cool_free_pages().
void cool_pages_for(Machine& machine, const MemoryKind& kind, std::size_t bytes,
                    std::size_t arrays = 1);
void cool_pages_for_ring(Machine& machine, std::size_t ring_bytes);

}  // namespace cumem
