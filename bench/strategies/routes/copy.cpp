#include "bench/strategies/routes/copy.h"

namespace cumem {

CopyRoute::CopyRoute(const RouteSpec& route)
    : Route(route), mirror_{.in_bytes = route.in_bytes, .out_bytes = route.out_bytes} {
  const auto allocate = [this](std::size_t bytes) {
    return memory_.emplace_back(allocate_device(bytes), bytes).first.get();
  };
  if (route.out_bytes > 0) mirror_.output = allocate(route.out_bytes);
  for (unsigned i = 0; i < route.inputs; ++i) mirror_.inputs.at(i) = allocate(route.in_bytes);
}

void CopyRoute::enqueue(const Arrays& host) {
  for (std::size_t i = 0; i < host.inputs.size(); ++i) {
    copy_in(device_input(i), host.inputs[i]->host());
  }
  spec().launch(mirror_, stream());
  if (host.output != nullptr && spec().pinned_output) copy_out(host.output->host(), mirror_.output);
}

void CopyRoute::wait(const Arrays& host) {
  if (host.output != nullptr && !spec().pinned_output)
    copy_out(host.output->host(), mirror_.output);
  stream().synchronize();
}

void CopyRoute::poison() const {
  for (const auto& [memory, bytes] : memory_) stream().fill(memory.get(), 0xFF, bytes);
  stream().synchronize();
}

namespace {

class CopyTransfer : public Operation {
 public:
  CopyTransfer(const Machine& machine, const Transfer& transfer)
      : Operation(machine), transfer_(transfer) {}

  void run() override {
    if (const auto& leg = transfer_.h2d) {
      stream().copy_to_device(leg->device->device(), leg->host->host().data(), transfer_.bytes);
      leg->arrives_on(stream());
    }
    if (const auto& leg = transfer_.d2h) {
      d2h_stream_.copy_to_host(leg->host->host().data(), leg->device->device(), transfer_.bytes);
      leg->arrives_on(d2h_stream_);
      d2h_stream_.synchronize();
    }
    if (transfer_.h2d) stream().synchronize();
  }

 private:
  Transfer transfer_;
  Stream d2h_stream_;
};

RouteKind copy_route() {
  return {.name = "copy",
          .title = "Copied",
          .also_called = {"memcpy", "DMA", "explicit"},
          .summary = "The inputs are copied in, the kernel runs, and the output is copied out.",
          .setup = {calls::kMallocInput, calls::kMallocOutput},
          .enqueue = {calls::kCopyInput, calls::kLaunch, calls::kCopyOutput},
          .make = make_route<CopyRoute>,
          .make_transfer = make_transfer<CopyTransfer>,
          .effort = 0,
          .mirrors_arrays = true};
}

const RegisterRoute kCopyRoute{copy_route};

}  // namespace
}  // namespace cumem
