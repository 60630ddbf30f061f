#include "bench/platform/size.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "bench/platform/regex.h"

namespace cumem {
namespace {

constexpr std::array<std::string_view, 5> kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};

}  // namespace

// A long double holds every whole number below 2^64.
std::size_t parse_size(std::string_view text, std::size_t step, Notes& notes) {
  static const Regex form(
      R"(^\+?((2|10)(\^|\*\*)([0-9]{1,2})|)"
      R"((([0-9]{1,3}([ _',][0-9]{3})+|[0-9]+)(\.[0-9]*)?|\.[0-9]+)(e\+?[0-9]{1,2})?))"
      R"( *([a-z]*)$)");
  static const Regex units(
      "^(b|bytes?|[kmgt]i?(b|bytes?)?|(kilo|kibi|mega|mebi|giga|gibi|tera|tebi)bytes?)?$");
  static const Regex decimal_units("^([kmgt]b|kilo|mega|giga|tera)");
  const auto refuse_if = [text](bool is_wrong, std::string_view cause) {
    if (is_wrong) throw std::invalid_argument(fmt::format("size {} {}", in_quotes(text), cause));
  };

  const std::string size = lower_case(with_plain_spaces(text));
  refuse_if(size.starts_with('-'), "is negative");
  auto parts = size.size() > 64 ? std::vector<std::string>() : form.groups_in(size);
  refuse_if(parts.empty(), "is not a number with a unit, such as 4096, 4k or 1.5GiB");
  std::string& number = parts[1];
  const std::string& unit = parts.back();
  refuse_if(!units.occurs_in(unit), "has an unknown unit: use B, KiB, MiB, GiB or TiB");
  const bool grouped = std::erase_if(number, [](char one) { return std::strchr(" _',", one); }) > 0;
  const int power = unit.empty() ? 0 : static_cast<int>(std::string_view("bkmgt").find(unit[0]));
  const long double exact = std::ldexp(
      parts[2].empty() ? std::stold(number) : std::pow(std::stold(parts[2]), std::stold(parts[4])),
      10 * power);
  const long double nearest = std::max(1.0L, std::round(exact / step)) * step;
  refuse_if(exact == 0, "is zero");
  // Most likely its unit was forgotten.
  refuse_if(power == 0 && exact != std::floor(exact), "is not a whole number of bytes");
  refuse_if(nearest >= 0x1p63L, "is too large");

  const auto bytes = static_cast<std::size_t>(nearest);
  if (nearest != exact || grouped || decimal_units.occurs_in(unit)) {
    const std::string how =
        nearest != exact ? fmt::format(", the nearest multiple of {}B", step) : "";
    notes.push_back(
        fmt::format("took {} as {}{}; units are binary", in_quotes(text), format_size(bytes), how));
  }
  return bytes;
}

std::string format_size(std::size_t bytes) {
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return std::to_string(bytes) + std::string(kUnits.at(unit));
}

}  // namespace cumem
