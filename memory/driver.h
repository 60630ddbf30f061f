#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <map>

struct CUctx_st;

// Questions to CUDA about contexts and addresses. Most need the driver API, which is loaded at run
// time so that a program still starts on a machine without a driver.
namespace cumem {

using CudaContext = CUctx_st*;

// Null if the thread has none. It never starts CUDA.
CudaContext current_context() noexcept;
CudaContext context_of(cudaStream_t stream);
// Unlike its handle, this is new after cudaDeviceReset.
std::uint64_t current_context_id();

// Of the current device.
bool device_has(cudaDeviceAttr attribute);

// Gives the thread back the context that it had, or none.
class ContextGuard {
 public:
  ContextGuard() = default;
  ContextGuard(const ContextGuard&) = delete;
  ContextGuard& operator=(const ContextGuard&) = delete;
  ~ContextGuard();

  [[nodiscard]] CudaContext before() const { return before_; }
  void enter(CudaContext context) const;

 private:
  CudaContext before_ = current_context();
};

// What CUDA knows of the memory at an address.
struct Allocation {
  enum class Kind { kPageable, kPinned, kManaged, kDevice };

  Kind kind = Kind::kPageable;
  // The rest describes all but pageable memory.
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  // Whether kernels of the current context can use the address as it is.
  bool kernels_can_use = false;
};

Allocation allocation_at(const void* address) noexcept;
// No two allocations ever have the same. It is 0 once the context, or CUDA, has ended.
std::uint64_t allocation_id(const void* address) noexcept;

// Asks once for each allocation, since asking about each of many small blocks would take longer
// than copying them. It is good for one call.
class AllocationCache {
 public:
  const Allocation& at(std::uintptr_t address) {
    return latest_.start <= address && address < latest_.end ? latest_ : look_up(address);
  }

 private:
  const Allocation& look_up(std::uintptr_t address);

  Allocation latest_;
  // By their ends.
  std::map<std::uintptr_t, Allocation> earlier_;
};

}  // namespace cumem
