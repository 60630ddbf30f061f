// A Copier at namespace scope is made before main() and destroyed after it: also in a forked child,
// and after cudaDeviceReset. Without a GPU, only making and destroying it is tried.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <vector>

#include "cumem/copier.h"
#include "cumem/pinned_buffer.h"

namespace {

cumem::Copier copier;
std::optional<cumem::PinnedBuffer> pinned;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

void copy_there_and_back() {
  const std::vector<char> data(3 << 20, 7);
  std::vector<char> back(data.size());
  void* device = nullptr;
  expect(cudaMalloc(&device, data.size()) == cudaSuccess, "cudaMalloc");
  copier.to_device(device, data.data(), data.size(), nullptr);
  copier.to_host({{back.data() + 1, device, back.size() - 1}, {back.data(), device, 1}},
                 cumem::HostMemory::kOrdinary, nullptr);
  expect(back == data, "the bytes come back");
  expect(cudaGetLastError() == cudaSuccess, "no error is left behind");
}

bool has_gpu() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

void expect_child_to_exit(void (*work)()) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    work();
    std::exit(0);
  }
  int status = 1;
  expect(waitpid(child, &status, 0) == child && status == 0, "a forked child exits");
}

}  // namespace

int main(int argument_count, char** /*arguments*/) {
  // Nothing has started CUDA yet, so a child still can.
  expect_child_to_exit([] {
    if (has_gpu()) copy_there_and_back();
  });
  if (!has_gpu()) return 0;
  copy_there_and_back();
  pinned.emplace(1 << 20);
  expect_child_to_exit([] {});
  expect(cudaDeviceReset() == cudaSuccess, "cudaDeviceReset");
  copy_there_and_back();
  if (argument_count > 1) expect(cudaDeviceReset() == cudaSuccess, "cudaDeviceReset at the end");
  return 0;
}
