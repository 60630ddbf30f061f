#include "bench/strategies/shards.h"

#include <fcntl.h>

#include "bench/platform/text.h"
#include "memory/end_to_end.h"
#include "memory/errors.h"

namespace cumem {

File open_shard(const FileRange& shard) {
  File file = File::open(shard.file, O_RDONLY);
  if (file.size() < shard.bytes.value()) throw ShortFile(shard.file);
  return file;
}

std::size_t bytes_of(const Shards& shards) {
  std::size_t bytes = 0;
  for (const FileRange& shard : shards) bytes += shard.bytes.value();
  return bytes;
}

Contents contents_of(const Shards& shards) {
  EndToEnd layout;
  for (const FileRange& shard : shards) layout.add(shard.bytes.value());
  return [shards, layout](Bytes piece, std::size_t offset) {
    layout.for_each_part({offset, piece.size()}, [&](const EndToEnd::Part& part) {
      File::open(shards[part.item].file, O_RDONLY)
          .read(piece.subspan(part.in_range, part.bytes), part.in_item);
    });
  };
}

void put_in_state(const Shards& shards, Cache state) {
  for (const FileRange& shard : shards) put_in_state(File::open(shard.file, O_RDONLY), state);
  if (state == Cache::kCold || shards.size() == 1) return;
  // Reading the last may have evicted the first.
  const double share = cached_bytes(shards) / static_cast<double>(bytes_of(shards));
  if (share >= 1 - kCacheTolerance) return;
  throw Unsupported(fmt::format("{}% of the files is cached after reading them: they do not fit",
                                static_cast<int>(100 * share)));
}

double cached_bytes(const Shards& shards) {
  double bytes = 0;
  for (const FileRange& shard : shards) {
    bytes += cached_share(File::open(shard.file, O_RDONLY)) * static_cast<double>(*shard.bytes);
  }
  return bytes;
}

}  // namespace cumem
