// cumem_memory._core: the library's calls over addresses, sizes and stream handles.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <bit>

#include "cumem/copier.h"
#include "cumem/pinned_buffer.h"
#include "memory/backoff.h"
#include "memory/beside_captures.h"
#include "memory/bytes.h"
#include "memory/driver.h"
#include "memory/stream.h"

namespace nb = nanobind;

namespace cumem {
namespace {

using Address = std::uintptr_t;
// A target, a source and their bytes.
using Copies = std::vector<std::tuple<Address, Address, std::size_t>>;

// Releases the GIL. Unlike nanobind's guard, it lets the interpreter exit while a daemon thread is
// in a call.
class WithoutGil {
 public:
  WithoutGil() { ++calls; }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    --calls;
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      // Python is ending this thread, which would abort the process when it reached C++ code.
      for (;;) pause();
    }
  }

  // Or CUDA would shut down under those calls.
  static void finish_calls_at_exit() {
    pthread_atfork(nullptr, nullptr, [] { calls = 0; });
    Py_AtExit([] {
      while (calls > 0) Backoff::nap();
    });
  }

 private:
  static inline std::atomic<int> calls{0};
  PyThreadState* thread_ = PyEval_SaveThread();
};

// A default stream is that of the current device, which need not be the array's.
class OnDevice {
 public:
  explicit OnDevice(int device) { CUMEM_CUDA(cudaSetDevice, device); }

 private:
  ContextGuard context_;
};

cudaStream_t not_captured(Address handle) {
  auto* stream = std::bit_cast<cudaStream_t>(handle);
  cudaStreamCaptureStatus capture{};
  CUMEM_CUDA(cudaStreamIsCapturing, stream, &capture);
  if (capture != cudaStreamCaptureStatusNone) {
    throw std::runtime_error(
        "a CUDA graph cannot capture this copy: make it before the graph's replay, with out=");
  }
  return stream;
}

// It is never destroyed, as that would wait for every kernel when the process exits.
Copier& copier() {
  static auto* const one = new Copier;
  return *one;
}

template <cudaMemcpyKind kKind>
void copy(const Copies& copies, int device, Address handle) {
  constexpr bool kToDevice = kKind == cudaMemcpyHostToDevice;
  const OnDevice on_device(device);
  cudaStream_t stream = not_captured(handle);
  std::vector<Block> together;
  for (const auto& [target, source, bytes] : copies) {
    const Block block{std::bit_cast<void*>(target), std::bit_cast<void*>(source), bytes};
    // Alone, a pinned array needs no staging, and a new one has its pages faulted in together.
    const bool alone =
        copies.size() == 1 || (!kToDevice && bytes >= 16 * kMiB) ||
        (bytes >= kMiB &&
         allocation_at(kToDevice ? block.source : block.target).kind == Allocation::Kind::kPinned);
    if (!alone) {
      together.push_back(block);
    } else if (kToDevice) {
      copier().to_device(block.target, block.source, bytes, stream);
    } else {
      copier().to_host(block.target, block.source, bytes, stream);
    }
  }
  if (kToDevice) return copier().to_device(together, HostMemory::kOrdinary, stream);
  copier().to_host(together, HostMemory::kOrdinary, stream);
}

void load(const std::vector<std::pair<Address, std::size_t>>& targets,
          const std::filesystem::path& file, std::uint64_t offset, bool direct, int device,
          Address handle) {
  const OnDevice on_device(device);
  std::vector<DeviceRange> ranges;
  ranges.reserve(targets.size());
  std::size_t total = 0;
  for (const auto& [start, bytes] : targets) {
    ranges.push_back({std::bit_cast<void*>(start), bytes});
    total += bytes;
  }
  cudaStream_t stream = not_captured(handle);
  copier().load(ranges, {{file, offset, total}}, stream,
                direct ? PageCache::kBypass : PageCache::kUse);
}

void synchronize(int device, Address handle) {
  const OnDevice on_device(device);
  const BesideCaptures beside_captures;
  CUMEM_CUDA(cudaStreamSynchronize, not_captured(handle));
}

int device_count() {
  int count = 0;
  CUMEM_CUDA(cudaGetDeviceCount, &count);
  return count;
}

int device_of(Address stream) {
  const ContextGuard context;
  context.enter(context_of(std::bit_cast<cudaStream_t>(stream)));
  int device = 0;
  CUMEM_CUDA(cudaGetDevice, &device);
  return device;
}

// It asks for no format, which NumPy cannot give for bfloat16.
Address address_of(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
  const auto address = std::bit_cast<Address>(buffer.buf);
  PyBuffer_Release(&buffer);
  return address;
}

// A DataLoader's workers are forked, and may hold the array too.
nb::ndarray<nb::numpy, std::uint8_t> pinned_bytes(std::size_t bytes) {
  std::unique_ptr<PinnedBuffer> buffer;
  {
    const WithoutGil released;
    buffer = std::make_unique<PinnedBuffer>(bytes, PinnedOptions{.shared = true});
  }
  std::byte* data = buffer->data();
  const nb::capsule owner(buffer.release(), [](void* owned) noexcept {
    const WithoutGil released;
    delete static_cast<PinnedBuffer*>(owned);
  });
  return {data, {bytes}, owner};
}

void raise_os_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::not_enough_memory) {
      return PyErr_SetString(PyExc_MemoryError, error.what());
    }
    // Given a number, OSError becomes the subclass for it.
    const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), text).ptr());
  }
}

}  // namespace
}  // namespace cumem

NB_MODULE(_core, module) {
  using namespace cumem;
  WithoutGil::finish_calls_at_exit();
  nb::register_exception_translator(raise_os_errors);
  const nb::call_guard<WithoutGil> without_gil;
  module.def("to_device", copy<cudaMemcpyHostToDevice>, without_gil);
  module.def("to_host", copy<cudaMemcpyDeviceToHost>, without_gil);
  module.def("load", load, without_gil);
  module.def("synchronize", synchronize, without_gil);
  module.def("device_count", device_count, without_gil);
  module.def("device_of", device_of);
  module.def("address_of", address_of);
  module.def("pinned_bytes", pinned_bytes);
}
