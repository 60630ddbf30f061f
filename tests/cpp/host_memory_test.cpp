#include <fcntl.h>

#include "bench/platform/cpu_caches.h"
#include "bench/platform/os_memory.h"
#include "bench/platform/page_cache.h"
#include "bench/strategies/pattern.h"
#include "memory/host_limits.h"
#include "memory/registration.h"
#include "tests/cpp/fake_root.h"

namespace cumem {
namespace {

bool in_memory(const char* folder) { return File::open(folder, O_RDONLY).lives_in_memory(); }

using HostLimitsTest = FakeRootTest;

TEST_F(HostLimitsTest, WithoutACgroupLimitMemAvailableCounts) {
  put("proc/self/cgroup", "0::/a\n");
  put("sys/fs/cgroup/a/memory.max", "max\n");
  put("sys/fs/cgroup/a/cpu.max", "max 100000\n");
  EXPECT_EQ(available_host_bytes(root()), 8000 * kKiB);
  EXPECT_EQ(usable_cpus(root()), usable_cpus(root() / "nowhere"));
}

TEST_F(HostLimitsTest, AnAncestorsLimitCountsAndIdlePageCacheDoesNot) {
  put("proc/self/cgroup", "0::/a/b\n");
  put("sys/fs/cgroup/a/b/memory.max", "max\n");
  put("sys/fs/cgroup/a/memory.max", "5000\n");
  put("sys/fs/cgroup/a/memory.current", "3000\n");
  put("sys/fs/cgroup/a/memory.stat", "anon 2000\ninactive_file 1000\n");
  put("sys/fs/cgroup/a/cpu.max", "150000 100000\n");
  EXPECT_EQ(available_host_bytes(root()), 3000);
  EXPECT_EQ(usable_cpus(root()), 1);
}

TEST_F(HostLimitsTest, PageCacheThatIsInUseCountsAsFree) {
  put("proc/self/cgroup", "0::/\n");
  put("sys/fs/cgroup/memory.max", "6400\n");
  put("sys/fs/cgroup/memory.current", "6200\n");
  put("sys/fs/cgroup/memory.stat", "anon 150\ninactive_file 50\nactive_file 6000\n");
  EXPECT_EQ(available_host_bytes(root()), 6250);
}

TEST_F(HostLimitsTest, VersionOneCountsToo) {
  put("proc/self/cgroup", "4:memory:/job\n3:cpu,cpuacct:/job\n");
  put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  put("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(available_host_bytes(root()), 4000);
  EXPECT_EQ(cgroup_memory_bytes(root()), 1000);
  EXPECT_EQ(usable_cpus(root()), 1);
}

TEST_F(HostLimitsTest, VersionOneCountsTheIdlePageCacheOfGroupsBelow) {
  put("proc/self/cgroup", "4:memory:/job/step\n");
  put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  put("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "4900\n");
  put("sys/fs/cgroup/memory/job/memory.stat", "inactive_file 0\ntotal_inactive_file 4000\n");
  EXPECT_EQ(available_host_bytes(root()), 4100);
  EXPECT_EQ(total_host_bytes(root()), 5000);
}

TEST_F(HostLimitsTest, ASoftLimitAndOneThatAContainerCannotSeeCount) {
  EXPECT_EQ(total_host_bytes(root()), 9000 * kKiB);
  put("proc/self/cgroup", "4:memory:/docker/abc\n0::/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  put("sys/fs/cgroup/memory/memory.stat", "hierarchical_memory_limit 7000\n");
  EXPECT_EQ(available_host_bytes(root()), 7000);
  put("sys/fs/cgroup/memory.high", "6000\n");
  EXPECT_EQ(available_host_bytes(root()), 6000);
}

TEST_F(HostLimitsTest, TheLargestCacheIsTheLastLevel) {
  EXPECT_EQ(last_level_cache_bytes(root()), 0);
  put("sys/devices/system/cpu/cpu0/cache/index3/size", "32768K\n");
  put("sys/devices/system/cpu/cpu0/cache/index2/size", "1024K\n");
  EXPECT_EQ(last_level_cache_bytes(root()), 32 * kMiB);
}

TEST(Mapping, PopulatesSmallPagesAndAlignsHugeOnes) {
  ThreadTeam team(2);
  const Mapping small = Mapping::anonymous(4 * kMiB + 4, PageSize::kSmall);
  EXPECT_EQ(small.resident_share(), 0);
  small.populate(team, 2);
  EXPECT_EQ(small.resident_share(), 1);

  const Mapping huge = Mapping::anonymous(4 * kMiB, PageSize::kHuge);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(huge.bytes().data()) % page_bytes(PageSize::kHuge), 0);
  EXPECT_EQ(huge.huge_share(), 0);
  huge.populate(team, 2);
  EXPECT_EQ(small.huge_share(), 0);
}

TEST(CpuCaches, AFlushOnlyReadsAndStaysInsideItsArray) {
  ThreadTeam team(2);
  const Mapping mapping = Mapping::anonymous(4 * kMiB, PageSize::kSmall);
  const Bytes array = mapping.bytes().subspan(kMiB, 2 * kMiB);
  write_pattern(0, array, 0);
  const std::uint32_t before = checksum(array);
  ASSERT_EQ(mprotect(mapping.bytes().data(), mapping.bytes().size(), PROT_NONE), 0);
  ASSERT_EQ(mprotect(array.data(), array.size(), PROT_READ), 0);
  for (const ConstBytes part : {array, array.subspan(4), Bytes()}) flush_from_caches(part, team);
  EXPECT_EQ(checksum(array), before);
}

TEST(MappingDeathTest, AChildDoesNotInheritMemoryThatIsToBePinned) {
  const auto exit_with_whether_mapped = [](const Mapping& mapping) {
    std::_Exit(msync(mapping.bytes().data(), mapping.bytes().size(), MS_ASYNC) == 0 ? 1 : 0);
  };
  const Mapping ordinary = Mapping::anonymous(kMiB + 4, PageSize::kHuge);
  const Mapping to_pin = Mapping::to_pin(kMiB + 4, PageSize::kHuge);
  EXPECT_EXIT(exit_with_whether_mapped(ordinary), testing::ExitedWithCode(1), "");
  EXPECT_EXIT(exit_with_whether_mapped(to_pin), testing::ExitedWithCode(0), "");
}

// Anonymous memory, so that this would not hang even without the guard.
TEST(Registration, RefusesTheReadOnlyFlagOnAPrivateMapping) {
  const Mapping mapping = Mapping::anonymous(kMiB, PageSize::kSmall);
  EXPECT_THROW(Registration(mapping, Protection::kReadOnly), std::invalid_argument);
}

TEST(PageCache, MakesAFileColdAndWarmAgain) {
  if (in_memory("/var/tmp")) GTEST_SKIP() << "/var/tmp is not on a disk";
  const File file = File::scratch("/var/tmp", 3 * kMiB + 4, pattern(0));
  put_in_state(file, Cache::kCold);
  EXPECT_LE(cached_share(file), 0.01);
  put_in_state(file, Cache::kWarm);
  EXPECT_EQ(cached_share(file), 1);
}

TEST(Mapping, PopulatesWritableMemoryForWriting) {
  constexpr std::size_t kBytes = 16 * kMiB;
  ThreadTeam team(2);
  // Populating for reading would map the zero page, which takes no RAM.
  for (const Mapping& mapping :
       {Mapping::anonymous(kBytes, PageSize::kSmall),
        Mapping(kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS)}) {
    const OsMemory os;
    mapping.populate(team, 2);
    EXPECT_GT(os.growth().at("rss_anon"), 0.9 * kBytes);
    EXPECT_EQ(mapping.sharing(), Sharing::kPrivate);
  }
  EXPECT_EQ(Mapping(kBytes, PROT_READ, MAP_SHARED | MAP_ANONYMOUS).sharing(), Sharing::kShared);
}

TEST(Scratch, RefusesAFolderWithNoDisk) {
  if (!in_memory("/dev/shm")) GTEST_SKIP() << "/dev/shm is not a tmpfs";
  EXPECT_THROW(File::scratch("/dev/shm", kKiB, pattern(0)), Unsupported);
}

TEST(PageCache, SaysSoWhenAFileCannotBeMadeCold) {
  const File file = File::shared_memory(kMiB);
  write_each_page(Mapping::of_file(file, Protection::kWritable, Sharing::kShared).bytes());
  EXPECT_THROW(put_in_state(file, Cache::kCold), Unsupported);
}

}  // namespace
}  // namespace cumem
