#include "bench/harness/selection/hints.h"

#include <algorithm>
#include <set>

#include "bench/platform/regex.h"

namespace cumem {
namespace {

// A filter with more was written by a program.
constexpr std::size_t kMostTerms = 12;

// "Zero-copy" and "zero_copy" are one word.
std::string folded(std::string_view text) {
  std::string word = lower_case(text);
  std::erase_if(word, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return word;
}

bool has_text(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

// The stretches of plain text in a filter.
Names terms_of(std::string filter) {
  static const Regex plain("[[:alnum:]_: -]{2,64}");
  Names terms;
  for (Names found; terms.size() < kMostTerms && !(found = plain.groups_in(filter)).empty();) {
    filter.erase(0, filter.find(found[0]) + found[0].size());
    terms.push_back(found[0]);
  }
  return terms;
}

std::set<std::string> parts_of(const Names& names) {
  std::set<std::string> parts;
  for (const std::string& name : names) {
    for (std::string& part : split(name, '/')) parts.insert(std::move(part));
  }
  return parts;
}

// The first three of the names that have a part from the most of the `wanted` lists.
Names nearest_names(const Names& names, const std::vector<Names>& wanted) {
  Names nearest;
  std::ptrdiff_t most = 0;
  for (const std::string& name : names) {
    const Names own = split(name, '/');
    const auto met = std::ranges::count_if(wanted, [&own](const Names& parts) {
      return std::ranges::find_first_of(own, parts) != own.end();
    });
    if (met > most) nearest.clear();
    if (met >= most && nearest.size() < 3) nearest.push_back(name);
    most = std::max(most, met);
  }
  return nearest;
}

struct Meaning {
  std::string_view kind;
  Names parts;
};

// By the longest word in the term, so that "cudaMemcpyAsync" is known by "memcpy".
Meaning meaning_of(const std::string& term, const SearchWords& words) {
  Meaning meaning;
  std::string longest;
  for (const SearchWord& entry : words) {
    const std::string word = folded(entry.word);
    if (word.size() > longest.size() && has_text(folded(term), word)) {
      longest = word;
      meaning = {entry.kind};
    }
    if (word == longest) meaning.parts.emplace_back(entry.part);
  }
  return meaning;
}

// Those that have the term in them, or that differ from it by a few letters.
Names parts_like(const std::string& term, const std::set<std::string>& parts) {
  const std::string word = folded(term);
  std::size_t least = word.size() / 3;
  Names like;
  for (const std::string& part : parts) {
    std::size_t distance = edit_distance(word, folded(part));
    if (distance > 1 && has_text(folded(part), word)) distance = 1;
    if (distance < least) like.clear();
    if (distance <= least && like.size() < kMostTerms) like.push_back(part);
    least = std::min(least, distance);
  }
  return like;
}

}  // namespace

Notes word_hints(const std::string& filter, const Names& names, const SearchWords& words) {
  Notes hints;
  for (const std::string& term : terms_of(filter)) {
    const auto [kind, parts] = meaning_of(term, words);
    // A term such as read_pinned is itself a part of names.
    if (parts.empty() || parts_of(names).contains(term)) continue;
    hints.push_back(fmt::format("{} corresponds to the {} {}, as in {}", in_quotes(term), kind,
                                joined(parts, " or "), nearest_names(names, {parts}).at(0)));
  }
  return hints;
}

std::string hint_for_no_match(const std::string& filter, const Names& names,
                              const SearchWords& words) {
  std::vector<FamilyFlag> flags = {{.name = "cumem_sizes", .adds = "size:"}};
  for (const Family& family : all_families()) {
    flags.insert(flags.end(), family.flags.begin(), family.flags.end());
  }
  const std::set<std::string> parts = parts_of(names);
  Notes hints = word_hints(filter, names, words);
  std::vector<Names> wanted;
  for (const std::string& term : terms_of(filter)) {
    Names like = parts.contains(term) ? Names{term} : meaning_of(term, words).parts;
    if (like.empty()) like = parts_like(term, parts);
    if (!like.empty()) wanted.push_back(like);
    // "size:3MiB" is in no name until a flag adds it.
    if (std::ranges::any_of(parts, [&](const auto& part) { return part.starts_with(term); }))
      continue;
    for (const FamilyFlag& flag : flags) {
      if (flag.adds.empty() || !term.starts_with(flag.adds)) continue;
      hints.push_back(fmt::format("no name has {}, which takes --{}={}", in_quotes(term), flag.name,
                                  term == flag.adds ? "..." : term.substr(flag.adds.size())));
    }
  }
  hints.push_back((wanted.empty() ? "names look like " : "the nearest are ") +
                  joined(nearest_names(names, wanted)));
  hints.emplace_back("--benchmark_list_tests shows all");
  return joined(hints, "; ");
}

}  // namespace cumem
