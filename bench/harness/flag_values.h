#pragma once

#include <string>
#include <vector>

#include "bench/harness/options.h"

// Each of these throws std::invalid_argument with the cause.
namespace cumem {

bool parse_switch(const std::string& text);
int parse_whole(const std::string& text, int least, int most);
std::vector<int> parse_counts(const std::string& text);
double parse_seconds(const std::string& text);
double parse_positive_seconds(const std::string& text);
// "0.1", "0.1s" or "20x".
void parse_min_time(const std::string& text, RoundPlan& plan);
std::size_t parse_chunk_size(const std::string& text, Notes& notes);
FormatName parse_format(const std::string& text);
TimeUnit parse_time_unit(const std::string& text);
void parse_context(const std::string& text, Context& context, Notes& notes);
// `mode` as for access().
void require_access(const std::filesystem::path& path, int mode);

}  // namespace cumem
