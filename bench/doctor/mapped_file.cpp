#include "bench/doctor/question.h"
#include "bench/platform/os_memory.h"
#include "bench/platform/text.h"
#include "bench/strategies/pattern.h"
#include "bench/strategies/verify.h"
#include "memory/registration.h"

namespace cumem {
namespace {

using enum Protection;
using enum Sharing;

constexpr std::size_t kFileBytes = 16 * kMiB;

enum class Store { kDisk, kTmpfs };

struct Attempt {
  Store store;
  Protection protection;
  Sharing sharing;
  Protection flag;

  [[nodiscard]] std::string name() const {
    return std::string(store == Store::kDisk ? "disk" : "tmpfs") +
           (protection == kReadOnly ? "/read_only" : "/writable") +
           (sharing == kShared ? "/shared" : "/private") +
           (flag == kReadOnly ? "/flag:read_only" : "/flag:default");
  }
};

std::shared_ptr<const File> make_file(Machine& machine, Store store) {
  machine.admit({.host = 2 * kFileBytes});
  if (store == Store::kTmpfs) {
    File file = File::shared_memory(kFileBytes);
    write_pattern(0, Mapping::of_file(file, kWritable, kShared).bytes(), 0);
    return std::make_shared<File>(std::move(file));
  }
  return machine.scratch_file({}, kFileBytes, pattern(0));
}

void check_kernel_reads(Machine& machine, const std::byte* address) {
  const Gpu& gpu = machine.gpu();
  const Kernel& kernel = kernel_named("stream_read");
  const auto sum = loaded(memory_named("device"), spec_for(machine, sizeof(double)));
  const std::uint64_t count = kFileBytes / sizeof(float);
  check_cuda(kernel.launch({.a = reinterpret_cast<const float*>(address),
                            .out = sum->device(),
                            .count = count,
                            .total = count,
                            .reduction = gpu.reduction(),
                            .reach = kernels::Reach::kLink,
                            .multiprocessors = gpu.info().multiprocessors,
                            .stream = gpu.stream().get()}),
             kernel.name);
  verify_output(kernel, *sum, kFileBytes, machine.team());
}

Observation try_registration(Machine& machine, const Attempt& attempt) {
  const auto file = make_file(machine, attempt.store);
  const Mapping mapping = Mapping::of_file(*file, attempt.protection, attempt.sharing);
  const OsMemory os;
  std::optional<Registration> registration;
  try {
    registration.emplace(mapping, attempt.flag);
  } catch (const CudaError& error) {
    return {"refused", false, cudaGetErrorName(error.code())};
  }
  const double added = std::max(0.0, os.growth()["rss_anon"]);
  check_kernel_reads(machine, registration->device_address());
  require_on_host(mapping.bytes(), machine.gpu().info());
  const bool copied = added > 0.5 * kFileBytes;
  return {copied ? "copied" : "in_place",
          !copied,
          "a kernel read " + format_bytes(kFileBytes) + " correctly; " + format_bytes(added) +
              " of RAM added",
          {{"added_ram_bytes", added}, {"file_bytes", kFileBytes}}};
}

Observation try_unregistered(Machine& machine) {
  const auto file = make_file(machine, Store::kTmpfs);
  const Mapping mapping = Mapping::of_file(*file, kReadOnly, kShared);
  std::string pointer = "cudaHostGetDevicePointer succeeds";
  bool has_pointer = true;
  try {
    device_address_of(mapping.bytes().data());
  } catch (const CudaError& error) {
    pointer = std::string("cudaHostGetDevicePointer gives ") + cudaGetErrorName(error.code());
    has_pointer = false;
  }
  if (!machine.gpu().info().has(Capability::kPageableMemoryAccess)) {
    return {has_pointer ? "has_device_pointer" : "no_device_pointer", false, pointer};
  }
  check_kernel_reads(machine, mapping.bytes().data());
  require_on_host(mapping.bytes(), machine.gpu().info());
  return {"in_place", true, pointer + "; a kernel read the host address correctly"};
}

Experiment experiment_for(const Attempt& attempt) {
  Experiment experiment{attempt.name(), {Capability::kHostRegister}, [attempt](Machine& machine) {
                          return try_registration(machine, attempt);
                        }};
  if (attempt.flag == kReadOnly) experiment.needs.push_back(Capability::kHostRegisterReadOnly);
  if (registration_may_hang(attempt.sharing, attempt.flag)) {
    experiment.foregone =
        attempt.protection == kReadOnly
            ? Observation{"known_to_hang", false, "not tried: it spins in the host kernel"}
            : Observation{"may_hang", false,
                          "not tried: the same call hangs on a read-only mapping"};
  }
  return experiment;
}

Answer conclude(const Observations& found, const DeviceInfo& device) {
  if (found.is("unregistered", "in_place")) {
    return {"Yes, even without registering it.",
            device.has(Capability::kUsesHostPageTables)
                ? "The GPU walks the host's own page tables (ATS), so it sees what the CPU sees."
                : "The driver mirrors the host's page tables on demand (HMM).",
            "Pass the mapping's address to the kernel. To stay portable, map it PROT_READ and "
            "MAP_SHARED and register it with cudaHostRegisterReadOnly."};
  }
  const bool writable_works = found.is("disk/writable/shared/flag:default", "in_place");
  const std::string why =
      std::string(
          "A kernel reaches only pages that are pinned, and by default they are pinned for "
          "writing. Linux refuses that on a read-only mapping") +
      (writable_works ? "" : " and, here, on a disk file's page cache") +
      "; on a private mapping it first copies every page.";
  const std::string shared_read_only = "disk/read_only/shared/flag:read_only";
  if (found.is(shared_read_only, "in_place")) {
    return {
        "Yes, if it is mapped read-only and shared, and registered with "
        "cudaHostRegisterReadOnly.",
        why,
        "Use mmap(PROT_READ, MAP_SHARED) and cudaHostRegister(cudaHostRegisterReadOnly). Never "
        "pass that flag for a MAP_PRIVATE mapping."};
  }
  if (!found.is(shared_read_only, "refused") && !found.is(shared_read_only, "copied") &&
      device.has(Capability::kHostRegisterReadOnly)) {
    return undecided(found.at(shared_read_only));
  }
  if (writable_works) {
    return {"Yes, if it is mapped writable and shared.", why,
            "Use mmap(PROT_READ | PROT_WRITE, MAP_SHARED) and cudaHostRegister. Newer Linux "
            "kernels refuse that, so be ready to read the file instead."};
  }
  const std::string stream_it = "read it with pread through a small pinned ring.";
  if (found.is("tmpfs/writable/shared/flag:default", "in_place")) {
    return {"Only a file in shared memory (tmpfs), not one on this disk.", why,
            "Keep the file in /dev/shm and map it shared, or " + stream_it};
  }
  return {"No.", why, "Do not map the file: " + stream_it};
}

}  // namespace

Question mapped_file_question() {
  Question question{
      "mapped_file", "Can a kernel read my memory-mapped file zero-copy?", {}, conclude};
  for (const Protection protection : {kReadOnly, kWritable}) {
    for (const Sharing sharing : {kShared, kPrivate}) {
      for (const Protection flag : {kWritable, kReadOnly}) {
        question.experiments.push_back(experiment_for({Store::kDisk, protection, sharing, flag}));
      }
    }
  }
  for (const Protection access : {kReadOnly, kWritable}) {
    question.experiments.push_back(experiment_for({Store::kTmpfs, access, kShared, access}));
  }
  question.experiments.push_back({"unregistered", {}, try_unregistered});
  return question;
}

}  // namespace cumem
