#include "bench/strategies/file_loaders.h"

#include <fcntl.h>

#include <algorithm>
#include <system_error>
#include <vector>

#include "bench/platform/file_registration.h"
#include "bench/strategies/ring.h"

namespace cumem {
namespace {

using enum Capability;

constexpr std::string_view kCopyIn =
    "cudaMemcpyAsync to the device, then cudaStreamSynchronize(stream)";
constexpr std::string_view kReadIntoRing =
    "(threads pread chunks into a pinned ring, and each full slot gets a cudaMemcpyAsync)";

constexpr std::size_t kWindowBytes = 64 * kMiB;

// Each copies the start of a file, and fills `device` with it.
using LoadOne = void (*)(const LoadTarget&, const File&, Bytes device, HeldFile&);

template <Protection kProtection, Sharing kSharing, bool kRegisters>
void from_mapping(const LoadTarget& target, const File& file, Bytes device, HeldFile& held) {
  held.mapping = Mapping::of_file(file, kProtection, kSharing);
  held.mapping->populate(target.team, target.populate_threads);
  if (kRegisters) held.registration = register_file(*held.mapping, kProtection);
  target.stream.copy_to_device(device.data(), held.mapping->bytes().data(), device.size());
  if (target.held == nullptr) target.stream.synchronize();
}

void through_window(const LoadTarget& target, const File& file, Bytes device, HeldFile& /*held*/) {
  for (std::size_t done = 0; done < device.size(); done += kWindowBytes) {
    const std::size_t part = std::min(kWindowBytes, device.size() - done);
    target.team.for_each_piece(part, kMiB, target.populate_threads,
                               [&](std::size_t offset, std::size_t bytes) {
                                 file.read({target.window + offset, bytes}, done + offset);
                               });
    target.stream.copy_to_device(&device[done], target.window, part);
    target.stream.synchronize();
  }
}

template <LoadOne kLoadOne>
void file_by_file(const LoadTarget& target, const Shards& shards) {
  std::byte* device = target.device;
  for (const FileRange& shard : shards) {
    const File file = open_shard(shard);
    const std::size_t bytes = shard.bytes.value();
    HeldFile own;
    kLoadOne(target, file, {device, bytes}, target.held ? target.held->emplace_back() : own);
    device += bytes;
  }
}

template <PageCache kCache>
void by_copier(const LoadTarget& target, const Shards& shards) {
  target.copier->load(target.device, target.bytes, shards, target.stream.get(), kCache);
}

}  // namespace

std::size_t FileLoader::pinned_bytes(std::size_t file_bytes, std::size_t all_bytes) const {
  return pins_file ? file_bytes : std::min(all_bytes, window_bytes);
}

Demand FileLoader::demand(const Machine& machine, std::size_t bytes) const {
  return Demand{.host = pinned_bytes(bytes, bytes)} +
         Demand{.host = ring_bytes(machine), .device = bytes};
}

PinnedMemory FileLoader::make_window(std::size_t bytes) const {
  return window_bytes > 0 ? allocate_pinned(std::min(bytes, window_bytes)) : nullptr;
}

std::size_t FileLoader::ring_bytes(const Machine& machine) const {
  return uses_ring ? machine.ring_shape().bytes() : 0;
}

std::unique_ptr<Copier> FileLoader::make_copier(const Machine& machine) const {
  return uses_ring ? std::make_unique<Copier>(copier_for(machine)) : nullptr;
}

void require_direct_access(const File& file) {
  if (file.lives_in_memory()) {
    throw Unsupported("the file is in memory (tmpfs), so O_DIRECT would reach no disk");
  }
  try {
    File::open(file.path(), O_RDONLY | O_DIRECT);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::invalid_argument) throw;
    throw Unsupported("the file system does not support O_DIRECT");
  }
}

std::span<const FileLoader> file_loaders() {
  static const std::vector<FileLoader> loaders = {
      {.name = "mmap_copy",
       .title = "Mapped and copied",
       .calls = {calls::kMapReadOnly, calls::kPopulateRead, kCopyIn, calls::kUnmap},
       .load = file_by_file<from_mapping<Protection::kReadOnly, Sharing::kShared, false>>,
       .frees_like = "pageable"},
      {.name = "pread_staged",
       .title = "Read through a ring",
       .calls = {"copier.load(device_in, size, {{path}}, stream)", kReadIntoRing},
       .load = by_copier<PageCache::kUse>,
       .frees_like = "register_huge",
       .needs = {kHostRegister},
       .uses_ring = true},
      {.name = "direct_staged",
       .title = "Read through a ring, past the page cache",
       .calls = {"copier.load(device_in, size, {{path}}, stream, cumem::PageCache::kBypass)",
                 "(the file is opened with O_DIRECT)", kReadIntoRing},
       .load = by_copier<PageCache::kBypass>,
       .frees_like = "register_huge",
       .needs = {kHostRegister},
       .bypasses_cache = true,
       .uses_ring = true},
      {.name = "read_pinned",
       .title = "Read into pinned memory and copied",
       .calls = {"cudaHostAlloc(&p, 64 MiB or the size if less, cudaHostAllocMapped)",
                 "pread the next 64 MiB into p, split over a few threads", kCopyIn,
                 "cudaFreeHost(p)"},
       .load = file_by_file<through_window>,
       .frees_like = "host_alloc",
       .window_bytes = kWindowBytes},
      {.name = "mmap_register",
       .title = "Mapped, registered and copied",
       .calls = {calls::kMapReadOnly, calls::kNeverPrivate, calls::kPopulateRead,
                 calls::kRegisterReadOnly, kCopyIn, calls::kUnregister, calls::kUnmap},
       .load = file_by_file<from_mapping<Protection::kReadOnly, Sharing::kShared, true>>,
       .frees_like = "register_file",
       .needs = {kHostRegister, kHostRegisterReadOnly},
       .pins_file = true},
      {.name = "mmap_register_cow",
       .title = "Mapped privately, registered and copied",
       .calls = {calls::kMapPrivate, calls::kPopulateWrite, calls::kRegister, kCopyIn,
                 calls::kUnregister, calls::kUnmap},
       .load = file_by_file<from_mapping<Protection::kWritable, Sharing::kPrivate, true>>,
       .frees_like = "register_file_cow",
       .needs = {kHostRegister},
       .pins_file = true},
  };
  return loaders;
}

}  // namespace cumem
