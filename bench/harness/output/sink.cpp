#include "bench/harness/output/sink.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "bench/platform/text.h"
#include "memory/errors.h"

namespace cumem {
namespace {

[[noreturn]] void fail(const std::string& name, const std::error_code& code) {
  throw OutputError("cannot write " + printable(name) + ": " + code.message());
}

}  // namespace

Sink::Sink(File file, std::string name, bool rewritable)
    : file_(std::move(file)), name_(std::move(name)), rewritable_(rewritable) {}

Sink Sink::standard_output() { return {File(dup(STDOUT_FILENO)), "standard output", false}; }

Sink Sink::to_file(const std::filesystem::path& path) {
  try {
    File file = File::open(path, O_WRONLY | O_CREAT);
    return {std::move(file), path, std::filesystem::is_regular_file(path)};
  } catch (const std::system_error& error) {
    fail(path, error.code());
  }
}

void Sink::append(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = write(file_.descriptor(), text.data(), text.size());
    if (count < 0) fail(name_, {errno, std::generic_category()});
    text.remove_prefix(count);
  }
}

// The file itself is rewritten, since it may be a link, a mount or in a folder that is not ours. It
// grows by blanks first, so that it is a whole document whenever a step fails.
void Sink::replace(const std::string& text) {
  if (!rewritable_) return;
  const auto write_at = [this](const std::string& bytes, std::size_t offset) {
    file_.write(std::as_bytes(std::span(bytes)), offset);
  };
  const auto cut_to = [this](std::size_t bytes) {
    return ftruncate(file_.descriptor(), static_cast<off_t>(bytes)) == 0;
  };
  const std::size_t before = file_.size();
  const std::size_t room = std::max(before, text.size());
  try {
    write_at(std::string(room - before, ' '), before);
    write_at(text + std::string(room - text.size(), ' '), 0);
    check_os(cut_to(text.size()), "ftruncate");
  } catch (const std::system_error& error) {
    cut_to(before);
    fail(name_, error.code());
  }
}

void Sink::finish(const std::string& text) {
  if (!rewritable_) return append(text);
  replace(text);
  // Network file systems report a full disk only now.
  if (fsync(file_.descriptor()) != 0 && errno != EINVAL) {
    fail(name_, {errno, std::generic_category()});
  }
}

}  // namespace cumem
