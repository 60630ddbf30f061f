#include "memory/driver.h"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <limits>

#include "memory/errors.h"

namespace cumem {
namespace {

template <class Function, class... Arguments>
CUresult call(Function* function, Arguments... arguments) noexcept {
  return function == nullptr ? CUDA_ERROR_NO_DEVICE : function(arguments...);
}

template <class Function>
Function* find(const char* name) noexcept {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

#define CUMEM_DRIVER(function, ...)                                 \
  [&] {                                                             \
    static auto* const found = find<decltype(function)>(#function); \
    return call(found, __VA_ARGS__);                                \
  }()

// The two APIs give an error the same number.
void check(CUresult result, const char* name) {
  if (result != CUDA_SUCCESS) throw CudaError(name, static_cast<cudaError_t>(result));
}

// 0 if CUDA does not know it.
std::uint64_t attribute_of(CUdeviceptr address, CUpointer_attribute attribute) noexcept {
  std::uint64_t value = 0;
  return CUMEM_DRIVER(cuPointerGetAttribute, &value, attribute, address) == CUDA_SUCCESS ? value
                                                                                         : 0;
}

}  // namespace

CudaContext current_context() noexcept {
  CudaContext context = nullptr;
  return CUMEM_DRIVER(cuCtxGetCurrent, &context) == CUDA_SUCCESS ? context : nullptr;
}

CudaContext context_of(cudaStream_t stream) {
  CudaContext context = nullptr;
  check(CUMEM_DRIVER(cuStreamGetCtx, stream, &context), "cuStreamGetCtx");
  return context;
}

std::uint64_t current_context_id() {
  unsigned long long id = 0;
  check(CUMEM_DRIVER(cuCtxGetId, nullptr, &id), "cuCtxGetId");
  return id;
}

bool device_has(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  CUMEM_CUDA(cudaGetDevice, &device);
  CUMEM_CUDA(cudaDeviceGetAttribute, &value, attribute, device);
  return value != 0;
}

ContextGuard::~ContextGuard() {
  if (current_context() != before_) CUMEM_DRIVER(cuCtxSetCurrent, before_);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): no switch without a guard.
void ContextGuard::enter(CudaContext context) const {
  if (context != current_context())
    check(CUMEM_DRIVER(cuCtxSetCurrent, context), "cuCtxSetCurrent");
}

Allocation allocation_at(const void* address) noexcept {
  unsigned type = 0;
  unsigned managed = 0;
  CUdeviceptr on_device = 0;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  std::array questions = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                          CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                          CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, questions.size()> answers = {&type, &managed, &on_device, &start, &bytes};
  const auto at = reinterpret_cast<CUdeviceptr>(address);
  const CUresult result =
      CUMEM_DRIVER(cuPointerGetAttributes, static_cast<unsigned>(questions.size()),
                   questions.data(), answers.data(), at);
  if (result != CUDA_SUCCESS || type == 0) return {};
  using enum Allocation::Kind;
  Allocation found{.kind = managed != 0                 ? kManaged
                           : type == CU_MEMORYTYPE_HOST ? kPinned
                                                        : kDevice,
                   .end = std::numeric_limits<std::uintptr_t>::max(),
                   .kernels_can_use = on_device == at};
  const auto narrow_to = [&](std::uintptr_t first, std::size_t count) {
    if (at - first >= count) return;
    found.start = std::max(found.start, first);
    found.end = std::min(found.end, first + count);
  };
  // Where registered memory has another address on the device, the range may be given there.
  narrow_to(at - start < bytes ? start : start + (at - on_device), bytes);
  if (found.kind == kDevice) {
    // The range of cuMemAddressReserve may be mapped only in part.
    narrow_to(attribute_of(at, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR),
              attribute_of(at, CU_POINTER_ATTRIBUTE_MAPPING_SIZE));
  }
  if (found.start == 0) found.start = at;
  return found;
}

std::uint64_t allocation_id(const void* address) noexcept {
  return attribute_of(reinterpret_cast<CUdeviceptr>(address), CU_POINTER_ATTRIBUTE_BUFFER_ID);
}

const Allocation& AllocationCache::look_up(std::uintptr_t address) {
  if (latest_.kind != Allocation::Kind::kPageable) earlier_.try_emplace(latest_.end, latest_);
  const auto next = earlier_.upper_bound(address);
  if (next != earlier_.end() && next->second.start <= address) return latest_ = next->second;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up.
  return latest_ = allocation_at(reinterpret_cast<const void*>(address));
}

}  // namespace cumem
