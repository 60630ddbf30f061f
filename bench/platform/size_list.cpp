#include <algorithm>
#include <set>
#include <stdexcept>

#include "bench/platform/regex.h"
#include "bench/platform/size.h"

namespace cumem {
namespace {

constexpr std::size_t kElementBytes = sizeof(float);
constexpr std::size_t kMostSizes = 1000;

bool is_small_number(const std::string& text) {
  return !text.empty() && text.size() <= 3 &&
         text.find_first_not_of("0123456789") == std::string::npos;
}

// "13" or "096": part of a longer number rather than an array's size.
bool is_fragment(const std::string& digits) {
  return (digits.size() == 3 && digits[0] == '0') || std::stoul(digits) % kElementBytes != 0;
}

// Commas group digits only where they cannot separate sizes: "1,048,576", but not "128,256,512".
bool is_one_number(const std::string& text) {
  static const Regex grouped(R"(^([0-9]{1,3}(,[0-9]{3})+)(\.[0-9]*)? *([a-zA-Z]*)$)");
  const std::vector<std::string> found = grouped.groups_in(text);
  if (found.empty()) return false;
  std::vector<std::string> groups = split(found[1], ',');
  // With a unit, any last group is a size: "256,513k".
  if (!found[4].empty() && groups.back()[0] != '0') groups.pop_back();
  return std::ranges::any_of(groups, is_fragment);
}

void check_commas(const std::vector<std::string>& items, Notes& notes) {
  constexpr const char* kRule = "a comma separates sizes, and each needs its own unit";
  const auto numbers_end = items.end() - 1;
  for (auto item = items.begin(); item != numbers_end; ++item) {
    if (!is_small_number(*item) || !is_fragment(*item)) continue;
    throw std::invalid_argument(
        fmt::format("'{}' is no size by itself: {}; write decimals with a point", *item, kRule));
  }
  const auto bare = std::find_if(items.begin(), numbers_end, is_small_number);
  if (bare != numbers_end) notes.push_back(fmt::format("took '{0}' as {0}B: {1}", *bare, kRule));
}

std::vector<std::size_t> doubling(std::string from, const std::string& to, Notes& notes) {
  static const Regex unit_at_end("[a-zA-Z]*$");
  const std::size_t last = parse_size(to, kElementBytes, notes);
  // "1-64 MiB" has one unit for both ends, but "64..1M" cannot mean that.
  if (Notes unused; unit_at_end.groups_in(from)[0].empty()) {
    const std::string with_unit = from + unit_at_end.groups_in(to)[0];
    try {
      if (parse_size(with_unit, kElementBytes, unused) < last) from = with_unit;
    } catch (const std::invalid_argument&) {
      // It is judged as it stands.
    }
  }
  const std::size_t first = parse_size(from, kElementBytes, notes);
  if (first > last) {
    throw std::invalid_argument(
        fmt::format("the range from {} to {} runs backwards", in_quotes(from), in_quotes(to)));
  }
  std::vector<std::size_t> sizes;
  for (std::size_t bytes = first; bytes < last; bytes *= 2) sizes.push_back(bytes);
  sizes.push_back(last);
  notes.push_back(
      fmt::format("took a range as {} to {}, doubling", format_size(first), format_size(last)));
  return sizes;
}

std::vector<std::size_t> sizes_in(const std::string& item, Notes& notes) {
  for (const std::string_view mark : {"...", "..", "…", "–", "-", " to "}) {
    const std::size_t at = item.find(mark, 1);
    if (at == std::string::npos) continue;
    return doubling(with_plain_spaces(item.substr(0, at)),
                    with_plain_spaces(item.substr(at + mark.size())), notes);
  }
  return {parse_size(item, kElementBytes, notes)};
}

}  // namespace

std::vector<std::size_t> parse_array_sizes(std::string_view text, Notes& notes) {
  const std::string list = with_plain_spaces(text);
  std::vector<std::string> items = is_one_number(list) ? std::vector{list} : split(list, ',');
  for (std::string& item : items) item = with_plain_spaces(item);
  check_commas(items, notes);
  std::set<std::size_t> sizes;
  std::size_t count = 0;
  for (const std::string& item : items) {
    for (const std::size_t bytes : sizes_in(item, notes)) {
      if (++count > kMostSizes) {
        throw std::invalid_argument(fmt::format("too many sizes: the limit is {}", kMostSizes));
      }
      sizes.insert(bytes);
    }
  }
  return {sizes.begin(), sizes.end()};
}

}  // namespace cumem
