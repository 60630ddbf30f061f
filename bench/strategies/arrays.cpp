#include "bench/strategies/arrays.h"

#include "bench/platform/free_pages.h"
#include "bench/platform/text.h"
#include "bench/strategies/pattern.h"
#include "memory/managed.h"

namespace cumem {
namespace {

struct HeldArray {
  Demand demand;
  std::unique_ptr<Buffer> buffer;
};
// By role: an input's number, or the output's size.
using HeldArrays = std::map<std::string, HeldArray>;

}  // namespace

std::vector<Buffer*> Arrays::all() const {
  std::vector<Buffer*> buffers = inputs;
  if (output != nullptr) buffers.push_back(output);
  return buffers;
}

void Arrays::write_inputs() const {
  unsigned seed = 0;
  for (const Buffer* input : inputs) write_pattern(seed++, input->host(), 0);
}

Counters Arrays::prove() const {
  Counters evidence;
  for (const Buffer* array : all()) {
    for (const auto& [name, value] : array->prove()) evidence[name] = value;
  }
  return evidence;
}

BufferSpec spec_for(Machine& machine, std::size_t bytes, const Contents& contents) {
  return {.bytes = bytes,
          .contents = contents,
          .file = [=, &machine] { return machine.scratch_file({}, bytes, contents); },
          .team = &machine.team(),
          .populate_threads = machine.populate_threads(),
          .device = machine.has_gpu() ? &machine.gpu().info() : nullptr,
          .stream = machine.has_gpu() ? &machine.gpu().stream() : nullptr,
          .numa_node = machine.numa_node()};
}

BufferSpec spec_for(Machine& machine, std::size_t bytes, unsigned seed) {
  BufferSpec spec = spec_for(machine, bytes, pattern(seed));
  spec.file = [=, &machine] {
    return machine.scratch_file(fmt::format("pattern {}", seed), bytes, pattern(seed));
  };
  return spec;
}

std::unique_ptr<Buffer> loaded(const MemoryKind& kind, const BufferSpec& spec) {
  std::unique_ptr<Buffer> buffer = kind.make(spec);
  buffer->acquire();
  buffer->load();
  return buffer;
}

Arrays shared_arrays(Machine& machine, const ArraysRequest& request) {
  const std::string key = fmt::format("{} {}", request.key, request.bytes);
  // Small managed arrays migrate in blocks that they share, so who came first would matter.
  constexpr std::size_t kOwnBlocksBytes = 4 * kMiB;
  if (request.memory.home == Home::kManaged && request.bytes < kOwnBlocksBytes) machine.drop_kept();
  const MemoryKind& output_kind = request.memory.output_kind();
  const std::string output_role = fmt::format("output {}", request.output_bytes);
  std::map<std::string, Demand> wanted;
  for (unsigned i = 0; i < request.inputs; ++i) {
    wanted[std::to_string(i)] = request.memory.demand(request.bytes);
  }
  if (request.output_bytes != 0) wanted[output_role] = output_kind.demand(request.output_bytes);

  Demand alone = request.besides;
  for (const auto& [role, demand] : wanted) alone = alone + demand;
  Demand with_leftovers = alone;
  for (const auto& [role, array] : machine.kept<HeldArrays>(key)) {
    if (!wanted.contains(role)) with_leftovers = with_leftovers + array.demand;
  }
  if (!machine.has_room_for(with_leftovers)) machine.admit(alone);

  auto& held = machine.kept<HeldArrays>(key);
  const auto obtain = [&](const std::string& role, const MemoryKind& kind, std::size_t bytes,
                          unsigned seed) {
    BufferSpec spec = spec_for(machine, bytes, seed);
    spec.stays_cached = request.stays_cached;
    while (!held.contains(role)) {
      try {
        held.emplace(role, HeldArray{wanted.at(role), loaded(kind, spec)});
      } catch (const Unsupported&) {
        // Leftovers may fill what no budget counts, such as the pool of reserved huge pages.
        const auto is_leftover = [&](const auto& array) { return !wanted.contains(array.first); };
        if (std::erase_if(held, is_leftover) == 0) throw;
      }
    }
    return held.at(role).buffer.get();
  };
  Arrays arrays{.bytes = request.bytes};
  for (unsigned i = 0; i < request.inputs; ++i) {
    arrays.inputs.push_back(obtain(std::to_string(i), request.memory, request.bytes, i));
  }
  if (request.output_bytes != 0) {
    arrays.output = obtain(output_role, output_kind, request.output_bytes, 0);
  }
  return arrays;
}

void return_to_host(const Buffer& managed, const Gpu& gpu) {
  if (!gpu.info().has(Capability::kConcurrentManagedAccess)) {
    return read_each_page(managed.host());  // Such a device cannot prefetch.
  }
  prefetch(managed.host(), kCpu, gpu.stream());
  gpu.stream().synchronize();
}

void cool_pages_for(Machine& machine, const MemoryKind& kind, std::size_t bytes,
                    std::size_t arrays) {
  if (kind.on_heap) return_free_heap();
  cool_free_pages(kind.demand(bytes).host * arrays, kind.pages, machine.team(),
                  machine.populate_threads());
}

void cool_pages_for_ring(Machine& machine, std::size_t ring_bytes) {
  cool_free_pages(ring_bytes, pages_for_pinning(), machine.team(), machine.populate_threads());
}

}  // namespace cumem
