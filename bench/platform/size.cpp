#include "bench/platform/size.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include "bench/platform/regex.h"

namespace cumem {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr std::array<std::string_view, 5> kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
constexpr Wide kLargestSize = std::numeric_limits<std::int64_t>::max();
// So many digits times the largest unit still fit in Wide.
constexpr std::size_t kMostDigits = 26;
constexpr std::size_t kLongestSize = 64;

// Bytes, as a fraction.
struct Amount {
  Wide numerator = 0;
  Wide denominator = 1;
  // Its digits are grouped, or its unit is one that others take as decimal.
  bool may_surprise = false;
};

// Stops growing once it is too large, so that it cannot overflow.
Wide times_power(Wide value, int base, int exponent) {
  for (; exponent > 0 && value <= kLargestSize; --exponent) value *= base;
  return value;
}

Amount amount_in(std::string_view text) {
  static const Regex form(R"(^\+?((2|10)(\^|\*\*)([0-9]{1,2})|([0-9]{1,3}([ _',][0-9]{3})+|[0-9]*))"
                          R"((\.([0-9]*))?(e\+?([0-9]{1,2}))?) *([a-z]*)$)");
  static const Regex units(
      "^(b|bytes?|[kmgt]i?(b|bytes?)?|(kilo|kibi|mega|mebi|giga|gibi|tera|tebi)bytes?)?$");
  static const Regex decimal_units("^([kmgt]b|kilo|mega|giga|tera)");

  const std::string size = lower_case(with_plain_spaces(text));
  if (size.starts_with('-')) throw std::invalid_argument("is negative");
  const auto parts = size.size() > kLongestSize ? std::vector<std::string>() : form.groups_in(size);
  if (parts.empty() || (parts[2] + parts[5] + parts[8]).empty()) {
    throw std::invalid_argument("is not a number with a unit, such as 4096, 4k or 1.5GiB");
  }
  const std::string& base = parts[2];
  const std::string& decimals = parts[8];
  const std::string& unit = parts[11];
  if (!units.occurs_in(unit)) {
    throw std::invalid_argument("has an unknown unit: use B, KiB, MiB, GiB or TiB");
  }
  std::string digits = base.empty() ? parts[5] + decimals : "1";
  std::erase_if(digits, [](char letter) { return letter < '0' || letter > '9'; });
  if (digits.size() > kMostDigits) {
    throw std::invalid_argument("is too large or has too many digits");
  }

  Amount amount{.may_surprise = !parts[6].empty() || decimal_units.occurs_in(unit)};
  for (const char digit : digits) amount.numerator = amount.numerator * 10 + (digit - '0');
  int exponent = std::stoi("0" + parts[4] + parts[10]) - static_cast<int>(decimals.size());
  for (; exponent < 0; ++exponent) amount.denominator *= 10;
  amount.numerator = times_power(amount.numerator, base == "2" ? 2 : 10, exponent);
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
  amount.numerator <<= 10 * power;
  if (amount.numerator == 0) throw std::invalid_argument("is zero");
  // Most likely its unit was forgotten.
  if (power == 0 && amount.numerator % amount.denominator != 0) {
    throw std::invalid_argument("is not a whole number of bytes");
  }
  return amount;
}

}  // namespace

std::size_t parse_size(std::string_view text, std::size_t step, Notes& notes) {
  try {
    const auto [numerator, denominator, may_surprise] = amount_in(text);
    const Wide one_step = denominator * step;
    const Wide nearest = std::max<Wide>(1, (numerator + one_step / 2) / one_step) * step;
    if (nearest > kLargestSize) throw std::invalid_argument("is too large");
    const auto bytes = static_cast<std::size_t>(nearest);
    const bool rounded = numerator % one_step != 0;
    if (rounded || may_surprise) {
      const std::string how = rounded ? fmt::format(", the nearest multiple of {}B", step) : "";
      notes.push_back(fmt::format("took {} as {}{}; units are binary", in_quotes(text),
                                  format_size(bytes), how));
    }
    return bytes;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("size {} {}", in_quotes(text), error.what()));
  }
}

std::string format_size(std::size_t bytes) {
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return std::to_string(bytes) + std::string(kUnits.at(unit));
}

}  // namespace cumem
