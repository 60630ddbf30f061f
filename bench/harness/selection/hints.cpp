#include "bench/harness/selection/hints.h"

#include <algorithm>
#include <cctype>
#include <unordered_set>

namespace cumem {
namespace {

// A filter with more was written by a program.
constexpr std::size_t kMostTerms = 12;
constexpr std::size_t kLongestTerm = 64;
constexpr std::size_t kNearestShown = 3;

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
  const auto ends_term = [](unsigned char letter) {
    return std::isalnum(letter) == 0 &&
           !has_text("_-: ", std::string(1, static_cast<char>(letter)));
  };
  std::ranges::replace_if(filter, ends_term, '/');
  Names terms;
  for (const std::string& term : split(filter, '/')) {
    const bool is_new = std::ranges::count(terms, term) == 0;
    if (is_new && folded(term).size() > 1 && term.size() <= kLongestTerm) terms.push_back(term);
    if (terms.size() == kMostTerms) break;
  }
  return terms;
}

// Until `visit` returns true. Returns whether it did.
template <class Visit>
bool any_part(std::string_view name, Visit visit) {
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find('/', start), name.size());
    if (visit(name.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

bool has_one_of(const std::string& name, const Names& parts) {
  return any_part(name,
                  [&](std::string_view part) { return std::ranges::count(parts, part) != 0; });
}

Names distinct_parts(const Names& names) {
  std::unordered_set<std::string_view> seen;
  Names parts;
  for (const std::string& name : names) {
    any_part(name, [&](std::string_view part) {
      if (seen.insert(part).second) parts.emplace_back(part);
      return false;
    });
  }
  return parts;
}

// The entries of the longest word in a term, so that "cudaMemcpyAsync" is known by "memcpy".
SearchWords entries_in(const std::string& term, const SearchWords& words) {
  SearchWords found;
  for (const SearchWord& entry : words) {
    const std::string word = folded(entry.word);
    if (!has_text(folded(term), word)) continue;
    if (!found.empty() && word.size() > folded(found[0].word).size()) found.clear();
    if (found.empty() || word == folded(found[0].word)) found.push_back(entry);
  }
  return found;
}

Names parts_of(const SearchWords& entries) {
  Names parts;
  for (const SearchWord& entry : entries) parts.emplace_back(entry.part);
  return parts;
}

// A term that is itself a part of names, such as a loader with "pinned" in its name, is meant so.
SearchWords meaning_of(const std::string& term, const Names& parts, const SearchWords& words) {
  const auto is_term = [&term](const std::string& part) { return folded(part) == folded(term); };
  return std::ranges::any_of(parts, is_term) ? SearchWords() : entries_in(term, words);
}

Names families_described_by(const std::string& term) {
  Names families;
  for (const Family& family : all_families()) {
    const std::string text = lower_case(" " + family.title + " " + family.summary);
    if (has_text(text, " " + lower_case(term))) families.push_back(family.name);
  }
  return families;
}

// The parts of names that a term may stand for.
Names parts_like(const std::string& term, const Names& parts, const SearchWords& words) {
  if (Names meant = parts_of(meaning_of(term, parts, words)); !meant.empty()) return meant;
  const std::string word = folded(term);
  Names holding;
  Names closest;
  std::size_t least = word.size() / 3;
  for (const std::string& part : parts) {
    if (has_text(folded(part), word) && holding.size() < kMostTerms) holding.push_back(part);
    const std::size_t distance = edit_distance(word, folded(part));
    if (distance < least) closest.clear();
    if (distance <= least && closest.size() < kMostTerms) closest.push_back(part);
    least = std::min(least, distance);
  }
  if (!closest.empty() && (least == 0 || holding.empty())) return closest;
  return holding.empty() ? families_described_by(term) : holding;
}

// The first few of the names that have a part of the most `wanted` sets.
Names nearest_names(const Names& names, const std::vector<Names>& wanted) {
  Names nearest;
  std::ptrdiff_t most = 0;
  for (const std::string& name : names) {
    const auto met = std::ranges::count_if(
        wanted, [&name](const Names& parts) { return has_one_of(name, parts); });
    if (met > most) nearest.clear();
    if (met >= most && nearest.size() < kNearestShown) nearest.push_back(name);
    most = std::max(most, met);
  }
  return nearest;
}

// "size:3MiB" is in no name until a flag adds it.
Notes flags_that_add(const Names& terms, const Names& parts) {
  std::vector<FamilyFlag> flags = {{.name = "cumem_sizes", .adds = "size:"}};
  for (const Family& family : all_families()) {
    flags.insert(flags.end(), family.flags.begin(), family.flags.end());
  }
  Notes hints;
  for (const std::string& term : terms) {
    const auto starts_with_term = [&term](const std::string& part) {
      return part.starts_with(term);
    };
    if (std::ranges::any_of(parts, starts_with_term)) continue;
    for (const FamilyFlag& flag : flags) {
      if (flag.adds.empty() || !term.starts_with(flag.adds)) continue;
      hints.push_back(fmt::format("no name has {}, which takes --{}={}", in_quotes(term), flag.name,
                                  term == flag.adds ? "..." : term.substr(flag.adds.size())));
    }
  }
  return hints;
}

}  // namespace

Notes word_hints(const std::string& filter, const Names& names, const SearchWords& words) {
  Names terms = terms_of(filter);
  std::erase_if(terms,
                [&words](const std::string& term) { return entries_in(term, words).empty(); });
  const Names parts = terms.empty() ? Names() : distinct_parts(names);
  Notes hints;
  for (const std::string& term : terms) {
    const SearchWords entries = meaning_of(term, parts, words);
    if (entries.empty()) continue;
    const Names meant = parts_of(entries);
    hints.push_back(fmt::format("for {}, names have the {} {}, as in {}", in_quotes(term),
                                entries[0].kind, joined(meant, " or "),
                                nearest_names(names, {meant}).at(0)));
  }
  return hints;
}

std::string hint_for_no_match(const std::string& filter, const Names& names,
                              const SearchWords& words) {
  const Names terms = terms_of(filter);
  const Names parts = distinct_parts(names);
  Notes hints = word_hints(filter, names, words);
  for (std::string& hint : flags_that_add(terms, parts)) hints.push_back(std::move(hint));
  std::vector<Names> wanted;
  for (const std::string& term : terms) {
    if (Names like = parts_like(term, parts, words); !like.empty()) wanted.push_back(like);
  }
  hints.push_back((wanted.empty() ? "names look like " : "the nearest are ") +
                  joined(nearest_names(names, wanted)));
  hints.emplace_back("--benchmark_list_tests shows all");
  return joined(hints, "; ");
}

}  // namespace cumem
