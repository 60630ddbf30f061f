#include "bench/doctor/doctor.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

namespace cumem {
namespace {

using enum Capability;
using testing::IsSubstring;
using Outcomes = std::map<std::string, std::string>;

const DeviceInfo kDiscrete{.capabilities = {kHostRegister, kHostRegisterReadOnly, kManagedMemory,
                                            kConcurrentManagedAccess}};
const DeviceInfo kJetson{.capabilities = {kHostRegister, kManagedMemory, kIntegrated}};
const DeviceInfo kHmm{.capabilities = {kManagedMemory, kPageableMemoryAccess}};
const DeviceInfo kGraceHopper{
    .capabilities = {kManagedMemory, kPageableMemoryAccess, kUsesHostPageTables}};

// Experiments that are not named were unsupported.
std::string said(const Question& question, const DeviceInfo& device, Outcomes outcomes) {
  Observations found;
  for (const Experiment& experiment : question.experiments) {
    found.add(experiment.name,
              {outcomes.try_emplace(experiment.name, "unsupported").first->second});
  }
  const Answer answer = question.conclude(found, device);
  return answer.answer + " " + answer.why + " " + answer.advice;
}

TEST(Doctor, ACrashAHangAndAnErrorAreFindings) {
  const Observation crash = run_apart(
      [] {
        std::signal(SIGBUS, SIG_DFL);
        std::raise(SIGBUS);
        return Observation{};
      },
      30);
  EXPECT_EQ(crash.outcome, "crashed");
  EXPECT_PRED_FORMAT2(IsSubstring, "SIGBUS", crash.detail);
  EXPECT_EQ(run_apart([] { return Observation{std::to_string(pause())}; }, 0.2).outcome, "hung");
  EXPECT_EQ(run_apart([]() -> Observation { throw Unsupported("x"); }, 30).outcome, "unsupported");
  EXPECT_EQ(run_apart([]() -> Observation { throw std::runtime_error("x"); }, 30).outcome, "error");
  EXPECT_EQ(run_apart(
                [] {
                  return Observation{"works", true, "", {{"n", 2}}};
                },
                30)
                .figures.at("n"),
            2);
}

TEST(Doctor, NeverRunsAReadOnlyRegistrationOfAPrivateMapping) {
  int foregone = 0;
  for (const Experiment& experiment : mapped_file_question().experiments) {
    EXPECT_EQ(experiment.foregone.has_value(), experiment.name.ends_with("private/flag:read_only"));
    foregone += experiment.foregone ? 1 : 0;
  }
  EXPECT_EQ(foregone, 2);
}

TEST(Doctor, MappedFiles) {
  const Question question = mapped_file_question();
  const std::string disk = "disk/read_only/shared/flag:read_only";
  const std::string tmpfs = "tmpfs/writable/shared/flag:default";
  EXPECT_PRED_FORMAT2(IsSubstring, "Yes, if", said(question, kDiscrete, {{disk, "in_place"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "could not tell", said(question, kDiscrete, {{disk, "hung"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "Only a file in shared memory",
                      said(question, kJetson, {{tmpfs, "in_place"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "No. ", said(question, kJetson, {{tmpfs, "refused"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "writable and shared",
                      said(question, kJetson, {{"disk/writable/shared/flag:default", "in_place"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "HMM", said(question, kHmm, {{"unregistered", "in_place"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "ATS",
                      said(question, kGraceHopper, {{"unregistered", "in_place"}}));
}

TEST(Doctor, Pinning) {
  const Question question = pinning_question();
  EXPECT_PRED_FORMAT2(IsSubstring, "nr_foll_pin_acquired",
                      said(question, kDiscrete, {{"host_alloc", "pinned"}}));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "A host pool's pages",
      said(question, kDiscrete, {{"host_alloc", "pinned"}, {"host_pool", "not_visible"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "no counter",
                      said(question, kDiscrete, {{"host_alloc", "not_visible"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "Registered memory is not", said(question, kGraceHopper, {}));
}

TEST(Doctor, ManagedAccessTellsNoCrashFromCorrect) {
  const Question question = managed_access_question();
  const Outcomes both_work = {{"attach_global", "works"}, {"attach_host", "works"}};
  EXPECT_PRED_FORMAT2(IsSubstring, "correct only", said(question, kDiscrete, both_work));
  EXPECT_PRED_FORMAT2(IsSubstring, "did not crash this time", said(question, kJetson, both_work));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "It crashed. With cudaMemAttachHost it works",
      said(question, kJetson, {{"attach_global", "crashed"}, {"attach_host", "works"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "could not tell",
                      said(question, kDiscrete, {{"attach_global", "wrong_data"}}));
}

TEST(Doctor, FreeingRecommendsAPoolOnlyWhereOneWorked) {
  const Question question = free_stall_question();
  EXPECT_PRED_FORMAT2(
      IsSubstring, "cudaFreeAsync",
      said(question, kDiscrete, {{"host_alloc", "waits"}, {"host_pool", "returns"}}));
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "cudaFreeAsync",
                      said(question, kJetson, {{"host_alloc", "waits"}}));
}

TEST(Doctor, ManagedThreads) {
  const Question question = managed_threads_question();
  EXPECT_PRED_FORMAT2(
      IsSubstring, "Yes",
      said(question, kDiscrete, {{"plain", "works"}, {"attach_to_stream", "works"}}));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "plain allocation crashed",
      said(question, kJetson, {{"plain", "crashed"}, {"attach_to_stream", "works"}}));
}

}  // namespace
}  // namespace cumem
