#include <atomic>
#include <future>

#include "bench/doctor/managed_words.h"
#include "bench/doctor/question.h"
#include "bench/platform/blocker.h"
#include "bench/platform/stopwatch.h"
#include "memory/managed.h"

namespace cumem {
namespace {

constexpr int kRounds = 32;

// One thread keeps kernels running while this one allocates, writes and uses managed arrays.
Observation allocate_beside_launches(Machine& machine, unsigned attach) {
  machine.admit(memory_named("managed_global").demand(kRounds * ManagedWords::kBytes));
  std::vector<ManagedWords> arrays;  // Freed at the end, since a free would wait for the kernels.
  std::atomic<bool> done{false};
  std::atomic<int> launches{0};
  auto launcher = std::async(std::launch::async, [&, ordinal = machine.gpu().info().ordinal] {
    constexpr double kDeadlineSeconds = 3;
    CUMEM_CUDA(cudaSetDevice, ordinal);
    const Blocker blocker;
    for (const Stopwatch watch; !done && watch.seconds() < kDeadlineSeconds; ++launches) {
      blocker.start(2e-3);
    }
    blocker.wait();
  });
  while (launches == 0 &&
         launcher.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) {
  }

  const Stream& stream = machine.gpu().stream();
  int wrong = 0;
  for (int round = 0; round < kRounds; ++round) {
    const ManagedWords& words = arrays.emplace_back(attach);
    if (attach == cudaMemAttachHost) attach_to_stream(words.data(), stream);
    words.set(round);
    words.add_one(stream);
    stream.synchronize();
    if (!words.all_are(round + 1)) ++wrong;
  }
  done = true;
  launcher.get();
  return {wrong == 0 ? "works" : "wrong_data",
          wrong == 0,
          std::to_string(kRounds - wrong) + " of " + std::to_string(kRounds) +
              " arrays were right, beside " + std::to_string(launches) + " launches",
          {{"arrays", kRounds}, {"wrong_arrays", wrong}, {"launches", launches.load()}}};
}

Answer conclude(const Observations& found, const DeviceInfo& device) {
  if (!found.is("attach_to_stream", "works")) return undecided(found.at("attach_to_stream"));
  const std::string safe_pattern =
      "allocate with cudaMemAttachHost and attach each array to the stream of the thread that uses "
      "it.";
  if (!device.has(Capability::kConcurrentManagedAccess)) {
    return {
        std::string("Only if it is attached to a stream. A plain allocation ") +
            (found.is("plain", "crashed") ? "crashed." : "did not crash this time, but it may."),
        "concurrentManagedAccess is 0. A plain allocation is attached globally, so the other "
        "thread's kernels own it from the moment that it exists.",
        "Always " + safe_pattern};
  }
  if (!found.is("plain", "works")) return undecided(found.at("plain"));
  return {
      "Yes, whether or not it is attached to a stream.",
      "concurrentManagedAccess is 1, so a kernel takes only the pages that it touches.",
      "A plain allocation crashes where that attribute is 0. To run there too, " + safe_pattern};
}

}  // namespace

Question managed_threads_question() {
  const Needs needs = {Capability::kManagedMemory};
  return {
      "managed_threads",
      "Can one thread allocate and write managed memory while another launches kernels?",
      {{"plain", needs,
        [](Machine& machine) { return allocate_beside_launches(machine, cudaMemAttachGlobal); }},
       {"attach_to_stream", needs,
        [](Machine& machine) { return allocate_beside_launches(machine, cudaMemAttachHost); }}},
      conclude};
}

}  // namespace cumem
