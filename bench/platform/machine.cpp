#include "bench/platform/machine.h"

#include <algorithm>

#include "memory/host_limits.h"
#include "memory/mapping.h"

namespace cumem {
namespace {

constexpr int kMostCheckingThreads = 16;
constexpr std::size_t kMostSharedFileBytes = 1536 * kMiB;

}  // namespace

Machine::Machine(const MachineSettings& settings, std::unique_ptr<Gpu> gpu, int numa_node)
    : settings_(settings),
      gpu_(std::move(gpu)),
      numa_node_(numa_node),
      host_budget_(settings.host_budget.value_or(available_host_bytes() / 2)),
      cpus_(usable_cpus()),
      cache_bytes_(last_level_cache_bytes()),
      team_(std::max(std::min(cpus_, kMostCheckingThreads), settings.populate_threads.value_or(1))),
      populate_threads_(settings.populate_threads.value_or(populate_threads_for(cpus_))) {}

RingShape Machine::ring_shape() const {
  RingShape shape = RingShape::for_machine(cpus_, cache_bytes_);
  shape.threads = settings_.staging_threads.value_or(shape.threads);
  shape.chunk_bytes = settings_.staging_chunk_bytes.value_or(shape.chunk_bytes);
  return shape;
}

Limits Machine::limits() const {
  return {host_budget_, settings_.managed_budget,
          has_gpu() ? obtainable_device_bytes(gpu_->info()) : 0,
          has_gpu() && gpu_->info().has(Capability::kIntegrated)};
}

void Machine::admit(const Demand& demand) {
  drop_kept();
  if (const auto reason = refusal(demand, limits())) throw Unsupported(*reason);
}

bool Machine::has_room_for(const Demand& demand) const { return !refusal(demand, limits()); }

std::shared_ptr<const File> Machine::scratch_file(const std::string& key, std::size_t bytes,
                                                  const Contents& contents) {
  if (const auto found = files_.find({key, bytes}); found != files_.end()) return found->second;
  std::size_t held = bytes;
  for (const auto& [name, file] : files_) held += name.second;
  if (held > std::min(kMostSharedFileBytes, host_budget_ / 2)) files_.clear();
  auto file = std::make_shared<const File>(File::scratch(settings_.scratch, bytes, contents));
  if (!key.empty()) files_[{key, bytes}] = file;
  return file;
}

}  // namespace cumem
