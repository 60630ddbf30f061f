#pragma once

#include <optional>
#include <string>

namespace cumem {

// What NVML tells of one GPU; each answer is empty where it cannot. The library is loaded at run
// time, since toolkits may lack its header and Jetsons the library.
class Nvml {
 public:
  explicit Nvml(const std::string& pci_address);
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  [[nodiscard]] std::optional<std::string> driver_version() const;
  // As "Gen5 x16".
  [[nodiscard]] std::optional<std::string> link() const;
  [[nodiscard]] std::optional<std::string> best_link() const;
  [[nodiscard]] std::optional<int> other_processes() const;
  [[nodiscard]] std::optional<int> multiprocessor_megahertz() const;
  // Whether heat or the power supply is holding the clocks down.
  [[nodiscard]] bool throttled() const;

 private:
  [[nodiscard]] std::optional<std::string> link_from(const char* get_generation,
                                                     const char* get_width) const;

  void* library_;
  void* device_ = nullptr;
};

}  // namespace cumem
