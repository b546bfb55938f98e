#include "support/symbols.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <latent/io/fasta.hpp>
#include <map>
#include <numeric>
#include <optional>
#include <sstream>

#include "support/input.hpp"
#include "support/words.hpp"

namespace examples {
namespace {

constexpr std::string_view symbol_separators = " \t,;\"";
constexpr std::ptrdiff_t most_titles = 3;

std::vector<std::string> read_lines(std::istream& stream, bool keep_case) {
  std::vector<std::string> lines;
  for (latent::LineReader reader(stream); reader.next_line();)
    lines.push_back(normalize_text(latent::trim(reader.rest()), keep_case));
  return lines;
}

template <std::invocable<std::string_view> Visit>
void for_each_symbol(std::string_view text, bool words, const Visit& visit) {
  const auto continues_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  while (!(text = words ? latent::trim(text, symbol_separators) : text).empty()) {
    const std::size_t size = words ? std::min(text.find_first_of(symbol_separators), text.size())
                                   : std::find_if_not(text.begin() + 1, text.end(), continues_character) - text.begin();
    visit(text.substr(0, size));
    text.remove_prefix(size);
  }
}

/// A line of whole numbers in any spelling, such as "2" or 2.0e+00, respelt plainly.
std::optional<std::string> as_whole_numbers(std::string_view line) {
  std::optional<std::string> plain = "";
  for_each_symbol(line, true, [&](std::string_view word) {
    const double number = latent::parse<double>(word).value_or(0.5);
    // A long run of digits is a sequence of characters.
    const bool is_run = word.size() > 6 && word.find('.') == std::string_view::npos;
    if (is_run || !(std::abs(number) < 1e6) || number != std::floor(number)) plain.reset();
    if (plain) *plain += std::to_string(static_cast<int>(number)) + ' ';
  });
  return plain;
}

/// Whether the lines are whole numbers, below at most a few of titles. If so, only the numbers are left.
bool keep_whole_numbers(std::vector<std::string>& lines) {
  std::vector<std::string> numbers;
  std::ptrdiff_t titles = 0;
  std::ptrdiff_t count = 0;
  for (const std::string& line : lines) {
    if (const auto plain = as_whole_numbers(line)) {
      count += std::ranges::count(numbers.emplace_back(*plain), ' ');
    } else if (!numbers.empty() || ++titles > most_titles || line.size() > 100) {
      return false;
    }
  }
  if (count <= titles) return false;
  if (titles > 0) std::cout << "Skipped " << titles << " lines of titles above the numbers.\n";
  lines = std::move(numbers);
  return true;
}

/// Where few words are used again and again, short first lines that hold none of them are titles.
void drop_titles_above_words(std::vector<std::string>& lines) {
  std::map<std::string_view, std::ptrdiff_t> last_line_of;
  std::ptrdiff_t count = 0;
  for (std::ptrdiff_t i = 0; i < std::ssize(lines); ++i) {
    for_each_symbol(lines[i], true, [&](std::string_view word) {
      last_line_of[word] = i;
      ++count;
    });
  }
  std::ptrdiff_t titles = 0;
  for (; titles < most_titles && titles + 1 < std::ssize(lines) && count >= 10 * std::ssize(last_line_of); ++titles) {
    std::ptrdiff_t words = 0;
    bool recurs = false;
    for_each_symbol(lines[titles], true, [&](std::string_view word) {
      ++words;
      recurs = recurs || last_line_of[word] >= std::min(most_titles, std::ssize(lines) - 1);
    });
    if (recurs || words > 10) break;
    std::cout << "Taken as a title: " << latent::excerpt(lines[titles]) << '\n';
  }
  lines.erase(lines.begin(), lines.begin() + titles);
}

/// Each line, or each FASTA record. Numbers are read as words.
std::vector<std::string> read_sequence_texts(std::istream& stream, SymbolOptions& options) {
  std::vector<std::string> texts = read_lines(stream, options.keep_case);
  const auto join = [&](char between) {
    std::string all;
    for (const std::string& text : texts) all += (all.empty() ? "" : std::string(1, between)) + text;
    return all;
  };
  const auto first = std::ranges::find_if(texts, [](const std::string& line) { return !line.starts_with(';'); });
  if (first != texts.end() && first->starts_with('>')) {
    std::istringstream records(join('\n'));
    texts = latent::read_fasta(records).letters;
    return options.join ? std::vector{std::accumulate(texts.begin(), texts.end(), std::string())} : texts;
  }
  const bool are_numbers = keep_whole_numbers(texts);
  options.words = options.words || are_numbers;
  if (options.words)
    std::erase_if(texts, [](std::string_view line) { return latent::trim(line, symbol_separators).empty(); });
  if (options.words && !are_numbers) drop_titles_above_words(texts);
  return options.join ? std::vector{join(' ')} : texts;
}

}  // namespace

Symbols read_symbols(const std::filesystem::path& path, SymbolOptions options) {
  const std::vector<std::string> texts =
      read_input(path, [&](std::istream& stream) { return read_sequence_texts(stream, options); });

  std::map<std::pair<std::size_t, std::string_view>, int> numbers;
  for (const std::string& text : texts)
    for_each_symbol(text, options.words, [&](std::string_view s) { numbers[{s.size(), s}] = 0; });
  Symbols symbols;
  for (auto& [key, number] : numbers) {
    number = static_cast<int>(symbols.names.size());
    symbols.names.emplace_back(key.second);
  }
  std::vector<int> all;
  for (const std::string& text : texts) {
    std::vector<int>& sequence = symbols.sequences.emplace_back();
    for_each_symbol(text, options.words,
                    [&](std::string_view s) { sequence.push_back(all.emplace_back(numbers[{s.size(), s}])); });
  }
  if (std::ranges::all_of(symbols.sequences, [](const auto& sequence) { return sequence.size() <= 1; }))
    symbols.sequences = {all};
  return symbols;
}

}  // namespace examples
