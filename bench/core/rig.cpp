#include "bench/core/rig.h"

#include <algorithm>

#include "bench/core/pattern.h"
#include "memory/free_pages.h"
#include "memory/host_limits.h"
#include "memory/staging_ring.h"

namespace cumem {
namespace {

constexpr int kMostCheckingThreads = 16;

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

Rig::Rig(const Settings& settings, std::unique_ptr<Gpu> gpu, int numa_node)
    : settings_(settings),
      gpu_(std::move(gpu)),
      numa_node_(numa_node),
      host_budget_(settings.host_budget.value_or(available_host_bytes() / 2)),
      cpus_(usable_cpus()),
      cache_bytes_(last_level_cache_bytes()),
      team_(std::max(std::min(cpus_, kMostCheckingThreads), settings.populate_threads.value_or(1))),
      populate_threads_(settings.populate_threads.value_or(populate_threads_for(cpus_))) {}

RingShape Rig::ring_shape(std::size_t arrays) const {
  RingShape shape = RingShape::for_machine(cpus_, cache_bytes_, arrays);
  shape.threads = settings_.staging_threads.value_or(shape.threads);
  shape.chunk_bytes = settings_.staging_chunk_bytes.value_or(shape.chunk_bytes);
  return shape;
}

Limits Rig::limits() const {
  return {host_budget_, settings_.managed_budget, has_gpu() ? free_device_bytes() : 0,
          has_gpu() && gpu_->info().has(Capability::kIntegrated)};
}

void Rig::admit(const Demand& demand) {
  drop_shared_arrays();
  if (const auto reason = refusal(demand, limits())) throw Unsupported(*reason);
}

Arrays Rig::shared_arrays(const ArraysRequest& request) {
  const std::string key = std::string(request.memory.name) + "/" + std::string(request.route) +
                          "/" + std::to_string(request.bytes);
  if (std::exchange(shared_key_, key) != key) drop_shared_arrays();

  const MemoryKind& output_kind = request.memory.output_kind();
  const std::string output_role = "output " + std::to_string(request.output_bytes);
  std::map<std::string, Demand> wanted;
  for (unsigned i = 0; i < request.inputs; ++i) {
    wanted[std::to_string(i)] = request.memory.demand(request.bytes);
  }
  if (request.output_bytes != 0) wanted[output_role] = output_kind.demand(request.output_bytes);

  Demand alone = request.besides;
  for (const auto& [role, demand] : wanted) alone = alone + demand;
  Demand with_leftovers = alone;
  for (const auto& [role, held] : shared_) {
    if (!wanted.contains(role)) with_leftovers = with_leftovers + held.demand;
  }
  if (refusal(with_leftovers, limits())) admit(alone);

  const auto obtain = [&](const std::string& role, const MemoryKind& kind, std::size_t bytes,
                          unsigned seed) {
    if (!shared_.contains(role)) {
      shared_.emplace(role, Shared{wanted.at(role), loaded(kind, bytes, pattern(seed))});
    }
    return shared_.at(role).buffer.get();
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

void Rig::cool_pages_for(const MemoryKind& kind, std::size_t bytes, std::size_t arrays) {
  if (kind.on_heap) return_free_heap();
  cool_free_pages(kind.demand(bytes).host * arrays, kind.pages, team_, populate_threads_);
}

void Rig::cool_pages_for_ring(std::size_t ring_bytes) {
  cool_free_pages(ring_bytes, StagingRing::pages(), team_, populate_threads_);
}

BufferSpec Rig::spec(std::size_t bytes, Contents contents) {
  return {.bytes = bytes,
          .contents = contents ? std::move(contents) : pattern(0),
          .team = &team_,
          .populate_threads = populate_threads_,
          .device = has_gpu() ? &gpu_->info() : nullptr,
          .stream = has_gpu() ? &gpu_->stream() : nullptr,
          .numa_node = numa_node_,
          .scratch = settings_.scratch};
}

std::unique_ptr<Buffer> Rig::loaded(const MemoryKind& kind, std::size_t bytes, Contents contents) {
  std::unique_ptr<Buffer> buffer = kind.make(spec(bytes, std::move(contents)));
  buffer->acquire();
  buffer->load();
  return buffer;
}

}  // namespace cumem
