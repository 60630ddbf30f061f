// A kernel that the user wrote. CUDA 12.0's runtime cannot load a cubin, so the driver does.
#include <cuda.h>

#include <algorithm>
#include <array>

#include "bench/platform/shared_library.h"
#include "bench/platform/text.h"
#include "bench/strategies/arrays.h"
#include "bench/strategies/workload/batch_kernel.h"

namespace cumem {
namespace {

class OwnKernel : public BatchKernel {
 public:
  OwnKernel(Machine& machine, const Workload& workload, const CompiledKernel& compiled)
      : machine_(machine), workload_(workload) {
    CUmodule loaded_module = nullptr;
    check(CUMEM_SYMBOL(driver_, cuModuleLoadData)(&loaded_module, compiled.cubin.data()),
          "cuModuleLoadData");
    module_.reset(loaded_module);
    check(CUMEM_SYMBOL(driver_, cuModuleGetFunction)(&function_, loaded_module,
                                                     compiled.symbol.c_str()),
          "cuModuleGetFunction");
  }

  void launch(const Operands& operands, std::byte* /*digest*/,
              const Stream& stream) const override {
    constexpr std::size_t kThreads = 256;
    constexpr std::size_t kLeastBlocksAMultiprocessor = 8;
    const std::byte* in = operands.inputs[0];
    std::byte* out = operands.output;
    std::size_t in_count = operands.in_bytes / sizeof(float);
    std::size_t out_count = operands.out_bytes / sizeof(float);
    std::array<void*, 4> arguments = {&in, &in_count, &out, &out_count};
    const auto blocks = static_cast<unsigned>(
        std::max(divide_up(out_count, kThreads),
                 kLeastBlocksAMultiprocessor * machine_.gpu().info().multiprocessors));
    for (int pass = 0; pass < workload_.passes; ++pass) {
      check(launch_(function_, blocks, 1, 1, kThreads, 1, 1, 0, stream.get(), arguments.data(),
                    nullptr),
            "cuLaunchKernel");
    }
  }

  // The reference is this kernel on device memory. It runs on two different outputs, to show first
  // that the kernel's result is defined at all.
  void verify(ConstBytes output, const Contents& input) const override {
    const MemoryKind& device = memory_named("device");
    const auto in = workload_.in_bytes == 0
                        ? nullptr
                        : loaded(device, spec_for(machine_, workload_.in_bytes, input));
    const DeviceMemory out = allocate_device(output.size());
    const Stream& stream = machine_.gpu().stream();
    const auto result_on = [&](int filling) {
      std::vector<std::byte> result(output.size());
      stream.fill(out.get(), filling, result.size());
      launch({{in ? in->device() : nullptr}, workload_.in_bytes, out.get(), result.size()}, nullptr,
             stream);
      stream.copy_to_host(result.data(), out.get(), result.size());
      stream.synchronize();
      return result;
    };
    const std::vector<std::byte> reference = result_on(0);
    require_close(result_on(0xFF), reference, workload_.tolerance,
                  "two runs on device memory differ. The kernel must write all of out without "
                  "reading it first; if its rounding varies, give a tolerance");
    require_close(output, reference, workload_.tolerance,
                  workload_.splits ? "it differs from one launch on device memory; does the kernel "
                                     "allow split=yes?"
                                   : "it differs from the kernel's result on device memory");
  }

 private:
  void check(CUresult result, std::string_view call) const {
    if (result == CUDA_SUCCESS) return;
    const char* name = "an unknown error";
    const char* known = nullptr;
    if (CUMEM_SYMBOL(driver_, cuGetErrorName)(result, &known) == CUDA_SUCCESS) name = known;
    throw std::runtime_error(fmt::format("{}: {}", call, name));
  }

  Machine& machine_;
  const Workload& workload_;
  SharedLibrary driver_{"libcuda.so.1"};
  decltype(&cuLaunchKernel) launch_ = CUMEM_SYMBOL(driver_, cuLaunchKernel);
  std::unique_ptr<CUmod_st, decltype(&cuModuleUnload)> module_{
      nullptr, CUMEM_SYMBOL(driver_, cuModuleUnload)};
  CUfunction function_ = nullptr;
};

}  // namespace

std::unique_ptr<BatchKernel> own_kernel(Machine& machine, const Workload& workload,
                                        const CompiledKernel& compiled) {
  return std::make_unique<OwnKernel>(machine, workload, compiled);
}

}  // namespace cumem
