#include "bench/platform/text.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>

namespace cumem {

std::vector<std::string> split(std::string_view text, char separator) {
  std::istringstream stream(std::string(text) + separator);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(text, lower.begin(), [](unsigned char one) { return std::tolower(one); });
  return lower;
}

std::string printable(std::string_view text) {
  std::string clean(text);
  std::ranges::replace_if(
      clean, [](unsigned char one) { return std::iscntrl(one) != 0; }, '?');
  return clean;
}

std::string format_rounded(double value) {
  const double size = std::abs(value);
  const bool has_digits = size != 0 && std::isfinite(size);
  const int decimals = has_digits ? 2 - static_cast<int>(std::floor(std::log10(size))) : 0;
  return fmt::format("{:.{}f}", value, std::clamp(decimals, 0, 9));
}

std::string format_seconds(double seconds) {
  if (seconds < 1e-6) return format_rounded(seconds * 1e9) + " ns";
  if (seconds < 1e-3) return format_rounded(seconds * 1e6) + " us";
  if (seconds < 1) return format_rounded(seconds * 1e3) + " ms";
  return format_rounded(seconds) + " s";
}

std::string format_rate(double bytes_per_second) {
  return format_rounded(bytes_per_second / 1e9) + " GB/s";
}

std::string format_bytes(double bytes) {
  if (std::abs(bytes) < 1024) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {" KiB", " MiB"}) {
    bytes /= 1024;
    if (std::abs(bytes) < 1024) return format_rounded(bytes) + unit;
  }
  return format_rounded(bytes / 1024) + " GiB";
}

}  // namespace cumem
