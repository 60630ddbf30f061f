#include <sys/mman.h>

#include <cerrno>
#include <optional>
#include <system_error>

#include "bench/strategies/memory_kind.h"

namespace cumem {
namespace {

class LockedBuffer : public Buffer {
 public:
  using Buffer::Buffer;

  void allocate() override {
    mapping_ = Mapping::anonymous(size(), PageSize::kSmall);
    set_addresses(mapping_->bytes().data(), nullptr);
  }
  void pin() override {
    if (mlock(host().data(), size()) == 0) return;
    throw Unsupported("mlock: " + std::generic_category().message(errno) +
                      "; RLIMIT_MEMLOCK (ulimit -l) is too low");
  }
  void unpin() override { munlock(host().data(), size()); }
  void free() override { mapping_.reset(); }

  [[nodiscard]] Counters prove() const override { return {}; }

 private:
  std::optional<Mapping> mapping_;
};

}  // namespace

const MemoryKind& mlock_control() {
  static const MemoryKind control{
      .name = "mlock", .make = buffer<LockedBuffer>(), .works_without_gpu = true};
  return control;
}

}  // namespace cumem
