#include "bench/strategies/ring.h"
#include "bench/strategies/routes/copy.h"

namespace cumem {
namespace {

class StagedRoute : public CopyRoute {
 public:
  using CopyRoute::CopyRoute;

  [[nodiscard]] Counters counters() const override { return ring_counters(spec().copier->state()); }

 private:
  void copy_in(std::byte* target, Bytes host) const override {
    spec().copier->to_device(target, host.data(), host.size(), stream().get());
  }
  void copy_out(Bytes host, std::byte* source) const override {
    spec().copier->to_host(host.data(), source, host.size(), stream().get());
  }
};

class StagedTransfer : public Operation {
 public:
  StagedTransfer(const Machine& machine, const Transfer& transfer)
      : Operation(machine), transfer_(transfer), copier_(copier_for(machine)) {
    if (transfer.h2d && transfer.d2h) callers_.emplace(2);
  }

  void run() override {
    if (!callers_) return transfer_.h2d ? to_device(*transfer_.h2d) : to_host(*transfer_.d2h);
    callers_->for_each_piece(2, 1, 2, [this](std::size_t leg, std::size_t /*legs*/) {
      CUMEM_CUDA(cudaSetDevice, gpu().info().ordinal);
      leg == 0 ? to_device(*transfer_.h2d) : to_host(*transfer_.d2h);
    });
  }

  [[nodiscard]] Counters counters() const override { return ring_counters(copier_.state()); }

 private:
  void to_device(const Transfer::Leg& leg) {
    copier_.to_device(leg.device->device(), leg.host->host().data(), transfer_.bytes,
                      stream().get());
    leg.arrives_on(stream());
    stream().synchronize();
  }

  void to_host(const Transfer::Leg& leg) {
    copier_.to_host(leg.host->host().data(), leg.device->device(), transfer_.bytes,
                    d2h_stream_.get());
    leg.arrives_on(d2h_stream_);
  }

  Transfer transfer_;
  Stream d2h_stream_;
  Copier copier_;
  // Both calls keep their caller busy, so both directions at once take two threads.
  std::optional<ThreadTeam> callers_;
};

RouteKind staged_route() {
  return {.name = "staged",
          .title = "Staged through a ring",
          .also_called = {"staging", "bounce", "cumem::Copier"},
          .summary =
              "cumem::Copier copies the arrays through a small pinned ring that CPU threads fill "
              "and drain.",
          .setup = {calls::kMakeCopier, calls::kMallocInput, calls::kMallocOutput},
          .enqueue = {calls::kStageInput, calls::kLaunch},
          .wait = {calls::kStageOutput, calls::kWait},
          .make = make_route<StagedRoute>,
          .make_transfer = make_transfer<StagedTransfer>,
          .needs = {Capability::kHostRegister},
          .effort = 4,
          .mirrors_arrays = true,
          .uses_ring = true};
}

const RegisterRoute kStagedRoute{staged_route};

}  // namespace
}  // namespace cumem
