#pragma once

#include <stdexcept>

namespace cumem {

// The command line asks for something that cannot be. The message names the flag.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cumem
