#include "support/symbols.hpp"

#include <algorithm>
#include <latent/io/line_reader.hpp>
#include <map>

#include "support/input.hpp"
#include "support/words.hpp"

namespace examples {
namespace {

constexpr std::string_view symbol_separators = " \t,;";

/// Each line, or each FASTA record's lines together.
std::vector<std::string> read_sequence_texts(std::istream& stream, const SymbolOptions& options) {
  latent::detail::LineReader reader(stream);
  std::vector<std::string> texts;
  for (bool fasta = false; reader.next_line();) {
    const std::string line = normalize_text(latent::detail::trim(reader.rest()), options.keep_case);
    fasta = fasta || (texts.empty() && line.starts_with('>'));
    if (texts.empty() || (!options.join && (!fasta || line.starts_with('>')))) texts.emplace_back();
    if (!fasta && !texts.back().empty()) texts.back() += ' ';
    if (!fasta || !line.starts_with('>')) texts.back() += line;
  }
  return texts;
}

template <std::invocable<std::string_view> Visit>
void for_each_symbol(std::string_view text, bool words, const Visit& visit) {
  const auto continues_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  while (!(text = words ? latent::detail::trim(text, symbol_separators) : text).empty()) {
    const std::size_t size = words ? std::min(text.find_first_of(symbol_separators), text.size())
                                   : std::find_if_not(text.begin() + 1, text.end(), continues_character) - text.begin();
    visit(text.substr(0, size));
    text.remove_prefix(size);
  }
}

bool holds_only_numbers(std::string_view text) {
  bool numbers = true;
  for_each_symbol(text, true, [&](std::string_view word) {
    numbers = numbers && word.size() <= 6 && latent::detail::parse<int>(word);
  });
  return numbers;
}

}  // namespace

Symbols read_symbols(const std::filesystem::path& path, SymbolOptions options) {
  const std::vector<std::string> texts =
      read_input(path, [&](std::istream& stream) { return read_sequence_texts(stream, options); });
  options.words = options.words || std::ranges::all_of(texts, holds_only_numbers);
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
