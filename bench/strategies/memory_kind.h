#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "bench/platform/budget.h"
#include "bench/strategies/buffer.h"
#include "bench/strategies/calls.h"
#include "bench/strategies/table.h"
#include "memory/mapping.h"

namespace cumem {

enum class Home { kHost, kDevice, kManaged };

// A route that makes sense for a memory kind, and what the pair needs beyond each one's own needs.
struct Pairing {
  std::string_view route;
  Needs needs = {};
  Calls setup = {};
};

using BufferFactory = std::function<std::unique_ptr<Buffer>(const BufferSpec&)>;

struct MemoryKind {
  std::string_view name;
  std::string_view title;
  // The field's words for it, which get a hint when they are typed in a filter.
  std::vector<std::string_view> also_called = {};
  std::string_view summary;
  Calls get;
  Calls release;
  BufferFactory make;
  // Makes a buffer of heap memory that exists, for a kind that can do so without a copy.
  std::function<std::unique_ptr<Buffer>(const BufferSpec&, Bytes heap)> adopt = {};
  std::vector<Pairing> routes = {};
  // The routes that also move it without a kernel of their own.
  std::vector<std::string_view> transfers = {};
  Needs needs = {};
  // How much a program must change to use it. Of equally fast strategies, the advice takes the
  // least.
  int effort = 9;
  Home home = Home::kHost;
  bool pinned = false;
  // Another kind, for one that suits inputs only.
  std::string_view outputs_in = {};
  PageSize pages = PageSize::kSmall;
  bool works_without_gpu = false;
  // The C library keeps its small arrays when they are freed.
  bool on_heap = false;
  // The driver serves small arrays from one block.
  bool shares_blocks = false;
  // Its contents are a file's: a kernel without inputs has no case, and its jobs are on files.
  bool from_file = false;
  bool cpu_writable = true;
  bool slow_cpu_reads = false;
  // It has a warm lifecycle too.
  bool pooled = false;
  // The driver moves memory that is attached to a stream before each kernel on that stream. Once
  // it has any, every launch in the process is slower, even after that memory is freed.
  bool migrates_at_launch = false;

  [[nodiscard]] const MemoryKind& output_kind() const;
  [[nodiscard]] bool cpu_visible() const { return home != Home::kDevice; }
  [[nodiscard]] Demand demand(std::size_t bytes) const;
};

// `arguments` go to the buffer's constructor, after its spec.
template <class Kind, class... Arguments>
BufferFactory buffer(Arguments... arguments) {
  return [=](const BufferSpec& spec) { return std::make_unique<Kind>(spec, arguments...); };
}

using RegisterMemory = Registered<MemoryKind>;

inline std::span<const MemoryKind> memory_table() { return RegisterMemory::table(); }
inline const MemoryKind& memory_named(std::string_view name) {
  return row_named(memory_table(), name);
}

// mlock on an anonymous mapping. No GPU can use it: it shows what the OS's counters do see.
const MemoryKind& mlock_control();

}  // namespace cumem
