#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

namespace cumem {

// Remarks for standard error on how the command line was taken.
using Notes = std::vector<std::string>;

std::vector<std::string> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
std::string lower_case(std::string_view text);

// Control characters become '?', so that a user's text cannot steer a terminal or break a line.
std::string printable(std::string_view text);
// The same in quotes, and cut short if it would fill the screen.
std::string in_quotes(std::string_view text);
// Trimmed, and with ' ' for the other spaces that pasted text has.
std::string with_plain_spaces(std::string_view text);

// The fewest letters to add, drop or replace.
std::size_t edit_distance(std::string_view a, std::string_view b);

// Three significant digits, and no exponent.
std::string format_rounded(double value);
// In ns, us, ms or s, whichever suits.
std::string format_seconds(double seconds);
// Decimal: 1 GB/s is 1e9 bytes a second.
std::string format_rate(double bytes_per_second);
// Rounded, in B, KiB, MiB or GiB.
std::string format_bytes(double bytes);

}  // namespace cumem
