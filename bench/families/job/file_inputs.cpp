// Applications whose inputs are files in the page cache.
#include "bench/families/job/application.h"
#include "bench/platform/page_cache.h"
#include "bench/strategies/pattern.h"

namespace cumem {
namespace {

// Batches take turns on files 0 and 1 and files 1 and 2, so a batch that loads nothing shows.
constexpr unsigned kFiles = 3;
unsigned first_file(int batch) { return batch % 2; }

class MappedFiles : public Application {
 public:
  MappedFiles(Machine& machine, const Strategy& strategy, JobShape shape)
      : machine_(machine), route_kind_(strategy.route), shape_(shape) {
    machine.admit(strategy.memory.demand(shape.bytes) * kernel_.inputs +
                  output_kind_.demand(shape.bytes) +
                  strategy.route.demand(machine, kernel_.arrays(), shape.bytes));
    for (unsigned seed = 0; seed < kFiles; ++seed) {
      files_.push_back(strategy.memory.make(spec_for(machine, shape.bytes, seed)));
    }
    output_ = output_kind_.make(spec_for(machine, shape.bytes));
  }

  void reset() override {
    for (const auto& file : files_) {
      file->allocate();
      read_each_page(file->host());
      file->free();
    }
    cool_pages_for(machine_, output_kind_, shape_.bytes);
  }

  void acquire() override { output_->acquire(); }

  unsigned supply(int batch) override { return first_ = first_file(batch); }

  void compute() override {
    const Arrays all{shape_.bytes, {files_[first_].get(), files_[first_ + 1].get()}, output_.get()};
    for (Buffer* file : all.inputs) file->acquire();
    KernelRun(machine_, route_kind_, {kernel_, all, shape_.passes}).run();
    for (Buffer* file : all.inputs) file->release();
  }

  void release() override { output_->release(); }

  [[nodiscard]] Arrays arrays() const override { return {shape_.bytes, {}, output_.get()}; }

 private:
  Machine& machine_;
  const RouteKind& route_kind_;
  const MemoryKind& output_kind_ = memory_named("register_anon");
  JobShape shape_;
  const Kernel& kernel_ = kernel_named("vector_add");
  std::vector<std::unique_ptr<Buffer>> files_;
  std::unique_ptr<Buffer> output_;
  unsigned first_ = 0;
};

class LoadedFiles : public Application {
 public:
  LoadedFiles(Machine& machine, const FileLoader& loader, const MemoryKind& output, JobShape shape)
      : machine_(machine), loader_(loader), output_kind_(output), shape_(shape) {
    machine.admit(loader.demand(machine, shape.bytes) + output.demand(shape.bytes) +
                  Demand{.device = shape.bytes} * kernel_.inputs);
    for (unsigned seed = 0; seed < kFiles; ++seed) {
      files_.push_back(machine.scratch_file({}, shape.bytes, pattern(seed)));
    }
    if (loader.bypasses_cache) require_direct_access(*files_[0]);
    output_ = output.make(spec_for(machine, shape.bytes));
  }

  void reset() override {
    for (const auto& file : files_) put_in_state(*file, Cache::kWarm);
    cool_pages_for(machine_, output_kind_, shape_.bytes);
    cool_pages_for_ring(machine_, loader_.ring_bytes(machine_));
  }

  void acquire() override {
    output_->acquire();
    route_.emplace(machine_, route_named("copy"), KernelCall{kernel_, arrays(), shape_.passes});
    copier_ = loader_.make_copier(machine_);
    window_ = loader_.make_window(shape_.bytes);
  }

  unsigned supply(int batch) override { return first_ = first_file(batch); }

  void compute() override {
    for (unsigned i = 0; i < kernel_.inputs; ++i) {
      loader_.load({route_->route().device_input(i), shape_.bytes, machine_.gpu().stream(),
                    copier_.get(), window_.get(), machine_.team(), machine_.populate_threads()},
                   {{files_[first_ + i]->path(), 0, shape_.bytes}});
    }
    route_->run();
  }

  void release() override {
    window_.reset();
    copier_.reset();
    route_.reset();
    output_->release();
  }

  [[nodiscard]] Arrays arrays() const override { return {shape_.bytes, {}, output_.get()}; }

 private:
  Machine& machine_;
  const FileLoader& loader_;
  const MemoryKind& output_kind_;
  JobShape shape_;
  const Kernel& kernel_ = kernel_named("vector_add");
  std::vector<std::shared_ptr<const File>> files_;
  std::unique_ptr<Buffer> output_;
  std::optional<KernelRun> route_;
  std::unique_ptr<Copier> copier_;
  PinnedMemory window_;
  unsigned first_ = 0;
};

}  // namespace

std::unique_ptr<Application> mapping_files(Machine& machine, const Strategy& strategy,
                                           JobShape shape) {
  return std::make_unique<MappedFiles>(machine, strategy, shape);
}

std::unique_ptr<Application> loading_files(Machine& machine, const FileLoader& loader,
                                           const MemoryKind& output, JobShape shape) {
  return std::make_unique<LoadedFiles>(machine, loader, output, shape);
}

}  // namespace cumem
