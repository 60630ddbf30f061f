// The linker routes these calls here. CUMEM_FAULT names the one that goes wrong, and how.
#include <cuda_runtime_api.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

bool injected(std::string_view fault) {
  const char* wanted = std::getenv("CUMEM_FAULT");
  return wanted != nullptr && fault == wanted;
}

// The calls that fail at one size only leave the other cases alone.
constexpr std::size_t kUnluckyBytes = 12288;

bool poisoned = false;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

cudaError_t __real_cudaGetDeviceCount(int* count);
cudaError_t __wrap_cudaGetDeviceCount(int* count) {
  if (injected("old_driver")) return cudaErrorInsufficientDriver;
  if (injected("no_device")) return cudaErrorNoDevice;
  if (injected("full_device")) return cudaErrorMemoryAllocation;
  if (injected("driver_crash")) std::abort();
  if (!injected("two_devices")) return __real_cudaGetDeviceCount(count);
  *count = 2;
  return cudaSuccess;
}

cudaError_t __real_cudaDriverGetVersion(int* version);
cudaError_t __wrap_cudaDriverGetVersion(int* version) {
  const cudaError_t result = __real_cudaDriverGetVersion(version);
  if (injected("old_driver")) *version = 11040;
  if (injected("no_device") || injected("full_device")) *version = CUDART_VERSION;
  return result;
}

cudaError_t __real_cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t __wrap_cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const cudaError_t result = __real_cudaMemGetInfo(free, total);
  if (injected("4MiB_free")) *free = std::size_t{4} << 20U;
  return result;
}

cudaError_t __real_cudaHostAlloc(void** memory, std::size_t bytes, unsigned flags);
cudaError_t __wrap_cudaHostAlloc(void** memory, std::size_t bytes, unsigned flags) {
  if (bytes == kUnluckyBytes && injected("pinning_fails")) return cudaErrorUnknown;
  if (bytes == kUnluckyBytes && injected("pinning_runs_out")) return cudaErrorMemoryAllocation;
  if (bytes > std::size_t{2} << 30U && injected("pins_2GiB")) return cudaErrorMemoryAllocation;
  while (bytes == kUnluckyBytes && injected("pinning_hangs")) pause();
  return __real_cudaHostAlloc(memory, bytes, flags);
}

cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  constexpr int kFirstOfCuda129 = 142;
  if (attribute >= kFirstOfCuda129 && injected("no_pool_attribute")) return cudaErrorInvalidValue;
  return __real_cudaDeviceGetAttribute(value, attribute, device);
}

cudaError_t __real_cudaHostRegister(void* memory, std::size_t bytes, unsigned flags);
cudaError_t __wrap_cudaHostRegister(void* memory, std::size_t bytes, unsigned flags) {
  if ((flags & cudaHostRegisterReadOnly) != 0 && injected("file_refused")) {
    return cudaErrorInvalidValue;
  }
  return __real_cudaHostRegister(memory, bytes, flags);
}

cudaError_t __real_cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t __wrap_cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  if (bytes == kUnluckyBytes && injected("sticky_error")) poisoned = true;
  if (poisoned) return cudaErrorIllegalAddress;
  if (bytes == kUnluckyBytes && kind == cudaMemcpyHostToDevice && injected("short_copy")) {
    bytes -= sizeof(float);
  }
  if (injected("tenth_more") || (bytes == 64 << 20 && injected("tenth_more_at_64MiB"))) {
    __real_cudaMemcpyAsync(target, source, bytes / 10, kind, stream);
  }
  return __real_cudaMemcpyAsync(target, source, bytes, kind, stream);
}

cudaError_t __real_cudaDeviceSynchronize();
cudaError_t __wrap_cudaDeviceSynchronize() {
  return poisoned ? cudaErrorIllegalAddress : __real_cudaDeviceSynchronize();
}

ssize_t __real_pwrite(int descriptor, const void* source, std::size_t bytes, off_t offset);
ssize_t __wrap_pwrite(int descriptor, const void* source, std::size_t bytes, off_t offset) {
  if (!injected("full_disk")) return __real_pwrite(descriptor, source, bytes, offset);
  const char* given = std::getenv("CUMEM_ROOM");
  const off_t end = given == nullptr ? 0 : std::strtol(given, nullptr, 10);
  if (offset >= end) {
    errno = ENOSPC;
    return -1;
  }
  const auto room = static_cast<std::size_t>(end - offset);
  return __real_pwrite(descriptor, source, bytes < room ? bytes : room, offset);
}

// As on ZFS, where what is read does not enter the page cache.
int __real_mincore(void* start, std::size_t bytes, unsigned char* pages);
int __wrap_mincore(void* start, std::size_t bytes, unsigned char* pages) {
  if (!injected("own_cache")) return __real_mincore(start, bytes, pages);
  std::memset(pages, 0, (bytes - 1) / getpagesize() + 1);
  return 0;
}

void* __real_mmap(void* address, std::size_t bytes, int protection, int flags, int descriptor,
                  off_t offset);
void* __wrap_mmap(void* address, std::size_t bytes, int protection, int flags, int descriptor,
                  off_t offset) {
  if (!injected("mmap_fails") || protection != PROT_NONE) {
    return __real_mmap(address, bytes, protection, flags, descriptor, offset);
  }
  errno = EACCES;
  return MAP_FAILED;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
