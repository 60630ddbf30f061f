#include "bench/families/file_loaders.h"

#include <fcntl.h>

#include <system_error>
#include <vector>

#include "bench/routes/staged.h"

namespace cumem {
namespace {

using enum Capability;

void copy_in(const LoadTarget& target, const std::byte* source) {
  target.stream.copy_to_device(target.device, source, target.bytes);
  target.stream.synchronize();
}

void mmap_copy(const LoadTarget& target, LoadResources& held) {
  held.mapping = Mapping::of_file(*held.file, Protection::kReadOnly, Sharing::kShared);
  held.mapping->populate(target.team, target.populate_threads);
  copy_in(target, held.mapping->bytes().data());
}

template <Protection kProtection, Sharing kSharing>
void mmap_register(const LoadTarget& target, LoadResources& held) {
  held.mapping = Mapping::of_file(*held.file, kProtection, kSharing);
  held.mapping->populate(target.team, target.populate_threads);
  held.registration.emplace(*held.mapping, kProtection);
  copy_in(target, held.mapping->bytes().data());
}

void read_pinned(const LoadTarget& target, LoadResources& held) {
  held.pinned = allocate_pinned(target.bytes);
  target.team.for_each_piece(target.bytes, 2 * kMiB, target.populate_threads,
                             [&held](std::size_t offset, std::size_t bytes) {
                               held.file->read({held.pinned.get() + offset, bytes}, offset);
                             });
  copy_in(target, held.pinned.get());
}

void pread_staged(const LoadTarget& target, LoadResources& held) {
  // O_DIRECT reads whole blocks. A slot has room for that, and a plain read just ends early.
  constexpr std::size_t kBlock = 4 * kKiB;
  const File& file = *held.file;
  target.ring->to_device(target.device, target.bytes, [&file](std::byte* pinned, Chunk piece) {
    file.read({pinned, round_up(piece.bytes, kBlock)}, piece.offset, piece.bytes);
  });
}

}  // namespace

LoadTarget load_target(Rig& rig, std::byte* device, std::size_t bytes, StagingRing* ring) {
  return {device, bytes, rig.gpu().stream(), ring, rig.team(), rig.populate_threads()};
}

Demand FileLoader::demand(const Rig& rig, std::size_t bytes) const {
  return Demand{.host = bytes} * held_copies +
         Demand{.host = ring_bytes(rig, bytes), .device = bytes};
}

std::size_t FileLoader::ring_bytes(const Rig& rig, std::size_t bytes) const {
  return uses_ring ? ring_bytes_for(rig, 1, bytes) : 0;
}

std::unique_ptr<StagingRing> FileLoader::make_ring(const Rig& rig, std::size_t bytes) const {
  if (!uses_ring) return nullptr;
  return std::make_unique<StagingRing>(rig.ring_shape(1).fitted_to(bytes), 1);
}

File FileLoader::open(const File& file) const {
  try {
    return File::open(file.path(), O_RDONLY | open_flags);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::invalid_argument) throw;
    throw Unsupported("the file system does not support O_DIRECT");
  }
}

std::span<const FileLoader> file_loaders() {
  static const std::vector<FileLoader> loaders = {
      {.name = "mmap_copy", .load = mmap_copy},
      {.name = "mmap_register",
       .load = mmap_register<Protection::kReadOnly, Sharing::kShared>,
       .needs = {kHostRegister, kHostRegisterReadOnly},
       .held_copies = 1},
      {.name = "mmap_register_cow",
       .load = mmap_register<Protection::kWritable, Sharing::kPrivate>,
       .needs = {kHostRegister},
       .held_copies = 1},
      {.name = "read_pinned", .load = read_pinned, .held_copies = 1},
      {.name = "pread_staged", .load = pread_staged, .needs = {kHostRegister}, .uses_ring = true},
      {.name = "direct_staged",
       .load = pread_staged,
       .needs = {kHostRegister},
       .open_flags = O_DIRECT,
       .uses_ring = true},
  };
  return loaders;
}

}  // namespace cumem
