#include "bench/platform/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <sstream>

namespace cumem {

std::vector<std::string> split(std::string_view text, char separator) {
  std::istringstream stream(std::string(text) + separator);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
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

std::string in_quotes(std::string_view text) {
  std::size_t shown = 100;
  if (text.size() <= shown) return "'" + printable(text) + "'";
  // Not within a UTF-8 character.
  while (shown > 0 && (static_cast<unsigned char>(text[shown]) & 0xC0U) == 0x80U) --shown;
  return "'" + printable(text.substr(0, shown)) + "...'";
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"\t", "\n", "\r", "\u00a0", "\u2009", "\u202f"}) {
    for (std::size_t at = plain.find(space); at != std::string::npos; at = plain.find(space, at)) {
      plain.replace(at, space.size(), 1, ' ');
    }
  }
  plain.erase(plain.find_last_not_of(' ') + 1);
  return plain.erase(0, plain.find_first_not_of(' '));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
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
