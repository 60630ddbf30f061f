#include <cstdint>
#include <optional>

#include "bench/strategies/routes/copy.h"
#include "memory/registration.h"

namespace cumem {
namespace {

// Copies one array, and registers each chunk while the one before is being copied.
class ChunkCopy {
 public:
  enum class Heading { kToDevice, kToHost };

  ChunkCopy(Bytes host, std::byte* device, Heading heading, const Stream& stream)
      : left_(host), device_(device), heading_(heading), stream_(stream) {}

  void run() {
    while (step()) {
    }
  }

 private:
  static constexpr std::size_t kChunkBytes = 16 * kMiB;

  // Returns false once the last chunk has arrived.
  bool step() {
    const Bytes chunk = next_chunk();
    std::optional<Registration> next;
    if (!chunk.empty()) next.emplace(chunk);
    stream_.synchronize();
    // Unregistering waits for every copy in flight, so it goes between two.
    in_flight_ = std::move(next);
    check_release();
    if (chunk.empty()) return false;
    if (heading_ == Heading::kToDevice) stream_.copy_to_device(device_, chunk.data(), chunk.size());
    if (heading_ == Heading::kToHost) stream_.copy_to_host(chunk.data(), device_, chunk.size());
    left_ = left_.subspan(chunk.size());
    device_ += chunk.size();
    return true;
  }

  // It ends on a multiple of its size, so that no page is registered twice.
  [[nodiscard]] Bytes next_chunk() const {
    const auto start = reinterpret_cast<std::uintptr_t>(left_.data());
    if (left_.size() <= kChunkBytes) return left_;
    return left_.first(kChunkBytes - start % kChunkBytes);
  }

  Bytes left_;
  std::byte* device_;
  Heading heading_;
  const Stream& stream_;
  std::optional<Registration> in_flight_;
};

class RegisterChunksRoute : public CopyRoute {
 public:
  using CopyRoute::CopyRoute;

 private:
  void copy_in(std::byte* target, Bytes host) const override {
    ChunkCopy(host, target, ChunkCopy::Heading::kToDevice, stream()).run();
  }
  void copy_out(Bytes host, std::byte* source) const override {
    if (spec().reduces) return CopyRoute::copy_out(host, source);
    ChunkCopy(host, source, ChunkCopy::Heading::kToHost, stream()).run();
  }
};

class RegisterChunksTransfer : public Operation {
 public:
  RegisterChunksTransfer(const Machine& machine, const Transfer& transfer)
      : Operation(machine), transfer_(transfer) {}

  // One leg after the other: the registrations bound it, and not PCIe.
  void run() override {
    if (const auto& leg = transfer_.h2d) copy(*leg, ChunkCopy::Heading::kToDevice);
    if (const auto& leg = transfer_.d2h) copy(*leg, ChunkCopy::Heading::kToHost);
  }

 private:
  void copy(const Transfer::Leg& leg, ChunkCopy::Heading heading) const {
    ChunkCopy(leg.host->host(), leg.device->device(), heading, stream()).run();
    leg.arrives_on(stream());
  }

  Transfer transfer_;
};

RouteKind register_chunks_route() {
  return {.name = "register_chunks",
          .title = "Registered and copied a chunk at a time",
          .also_called = {"pin in place"},
          .summary =
              "One thread registers, copies and unregisters each chunk of the array. Unregistering "
              "waits for every kernel on the GPU.",
          .setup = {calls::kMallocInput, calls::kMallocOutput},
          .enqueue = {"each 16 MiB of each input: cudaHostRegister it while the chunk before is "
                      "copied,",
                      "then cudaHostUnregister that one (it waits for the whole GPU), and "
                      "cudaMemcpyAsync this one",
                      calls::kLaunch},
          .wait = {"copy the output back in the same way", calls::kWait},
          .make = make_route<RegisterChunksRoute>,
          .make_transfer = make_transfer<RegisterChunksTransfer>,
          .needs = {Capability::kHostRegister},
          .mirrors_arrays = true,
          .registers_pages = true};
}

const RegisterRoute kRegisterChunksRoute{register_chunks_route};

}  // namespace
}  // namespace cumem
