#include "memory/file_ranges.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <random>

#include "bench/strategies/file_loaders.h"
#include "bench/strategies/pattern.h"
#include "memory/allocation.h"

namespace cumem {
namespace {

using std::filesystem::filesystem_error;

constexpr std::size_t kFileBytes = 100'004;

class FileRanges : public testing::TestWithParam<PageCache> {
 protected:
  void SetUp() override {
    try {
      for (unsigned seed = 0; seed < 3; ++seed) {
        files.push_back(File::scratch("/var/tmp", kFileBytes, pattern(seed)));
      }
      if (GetParam() == PageCache::kBypass) require_direct_access(files[0]);
    } catch (const Unsupported& lack) {
      GTEST_SKIP() << lack.what();
    }
  }

  std::vector<File> files;
};

INSTANTIATE_TEST_SUITE_P(Caches, FileRanges, testing::Values(PageCache::kUse, PageCache::kBypass));

TEST_P(FileRanges, AnyRangesReadAsOneArrayInAnyPieces) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    std::vector<FileRange> ranges;
    std::vector<std::byte> expected;
    for (const File& file : files) {
      const std::size_t offset = round % 3 == 0 ? 8192 * (random() % 3) : random() % kFileBytes;
      const std::size_t bytes =
          round % 2 == 0 ? kFileBytes - offset : random() % (kFileBytes - offset);
      ranges.push_back({file.path(), offset, round % 2 == 0 ? std::nullopt : std::optional(bytes)});
      ranges.push_back({file.path(), offset, 0});
      expected.resize(expected.size() + bytes);
      file.read(Bytes(expected).last(bytes), offset);
    }
    ranges = with_lengths(ranges);
    const RangeReader reader(ranges, GetParam());
    ASSERT_EQ(reader.bytes(), expected.size());
    const HeapMemory found = allocate_heap(expected.size() + 1, kDiskBlockBytes);
    found.get()[expected.size()] = std::byte{7};
    // Backwards, so that a read past its piece would spoil one that is done.
    std::vector<Chunk> pieces = plan_chunks(expected.size(), 4096, 4096 << (round % 5));
    std::ranges::reverse(pieces);
    for (const Chunk piece : pieces) reader.read(found.get() + piece.offset, piece);
    ASSERT_TRUE(std::equal(expected.begin(), expected.end(), found.get())) << "round " << round;
    ASSERT_EQ(found.get()[expected.size()], std::byte{7});
  }
}

TEST_P(FileRanges, AFileThatShrinksIsAnErrorThatNamesIt) {
  const std::vector<FileRange> ranges = with_lengths({{files[0].path()}});
  const RangeReader reader(ranges, GetParam());
  const HeapMemory found = allocate_heap(kFileBytes, kDiskBlockBytes);
  for (const off_t length : {100'003, 50'001, 8192, 0}) {
    ASSERT_EQ(ftruncate(files[0].descriptor(), length), 0);
    try {
      reader.read(found.get(), {0, kFileBytes});
      ADD_FAILURE() << "no error at " << length << " bytes";
    } catch (const ShortFile& error) {
      EXPECT_EQ(error.path1(), files[0].path());
    }
  }
}

TEST_P(FileRanges, RangesThatAreNotThereAreRefused) {
  EXPECT_THROW(with_lengths({{files[0].path(), kFileBytes + 1}}), ShortFile);
  EXPECT_THROW(with_lengths({{files[0].path(), 1, kFileBytes}}), ShortFile);
  EXPECT_THROW(with_lengths({{files[0].path(), 2, ~std::uint64_t{0}}}), ShortFile);
  EXPECT_EQ(with_lengths({{files[0].path(), kFileBytes}})[0].bytes, 0);
  for (const char* path : {"/no/such/file", "/var/tmp", "/dev/zero", "/proc/version"}) {
    EXPECT_THROW(with_lengths({{path}}), filesystem_error) << path;
  }
}

TEST_P(FileRanges, WritesCoverTheirRangeAndNothingElse) {
  const HeapMemory ones = allocate_heap(2 * kFileBytes, kDiskBlockBytes);
  std::fill_n(ones.get(), 2 * kFileBytes, std::byte{1});
  std::vector<std::byte> expected(kFileBytes);
  files[0].read(expected, 0);
  for (const Chunk range :
       {Chunk{5, 100}, {8000, 300}, {16384, 8192}, {30'001, 20'000}, {90'000, 70'000}}) {
    for (const WriteSpan& span : plan_writes(range, GetParam())) {
      open_for_writing(files[0].path(), span)
          .write({ones.get(), span.range.bytes}, span.range.offset);
    }
    expected.resize(std::max(expected.size(), range.end()));
    std::fill_n(&expected[range.offset], range.bytes, std::byte{1});
    std::vector<std::byte> found(files[0].size());
    files[0].read(found, 0);
    ASSERT_TRUE(found == expected) << range.bytes << " bytes at " << range.offset;
  }
}

TEST_P(FileRanges, OnlyAWriteThatEndsWellLengthensTheFile) {
  for (const bool ends_well : {false, true}) {
    {
      LengthGuard guard(files[0].path(), {0, 2 * kFileBytes});
      open_for_writing(files[0].path(), {{0, 2 * kFileBytes}, PageCache::kUse})
          .write(std::vector<std::byte>(10), 2 * kFileBytes - 10);
      if (ends_well) guard.keep_new_length();
    }
    EXPECT_EQ(files[0].size(), ends_well ? 2 * kFileBytes : kFileBytes);
  }
}

TEST_P(FileRanges, AFailedWriteLeavesWhatOthersWroteMeanwhile) {
  const auto write = [this](Chunk range) {
    open_for_writing(files[0].path(), {range, PageCache::kUse})
        .write(std::vector<std::byte>(range.bytes), range.offset);
  };
  {
    const LengthGuard failed(files[0].path(), {kFileBytes + 100, 100});
    write({kFileBytes + 100, 100});
    write({kFileBytes, 100});
  }
  EXPECT_EQ(files[0].size(), kFileBytes + 100);
  {
    const LengthGuard failed(files[0].path(), {kFileBytes + 100, 100});
    write({kFileBytes + 200, 100});
  }
  EXPECT_EQ(files[0].size(), kFileBytes + 300);
  { const LengthGuard never_opened(files[0].path(), {kFileBytes + 1000, 100}); }
  EXPECT_EQ(files[0].size(), kFileBytes + 300);
}

TEST_P(FileRanges, AFailedReservationGivesItsRoomBack) {
  const auto blocks = [this] {
    struct stat status {};
    fstat(files[0].descriptor(), &status);
    return status.st_blocks;
  };
  const auto before = blocks();
  {
    const LengthGuard failed(files[0].path(), {0, 64 * kMiB});
    // What XFS leaves when the disk fills up halfway: blocks, but no new length.
    if (fallocate(files[0].descriptor(), FALLOC_FL_KEEP_SIZE, 0, 32 * kMiB) != 0) GTEST_SKIP();
  }
  EXPECT_LT(blocks(), 2 * before);
  EXPECT_EQ(files[0].size(), kFileBytes);
}

TEST(FileWrites, ALeaseIsWaitedForAndAPipeIsRefused) {
  const std::filesystem::path path = testing::TempDir() + "cumem-" + std::to_string(getpid());
  const auto open = [&] { return open_for_writing(path, {{0, 100}, PageCache::kUse}); };
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_THROW(open(), filesystem_error);
  std::filesystem::remove(path);

  const File leased = File::open(path, O_RDONLY | O_CREAT);
  fcntl(leased.descriptor(), F_SETSIG, SIGURG);  // Unlike SIGIO, it is ignored.
  if (fcntl(leased.descriptor(), F_SETLEASE, F_RDLCK) == 0) {
    std::future<File> opened = std::async(std::launch::async, open);
    while (fcntl(leased.descriptor(), F_GETLEASE) == F_RDLCK) std::this_thread::yield();
    fcntl(leased.descriptor(), F_SETLEASE, F_UNLCK);
    EXPECT_NO_THROW(opened.get());
  }
  std::filesystem::remove(path);
}

TEST(FileWrites, AFullDiskIsAnError) {
  const std::vector<std::byte> data(100);
  try {
    open_for_writing("/dev/full", {{0, data.size()}, PageCache::kUse}).write(data, 0);
    ADD_FAILURE() << "no error";
  } catch (const filesystem_error& error) {
    EXPECT_EQ(error.code(), std::errc::no_space_on_device);
  }
}

}  // namespace
}  // namespace cumem
