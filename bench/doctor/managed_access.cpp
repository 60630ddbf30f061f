#include "bench/doctor/managed_words.h"
#include "bench/doctor/question.h"
#include "bench/platform/blocker.h"
#include "memory/managed.h"

namespace cumem {
namespace {

constexpr double kKernelSeconds = 0.1;

// The CPU writes memory that the running kernel does not use.
Observation touch_during_kernel(Machine& machine, unsigned attach) {
  machine.admit(memory_named("managed_global").demand(ManagedWords::kBytes));
  const Stream& stream = machine.gpu().stream();
  const ManagedWords words(attach);
  const Blocker blocker;
  blocker.start(kKernelSeconds);
  words.set(1);
  const bool overlapped = blocker.running();
  blocker.wait();

  if (attach == cudaMemAttachHost) attach_to_stream(words.data(), stream);
  words.add_one(stream);
  stream.synchronize();
  if (!words.all_are(2))
    return {"wrong_data", false, "a later kernel did not see the CPU's writes"};
  if (!overlapped) return {"waited", false, "the CPU's writes ended only after the kernel"};
  return {"works", true, "the CPU wrote during an unrelated kernel, and a later kernel saw it"};
}

// The CPU reads memory that work in flight is about to change.
Observation read_without_waiting(Machine& machine) {
  machine.admit(memory_named("managed_global").demand(ManagedWords::kBytes));
  const Stream& stream = machine.gpu().stream();
  const ManagedWords words(cudaMemAttachGlobal);
  words.set(1);
  CUMEM_CUDA(kernels::spin, kKernelSeconds, nullptr, stream.get());
  words.add_one(stream);
  const bool early_is_right = words.all_are(2);
  stream.synchronize();
  if (!words.all_are(2)) return {"wrong_data", false, "wrong even after synchronising"};
  if (early_is_right) return {"waited", true, "the CPU read only after the kernel had ended"};
  return {"stale", true, "no crash, but the CPU read old values until it synchronised"};
}

Answer conclude(const Observations& found, const DeviceInfo& device) {
  if (!device.has(Capability::kManagedMemory)) {
    return {"This device has no managed memory.", "Its managedMemory attribute is 0.",
            "Use pinned memory."};
  }
  const std::string safe_pattern =
      "allocate with cudaMemAttachHost, attach the memory to your own stream with "
      "cudaStreamAttachMemAsync, and synchronise that stream before the CPU touches it.";
  if (!device.has(Capability::kConcurrentManagedAccess)) {
    return {std::string("No: not memory that is attached globally, even if no kernel uses it. ") +
                (found.is("attach_global", "crashed") ? "It crashed."
                                                      : "It did not crash this time, but it may.") +
                (found.is("attach_host", "works") ? " With cudaMemAttachHost it works." : ""),
            "concurrentManagedAccess is 0, so any running kernel owns all globally attached "
            "memory. Host-attached memory stays the CPU's until it is attached to a stream.",
            "Always " + safe_pattern};
  }
  for (const char* name : {"attach_global", "attach_host"}) {
    if (!found.is(name, "works")) return undecided(found.at(name));
  }
  return {
      "Yes, without a crash, and cudaMemAttachHost changes nothing here. It is correct only "
      "for data that no running or queued kernel uses.",
      "concurrentManagedAccess is 1, so each page moves to whichever processor touches it. "
      "The accesses are not ordered, so the CPU may see a kernel's unfinished work.",
      "Synchronise before the CPU uses a kernel's data. To run on Jetson and Windows too, " +
          safe_pattern};
}

}  // namespace

Question managed_access_question() {
  const Needs needs = {Capability::kManagedMemory};
  return {"managed_access",
          "May the CPU touch managed memory while a kernel runs?",
          {{"attach_global", needs,
            [](Machine& machine) { return touch_during_kernel(machine, cudaMemAttachGlobal); }},
           {"attach_host", needs,
            [](Machine& machine) { return touch_during_kernel(machine, cudaMemAttachHost); }},
           {"unsynchronised_read", needs, read_without_waiting}},
          conclude};
}

}  // namespace cumem
