#include <gtest/gtest.h>

#include <set>

#include "bench/harness/selection/selection.h"
#include "bench/strategies/strategy.h"

namespace cumem {
namespace {

using enum Capability;
using NameSet = std::set<std::string>;

const DeviceInfo kDiscrete{.capabilities = {kMapHostMemory, kHostRegister, kHostRegisterReadOnly,
                                            kHostPools, kManagedMemory, kConcurrentManagedAccess}};

Cases all_cases(const Settings& settings) { return cases_of(all_families(), settings); }

Cases selected(const std::string& filter, const Settings& settings = {}) {
  Options options;
  options.settings = settings;
  options.filter = filter;
  return select_cases(options, {}, options.notes);
}

NameSet names(const std::string& filter, const Settings& settings = {}) {
  NameSet found;
  for (const Case& one : selected(filter, settings)) found.insert(one.name);
  return found;
}

NameSet runnable(const DeviceInfo& device, const std::string& filter) {
  NameSet found;
  for (const Case& one : selected(filter)) {
    if (!device.lacks(one.needs)) found.insert(one.name);
  }
  return found;
}

TEST(Cases, HaveDistinctNames) { EXPECT_EQ(names("all").size(), all_cases({}).size()); }

TEST(Cases, KeepTheirPublicNames) {
  const NameSet all = names("");
  for (const char* name :
       {"vector_add/host_alloc/zero_copy/size:256MiB", "stream_triad/device/resident/size:256MiB",
        "transfer_h2d/pageable/staged/size:256MiB",
        "transfer_duplex/host_alloc/zero_copy/size:4KiB", "lifecycle/register_huge/size:256MiB",
        "lifecycle/host_pool/pool:warm/size:1MiB", "stall/host_alloc/call:free",
        "footprint/host_alloc/size:256MiB", "file_load/pread_staged/cache:warm/size:256MiB",
        "latency/host_alloc", "latency/managed_global/fault",
        "gather/host_alloc/zero_copy/row:128B", "cpu_read/host_alloc_wc/size:16MiB",
        "cpu_write/pageable/size:16MiB", "cpu_copy/host_alloc/size:16MiB",
        "register_filled/pageable/size:16MiB", "route_setup/pageable/staged/size:16MiB",
        "working_set/host_alloc/size:512KiB",
        "job/pageable/staged/size:16MiB/batches:8/passes:4"}) {
    EXPECT_TRUE(all.contains(name)) << name;
  }
}

TEST(Cases, CrossEveryKernelWithEveryStrategy) {
  const std::size_t strategies = all_strategies().size();
  EXPECT_EQ(names("^vector_add/").size(), 5 * strategies);
  EXPECT_EQ(names("^stream_dot/").size(), 2 * strategies);
  EXPECT_THROW(names("^stream_write/register_file"), UsageError);
  EXPECT_EQ(names("^stream_dot/device", {.sizes = {1536 * kKiB}}),
            NameSet{"stream_dot/device/resident/size:1536KiB"});
}

TEST(Cases, HaveJobsForTheSourcesAskedFor) {
  EXPECT_THROW(names("source:"), UsageError);
  const NameSet jobs = names("^job/", {.family_flags = {{"cumem_job_sources", "pageable,file"}}});
  for (const std::string application :
       {"register_anon/copy/source:pageable", "register_file/zero_copy/source:file",
        "file/pread_staged/source:file/output:register_huge"}) {
    EXPECT_TRUE(jobs.contains("job/" + application + "/size:16MiB/batches:8/passes:4"))
        << application;
  }
  EXPECT_FALSE(jobs.contains("job/pageable/staged/size:16MiB/batches:8/passes:4"));
}

TEST(Cases, ThatAttachMemoryToAStreamRunLast) {
  for (const Case& one : all_cases({.family_flags = {{"cumem_job_sources", "any,pageable"}}})) {
    EXPECT_EQ(one.runs_last, one.name.find("/managed_host/") != std::string::npos) << one.name;
  }
}

TEST(Cases, ALeadingMinusLeavesCasesOut) {
  EXPECT_EQ(names("-^job/").size() + names("^job/").size(), names("").size());
}

TEST(Cases, WithoutConcurrentAccessUseOnlyTheSafePattern) {
  const DeviceInfo jetson{.capabilities = {kMapHostMemory, kManagedMemory, kIntegrated}};
  EXPECT_EQ(runnable(jetson, "managed_global|prefetch|advised|pages:device"), NameSet{});
  EXPECT_EQ(runnable(jetson, "^vector_add/managed.*4KiB/"),
            (NameSet{"vector_add/managed_host/fault/size:4KiB",
                     "vector_add/managed_host/fault/size:64KiB"}));
  EXPECT_EQ(jetson.lacks({kManagedMemory, kConcurrentManagedAccess}),
            "the device's concurrentManagedAccess is 0");
}

TEST(Cases, ReadPageableMemoryInPlaceOnlyWithHmmOrAts) {
  const std::string filter = "^(vector_add/pageable/zero_copy/size:1MiB|latency/pageable)";
  EXPECT_EQ(runnable(kDiscrete, filter), NameSet{});
  DeviceInfo hmm = kDiscrete;
  hmm.capabilities.insert(kPageableMemoryAccess);
  EXPECT_EQ(runnable(hmm, filter).size(), 2);
}

}  // namespace
}  // namespace cumem
