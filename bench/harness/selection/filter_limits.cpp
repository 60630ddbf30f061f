#include "bench/harness/selection/filter_limits.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "bench/harness/options.h"
#include "bench/platform/text.h"

namespace cumem {
namespace {

constexpr std::size_t kLongestFilter = 100'000;
constexpr std::size_t kDeepestFilter = 100;
constexpr std::size_t kMostOperators = 5'000;
// glibc copies all that can follow an anchor, for each anchor: "(^|$)" 60 times takes 700 MiB.
constexpr std::size_t kMostAnchors = 16;
constexpr itimerval kCpuShare{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = 700'000}};
constexpr std::string_view kTooSlow =
    "cumem_bench: --benchmark_filter: it is too slow to match; the limit is 0.7 s of CPU time for "
    "2000 names\n";

// Of a part of an expression, with its repetitions written out as the library does.
struct Extent {
  std::size_t characters = 0;
  std::size_t operators = 0;
  std::size_t back_references = 0;
  std::size_t anchors = 0;  // Of the alternative that has the most.

  void operator+=(Extent more) {
    characters += more.characters;
    operators += more.operators;
    back_references += more.back_references;
    anchors += more.anchors;
  }
  Extent operator-(Extent part) const {
    return {characters - part.characters, operators - part.operators,
            back_references - part.back_references, anchors - part.anchors};
  }
};

struct OpenGroup {
  Extent start;
  // The most up to the end of any of its earlier alternatives.
  std::size_t anchors = 0;
};

void require_filter_within(std::size_t count, std::size_t limit, std::string_view what) {
  if (count <= limit) return;
  throw UsageError(
      fmt::format("--benchmark_filter: it has too many {}; the limit is {}", what, limit));
}

// `rest` starts with '['. In "[]a[:digit:]]", only the last bracket closes it.
std::size_t bracket_length(std::string_view rest) {
  std::size_t at = rest.starts_with("[^") ? 2 : 1;
  if (rest.substr(at).starts_with(']')) ++at;
  for (; at < rest.size() && rest[at] != ']'; ++at) {
    const std::string_view next = rest.substr(at, 2);
    if (next != "[:" && next != "[." && next != "[=") continue;
    at = std::min(rest.find(std::string{next[1], ']'}, at + 2), rest.size()) + 1;
  }
  return std::min(at + 1, rest.size());
}

std::string_view first_token(std::string_view rest) {
  if (rest[0] == '\\') return rest.substr(0, 2);
  if (rest[0] == '[') return rest.substr(0, bracket_length(rest));
  if (rest[0] == '{') return rest.substr(0, std::min(rest.find('}'), rest.size()) + 1);
  return rest.substr(0, 1);
}

Extent extent_of(std::string_view token) {
  const bool is_operator = token.find_first_of("(|^$") == 0;
  const bool refers_back = token[0] == '\\' && token.find_first_of("123456789") == 1;
  const bool is_anchor =
      token == "^" || token == "$" || (token[0] == '\\' && token.find_first_of("bB<>`'") == 1);
  return {1, is_operator ? 1U : 0U, refers_back ? 1U : 0U, is_anchor ? 1U : 0U};
}

// `token` is "*", "?", "+", "{2}", "{2,}" or "{2,5}".
Extent repeated(Extent atom, std::string_view token) {
  // glibc recurses without end on such as (|)(\1\1)*.
  if (token != "?") require_filter_within(atom.back_references, 0, "repeated back-references");
  const auto count_at = [token](std::size_t at) {
    const std::size_t count = std::strtoull(std::string(token.substr(at)).c_str(), nullptr, 10);
    return std::min(count, kLongestFilter + 1);
  };
  const std::size_t least = token == "+" ? 1 : count_at(1);
  const std::size_t comma = token.find(',');
  std::size_t copies = least + 1;
  if (token[0] == '{') {
    copies = comma == std::string_view::npos ? least : std::max(copies, count_at(comma + 1));
  }
  const std::size_t optional = copies - least;
  copies = std::max<std::size_t>(copies, 1);  // "{0}" drops an atom only after building it.
  return {atom.characters * copies, atom.operators * copies + optional, atom.back_references,
          atom.anchors * copies};
}

void end_as_too_slow(int /*signal*/) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kTooSlow.data(), kTooSlow.size());
  _exit(kExitUsage);
}

}  // namespace

void check_filter_size(std::string_view expression) {
  require_filter_within(expression.size(), kLongestFilter, "characters");
  // All before `atom`, the last thing that can be repeated.
  Extent before;
  Extent atom;
  std::vector<OpenGroup> opened(1);  // The first is the whole expression.
  while (!expression.empty()) {
    const std::string_view token = first_token(expression);
    expression.remove_prefix(token.size());
    if (std::string_view("*?+{").find(token[0]) != std::string_view::npos) {
      atom = repeated(atom, token);
    } else if (token == ")" && opened.size() > 1) {
      const OpenGroup group = opened.back();
      opened.pop_back();
      before += atom;
      before.anchors = std::max(before.anchors, group.anchors);
      atom = before - group.start;
      before = group.start;
    } else {
      before += atom;
      if (token == "(") opened.push_back({before});
      if (token == "|") {
        OpenGroup& group = opened.back();
        group.anchors = std::max(group.anchors, std::exchange(before.anchors, group.start.anchors));
      }
      atom = extent_of(token);
    }
    require_filter_within(opened.size() - 1, kDeepestFilter, "levels of parentheses");
    require_filter_within(before.characters + atom.characters, kLongestFilter,
                          "characters once its repetitions are written out");
    require_filter_within(before.operators + atom.operators, kMostOperators,
                          "operators once its repetitions are written out");
    require_filter_within(before.anchors + atom.anchors, kMostAnchors,
                          "anchors, such as ^ and $, in one alternative");
  }
}

FilterTimeLimit::FilterTimeLimit() {
  struct sigaction action {};
  action.sa_handler = end_as_too_slow;
  setitimer(ITIMER_PROF, &kCpuShare, &earlier_timer_);
  sigaction(SIGPROF, &action, &earlier_action_);
}

FilterTimeLimit::~FilterTimeLimit() {
  renew();  // So that it cannot expire between the next two calls.
  sigaction(SIGPROF, &earlier_action_, nullptr);
  setitimer(ITIMER_PROF, &earlier_timer_, nullptr);
}

void FilterTimeLimit::renew() { setitimer(ITIMER_PROF, &kCpuShare, nullptr); }

}  // namespace cumem
