#include "memory/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "memory/errors.h"

namespace cumem {
namespace {

File create_unnamed(const std::filesystem::path& folder) {
  int descriptor = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {  // Not every file system has O_TMPFILE.
    std::string name = folder / "cumem-XXXXXX";
    descriptor = mkostemp(name.data(), O_CLOEXEC);
    check_os(descriptor >= 0, "create a scratch file in " + folder.string());
    unlink(name.c_str());
  }
  return File(descriptor);
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::check(bool succeeded, const char* call) const {
  if (succeeded) return;
  const std::error_code code(errno, std::generic_category());
  throw std::filesystem::filesystem_error(call, name_, code);
}

File File::open(const std::filesystem::path& path, int flags) {
  File file(-1, path);
  file.descriptor_ = TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  file.check(file.descriptor_ >= 0, "open");
  return file;
}

File File::scratch(const std::filesystem::path& folder, std::size_t bytes,
                   const Contents& contents) {
  File file = create_unnamed(folder);
  if (file.lives_in_memory()) {
    throw Unsupported("the scratch folder is in memory (tmpfs): give --cumem_scratch a disk");
  }
  std::vector<std::byte> block(std::min(bytes, 4 * kMiB));
  try {
    for (std::size_t offset = 0; offset < bytes; offset += block.size()) {
      const Bytes piece(block.data(), std::min(block.size(), bytes - offset));
      contents(piece, offset);
      file.write(piece, offset);
    }
    file.sync();
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(),
                            "write a scratch file in " + folder.string() + " (--cumem_scratch)");
  }
  return file;
}

File File::shared_memory(std::size_t bytes) {
  File file(memfd_create("cumem", MFD_CLOEXEC));
  check_os(file.descriptor_ >= 0, "memfd_create");
  check_os(ftruncate(file.descriptor_, static_cast<off_t>(bytes)) == 0, "ftruncate");
  return file;
}

std::filesystem::path File::path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

std::size_t File::size() const {
  struct stat status {};
  check_os(fstat(descriptor_, &status) == 0, "fstat");
  return static_cast<std::size_t>(status.st_size);
}

bool File::lives_in_memory() const {
  struct statfs status {};
  check_os(fstatfs(descriptor_, &status) == 0, "fstatfs");
  return status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC;
}

void File::read(Bytes target, std::size_t offset, std::size_t needed) const {
  for (std::size_t done = 0; done < needed;) {
    const ssize_t count = CUMEM_CALL(pread, descriptor_, target.data() + done, target.size() - done,
                                     static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    check(count >= 0, "pread");
    done += count;
    // After a short read O_DIRECT would refuse the next offset, which hides the cause.
    if (count == 0 || (done < needed && offset + done >= size())) throw ShortFile(name_);
  }
}

void File::write(ConstBytes source, std::size_t offset) const {
  for (std::size_t done = 0; done < source.size();) {
    const ssize_t count = CUMEM_CALL(pwrite, descriptor_, source.data() + done,
                                     source.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    check(count >= 0, "pwrite");
    done += count;
  }
}

void File::reserve(std::size_t offset, std::size_t bytes) const {
  if (bytes == 0) return;
  const int result =
      CUMEM_CALL(fallocate, descriptor_, 0, static_cast<off_t>(offset), static_cast<off_t>(bytes));
  // Any other refusal says that it cannot be done ahead, and the writes will tell.
  check(result == 0 || (errno != ENOSPC && errno != EDQUOT && errno != EFBIG), "fallocate");
}

void File::sync() const { check(CUMEM_CALL(fsync, descriptor_) == 0, "fsync"); }

void File::close() { check(::close(std::exchange(descriptor_, -1)) == 0, "close"); }

void File::evict() const {
  fdatasync(descriptor_);  // Dirty pages would stay. Read-only file systems refuse, harmlessly.
  errno = posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
  check_os(errno == 0, "posix_fadvise");
}

}  // namespace cumem
