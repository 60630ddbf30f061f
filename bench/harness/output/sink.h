#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "memory/file.h"

namespace cumem {

class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Where a document goes.
class Sink {
 public:
  static Sink standard_output();
  // Shows that the file can be written, but keeps what it holds until the first write.
  static Sink to_file(const std::filesystem::path& path);

  void append(std::string_view text) const;
  // Makes `text` all that a regular file holds; if the disk is full, it keeps the document before.
  // Pipes and terminals get nothing until finish().
  void replace(const std::string& text);
  void finish(const std::string& text);

 private:
  Sink(File file, std::string name, bool rewritable);

  File file_;
  std::string name_;
  bool rewritable_;
};

}  // namespace cumem
