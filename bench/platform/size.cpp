#include "bench/platform/size.h"

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>

#include "bench/platform/text.h"

namespace cumem {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr std::array<std::string_view, 5> kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
// So many digits times the largest unit still fit in Wide.
constexpr int kMostDigits = 26;

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::optional<std::size_t> unit_shift(std::string_view text) {
  const std::string unit = lower_case(text);
  if (unit.empty() || unit == "b") return 0;
  const std::size_t power = std::string_view("kmgt").find(unit[0]);
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos) return std::nullopt;
  if (!rest.empty() && rest != "b" && rest != "i" && rest != "ib") return std::nullopt;
  return 10 * (power + 1);
}

}  // namespace

std::size_t parse_size(std::string_view text) {
  const auto refuse = [text](const char* cause) {
    return std::invalid_argument("size '" + printable(text) + "' " + cause);
  };
  const std::string_view size = trimmed(text);
  if (size.starts_with('-')) throw refuse("is negative");
  const std::string_view number = size.substr(0, size.find_first_not_of("0123456789."));
  if (number.find_first_of("0123456789") == std::string_view::npos ||
      number.find('.') != number.rfind('.')) {
    throw refuse("is not a number with a unit, such as 4096, 4k or 1.5GiB");
  }
  const auto shift = unit_shift(trimmed(size.substr(number.size())));
  if (!shift) throw refuse("has an unknown unit: use B, KiB, MiB, GiB or TiB");
  if (number.size() > kMostDigits) throw refuse("is too large or has too many digits");

  Wide digits = 0;
  Wide divisor = 1;
  for (std::size_t i = 0; i < number.size(); ++i) {
    if (number[i] != '.') digits = digits * 10 + (number[i] - '0');
    if (i > number.find('.')) divisor *= 10;
  }
  const Wide scaled = digits << *shift;
  if (scaled == 0) throw refuse("is zero");
  if (scaled / divisor > std::numeric_limits<std::int64_t>::max()) throw refuse("is too large");
  if (scaled % divisor != 0) throw refuse("is not a whole number of bytes");
  return static_cast<std::size_t>(scaled / divisor);
}

std::string format_size(std::size_t bytes) {
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return std::to_string(bytes) + std::string(kUnits.at(unit));
}

}  // namespace cumem
