#include "bench/strategies/buffer.h"

#include <array>

#include "bench/platform/cpu_caches.h"
#include "memory/mapping.h"

namespace cumem {

void Buffer::touch() {
  spec_.team->for_each_piece(size(), 2 * kMiB, spec_.populate_threads,
                             [this](std::size_t offset, std::size_t bytes) {
                               write_each_page(host().subspan(offset, bytes));
                             });
}

void Buffer::acquire() {
  allocate();
  touch();
  pin();
}

void Buffer::release() {
  unpin();
  free();
}

void Buffer::write(const Contents& contents) { visit_and_flush(contents); }

void Buffer::inspect(const Inspector& inspector) const { visit_and_flush(inspector); }

void Buffer::visit_and_flush(const Contents& visit) const {
  for_each_piece(host(), 0, visit);
  if (!spec_.stays_cached) flush_from_caches(host(), *spec_.team);
}

void Buffer::for_each_piece(Bytes part, std::size_t start, const Contents& visit) const {
  spec_.team->for_each_piece(part.size(), kMiB, spec_.team->size(),
                             [&](std::size_t offset, std::size_t bytes) {
                               visit(part.subspan(offset, bytes), start + offset);
                             });
}

void Buffer::require_pointer_type(cudaMemoryType expected) const {
  constexpr std::array kNames = {"unregistered", "pinned host", "device", "managed"};
  cudaPointerAttributes attributes{};
  CUMEM_CUDA(cudaPointerGetAttributes, &attributes, host_ != nullptr ? host_ : device_);
  if (expected == cudaMemoryTypeHost || expected == cudaMemoryTypeUnregistered) {
    require_on_host(host(), *spec_.device);
  }
  if (attributes.type == expected) return;
  throw std::runtime_error(std::string("cudaPointerGetAttributes reports ") +
                           kNames.at(attributes.type) + " memory, not " + kNames.at(expected));
}

}  // namespace cumem
