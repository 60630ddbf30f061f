#include <fmt/format.h>

#include <optional>
#include <system_error>

#include "bench/platform/cpu_caches.h"
#include "bench/platform/file_registration.h"
#include "bench/platform/hugetlb.h"
#include "bench/strategies/memory_kind.h"
#include "memory/system_files.h"

namespace cumem {
namespace {

using enum Capability;

constexpr std::string_view kMapAnonymous =
    "p = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)";

// cudaHostRegister on a mapping. The kinds differ in what they map.
class RegisteredBuffer : public Buffer {
 public:
  explicit RegisteredBuffer(BufferSpec spec, Protection gpu_access = Protection::kWritable)
      : Buffer(std::move(spec)), gpu_access_(gpu_access) {}

  void allocate() override {
    mapping_ = map();
    set_addresses(mapping_->bytes().data(), nullptr);
  }
  void touch() override { mapping_->populate(*spec().team, spec().populate_threads); }
  void pin() override {
    registration_ = register_mapping();
    set_addresses(host().data(), registration_->device_address());
  }
  void unpin() override { registration_.reset(); }
  void free() override { mapping_.reset(); }

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeHost);
    return {{"populate_threads", spec().populate_threads}};
  }

 protected:
  [[nodiscard]] virtual Mapping map() const = 0;
  [[nodiscard]] virtual Registration register_mapping() const { return {*mapping_, gpu_access_}; }
  [[nodiscard]] const Mapping& mapping() const { return *mapping_; }
  [[nodiscard]] Protection gpu_access() const { return gpu_access_; }

 private:
  Protection gpu_access_;
  std::optional<Mapping> mapping_;
  std::optional<Registration> registration_;
};

class AnonymousBuffer : public RegisteredBuffer {
 public:
  AnonymousBuffer(BufferSpec spec, PageSize pages)
      : RegisteredBuffer(std::move(spec)), pages_(pages) {}

  [[nodiscard]] Counters prove() const override {
    Counters evidence = RegisteredBuffer::prove();
    const double share = evidence["huge_page_share"] = mapping().huge_share();
    if (pages_ == PageSize::kHuge && share < 0.9) {
      throw Unsupported(fmt::format(
          "only {}% of the array got transparent huge pages (disabled, or memory is fragmented)",
          static_cast<int>(100 * share)));
    }
    if (pages_ == PageSize::kSmall && share > 0) {
      throw std::runtime_error("the array got huge pages despite MADV_NOHUGEPAGE");
    }
    return evidence;
  }

 private:
  [[nodiscard]] Mapping map() const override { return Mapping::anonymous(size(), pages_); }

  PageSize pages_;
};

class HugetlbBuffer : public RegisteredBuffer {
 public:
  using RegisteredBuffer::RegisteredBuffer;

  void allocate() override {
    unless_refused([this] { RegisteredBuffer::allocate(); });
  }
  void touch() override {
    unless_refused([this] { RegisteredBuffer::touch(); });
  }

  [[nodiscard]] Counters prove() const override {
    if (std::cmp_less(read_quantity("/proc/self/status", "HugetlbPages").value_or(0), size())) {
      throw std::runtime_error("/proc/self/status shows fewer hugetlbfs pages than the array has");
    }
    return RegisteredBuffer::prove();
  }

 private:
  [[nodiscard]] Mapping map() const override {
    return {mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB};
  }

  // A container sees the host's pool, whether or not it may use it.
  static void unless_refused(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::system_error& error) {
      if (error.code().value() != ENOMEM && error.code().value() != EFAULT) throw;
      throw Unsupported(fmt::format(
          "the hugetlbfs pages were refused (taken, or past a cgroup's limit); {}", error.what()));
    }
  }

  std::size_t mapped_bytes_ = hugetlb_bytes_for(size());
};

class SharedMemoryBuffer : public RegisteredBuffer {
 public:
  using RegisteredBuffer::RegisteredBuffer;

 private:
  [[nodiscard]] Mapping map() const override {
    return Mapping::of_file(File::shared_memory(size()), Protection::kWritable, Sharing::kShared);
  }
};

// The file exists, with its contents, from construction on: writing it belongs to no phase.
class FileBuffer : public RegisteredBuffer {
 public:
  FileBuffer(const BufferSpec& spec, Protection protection, Sharing sharing)
      : RegisteredBuffer(spec, protection), sharing_(sharing), file_(spec.file()) {}

  void load() override { flush_from_caches(host(), *spec().team); }

 private:
  [[nodiscard]] Mapping map() const override {
    return Mapping::of_file(*file_, gpu_access(), sharing_);
  }
  [[nodiscard]] Registration register_mapping() const override {
    return register_file(mapping(), gpu_access());
  }

  Sharing sharing_;
  std::shared_ptr<const File> file_;
};

// Heap memory that is someone else's and holds data, so there is nothing to touch.
class AdoptedRegistered : public Buffer {
 public:
  AdoptedRegistered(BufferSpec spec, Bytes heap) : Buffer(std::move(spec)) {
    set_addresses(heap.data(), nullptr);
  }

  void allocate() override {}
  void touch() override {}
  void pin() override {
    registration_.emplace(host());
    set_addresses(host().data(), registration_->device_address());
  }
  void unpin() override { registration_.reset(); }
  void free() override {}

  [[nodiscard]] Counters prove() const override {
    require_pointer_type(cudaMemoryTypeHost);
    return {};
  }

 private:
  std::optional<Registration> registration_;
};

MemoryKind register_anon_memory() {
  return {.name = "register_anon",
          .title = "cudaHostRegister (mmap)",
          .also_called = {"cudaHostRegister", "registered"},
          .summary = "Anonymous memory on small pages, pinned by cudaHostRegister.",
          .get = {kMapAnonymous, "madvise(p, size, MADV_NOHUGEPAGE)", calls::kPopulateWrite,
                  calls::kRegister},
          .release = {calls::kUnregister, calls::kUnmap},
          .make = buffer<AnonymousBuffer>(PageSize::kSmall),
          .adopt = [](const BufferSpec& spec,
                      Bytes heap) { return std::make_unique<AdoptedRegistered>(spec, heap); },
          .routes = {{"zero_copy"}, {"copy"}},
          .transfers = {"copy"},
          .needs = {kHostRegister},
          .pinned = true};
}

MemoryKind register_huge_memory() {
  return {.name = "register_huge",
          .title = "cudaHostRegister (huge pages)",
          .also_called = {"cudaHostRegister", "registered", "huge page", "THP"},
          .summary = "Transparent huge pages, pinned by cudaHostRegister.",
          .get = {kMapAnonymous,
                  "madvise(p, size, MADV_HUGEPAGE), with p and size aligned to a huge page",
                  calls::kPopulateWrite, calls::kRegister},
          .release = {calls::kUnregister, calls::kUnmap},
          .make = buffer<AnonymousBuffer>(PageSize::kHuge),
          .routes = {{"zero_copy"}, {"copy"}},
          .transfers = {"copy"},
          .needs = {kHostRegister},
          .pinned = true,
          .pages = PageSize::kHuge};
}

MemoryKind register_hugetlb_memory() {
  return {
      .name = "register_hugetlb",
      .title = "cudaHostRegister (hugetlbfs)",
      .also_called = {"cudaHostRegister", "registered", "huge page", "hugetlbfs", "MAP_HUGETLB"},
      .summary = "Huge pages that the administrator has reserved, pinned by cudaHostRegister.",
      .get = {"p = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | "
              "MAP_HUGETLB, -1, 0), with size in whole huge pages",
              calls::kPopulateWrite, calls::kRegister},
      .release = {calls::kUnregister, calls::kUnmap},
      .make = buffer<HugetlbBuffer>(),
      .routes = {{"zero_copy"}, {"copy"}},
      .transfers = {"copy"},
      .needs = {kHostRegister},
      .pinned = true,
      .pages = PageSize::kHuge};
}

MemoryKind register_shm_memory() {
  return {.name = "register_shm",
          .title = "cudaHostRegister (shared memory)",
          .also_called = {"cudaHostRegister", "registered", "shared memory", "memfd"},
          .summary = "A shared-memory file from memfd_create, pinned by cudaHostRegister.",
          .get = {"memfd = memfd_create(name, 0), sized to the array",
                  "p = mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, memfd, 0)",
                  calls::kPopulateWrite, calls::kRegister},
          .release = {calls::kUnregister, calls::kUnmap},
          .make = buffer<SharedMemoryBuffer>(),
          .routes = {{"zero_copy"}},
          .needs = {kHostRegister},
          .pinned = true};
}

MemoryKind register_file_memory() {
  return {.name = "register_file",
          .title = "cudaHostRegister (file)",
          .also_called = {"cudaHostRegister", "registered"},
          .summary =
              "A file mapped read-only and shared, pinned in the page cache by cudaHostRegister.",
          .get = {calls::kMapReadOnly, calls::kNeverPrivate, calls::kPopulateRead,
                  calls::kRegisterReadOnly},
          .release = {calls::kUnregister, calls::kUnmap},
          .make = buffer<FileBuffer>(Protection::kReadOnly, Sharing::kShared),
          .routes = {{"zero_copy"}},
          .needs = {kHostRegister, kHostRegisterReadOnly},
          .pinned = true,
          .outputs_in = "register_anon",
          .from_file = true,
          .cpu_writable = false};
}

MemoryKind register_file_cow_memory() {
  return {
      .name = "register_file_cow",
      .title = "cudaHostRegister (file copy)",
      .also_called = {"cudaHostRegister", "registered"},
      .summary = "A file mapped writable and private, which copies it, pinned by cudaHostRegister.",
      .get = {calls::kMapPrivate, calls::kPopulateWrite, calls::kRegister},
      .release = {calls::kUnregister, calls::kUnmap},
      .make = buffer<FileBuffer>(Protection::kWritable, Sharing::kPrivate),
      .routes = {{"zero_copy"}},
      .needs = {kHostRegister},
      .pinned = true,
      .from_file = true};
}

const RegisterMemory kRegisteredKinds{register_anon_memory,    register_huge_memory,
                                      register_hugetlb_memory, register_shm_memory,
                                      register_file_memory,    register_file_cow_memory};

}  // namespace
}  // namespace cumem
