#pragma once

#include <memory>
#include <tuple>

#include "memory/errors.h"
#include "memory/mapping.h"

namespace cumem {

// cudaHostRegisterReadOnly on a private mapping of a file spins in the host kernel for ever.
constexpr bool registration_may_hang(Sharing sharing, Protection gpu_access) {
  return sharing == Sharing::kPrivate && gpu_access == Protection::kReadOnly;
}

// Memory pinned and mapped by cudaHostRegister. Destroy it before the memory.
class Registration {
 public:
  // Pageable, writable memory.
  explicit Registration(Bytes memory) : Registration(memory, cudaHostRegisterMapped) {}
  // Read-only access passes cudaHostRegisterReadOnly. Refuses what registration_may_hang().
  Registration(const Mapping& mapping, Protection gpu_access);

  [[nodiscard]] std::byte* device_address() const;
  // For when the context has been destroyed, and the registration with it.
  void abandon() { std::ignore = memory_.release(); }

 private:
  Registration(Bytes memory, unsigned flags);

  struct Unregister {
    void operator()(std::byte* memory) const noexcept { CUMEM_CALL(cudaHostUnregister, memory); }
  };
  std::unique_ptr<std::byte, Unregister> memory_;
};

}  // namespace cumem
