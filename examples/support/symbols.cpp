#include "support/symbols.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <latent/io/fasta.hpp>
#include <map>

#include <ranges>
#include <set>

#include "support/input.hpp"
#include "support/words.hpp"

namespace examples {
namespace {

using latent::Index;
using latent::require;

/// Sequences as text. With no separators, each character is a symbol.
struct Lines {
  std::vector<std::string> texts;
  std::string_view separators;
  bool may_have_titles = false;
};

constexpr std::string_view between_words = " \t,;\"";
constexpr std::string_view between_cells = "\n";

template <std::invocable<std::string_view> Visit>
void for_each_symbol(std::string_view text, std::string_view separators, const Visit& visit) {
  const auto continues_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  while (!(text = latent::trim(text, separators)).empty()) {
    const std::size_t size = separators.empty()
                                 ? std::find_if_not(text.begin() + 1, text.end(), continues_character) - text.begin()
                                 : std::min(text.find_first_of(separators), text.size());
    visit(text.substr(0, size));
    text.remove_prefix(size);
  }
}

/// Each row is a sequence. So is a single column, if its cells repeat; otherwise each of them is one.
Lines lines_of(const latent::Frame& frame, const SymbolOptions& options) {
  const std::vector<Index> columns = frame.chosen({latent::ColumnType::number, latent::ColumnType::text});
  require(!columns.empty(), "it has no column of symbols");
  print_set_aside(frame.set_aside(columns));
  Lines lines{std::vector<std::string>(options.table.transpose ? columns.size() : frame.rows()), between_cells,
              !frame.has_header() && options.table.csv.header == latent::Header::detect};
  std::vector<bool> has_ended(lines.texts.size());
  for (Index c = 0; c < std::ssize(columns); ++c) {
    for (Index i = 0; const std::string& cell : frame.text(columns[c])) {
      const Index sequence = options.table.transpose ? c : i;
      // Shorter sequences end in missing cells. "None" is a likelier symbol than a mark of those.
      const bool is_gap = latent::is_missing(cell) && latent::ascii_lower(cell) != "none";
      require(is_gap ? !lines.texts[sequence].empty() : !has_ended[sequence], "line ", frame.line(i++),
              ": a symbol is missing");
      has_ended[sequence] = is_gap;
      if (!is_gap)
        lines.texts[sequence] += (lines.texts[sequence].empty() ? "" : "\n") + normalize_text(cell, options.keep_case);
    }
  }
  const std::vector<std::string> first = frame.text(columns[0]);
  const std::set<std::string> firsts(first.begin(), first.end());
  const bool repeats = 2 * std::ssize(firsts) <= frame.rows();
  require(columns.size() == 1 || !options.table.csv.columns.empty() || options.table.transpose ||
              (columns.size() > 3 && (repeats || frame.rows() < 10)),
          "its rows could be sequences, or one column could be; choose with --columns");
  if (columns.size() == 1 && !options.table.transpose && (!repeats || (options.words && !frame.has_header())))
    lines.separators = options.words ? between_words : "";
  return lines;
}

/// By its first lines: it has a header, or its columns differ in type. Rows of one or two are no sequences.
bool looks_like_table(std::string_view text, latent::CsvOptions options) {
  constexpr int enough_lines = 30;
  std::size_t size = 0;
  for (int line = 0; line < enough_lines && size < text.size(); ++line) size = text.find('\n', size) + 1;
  const latent::Text lines{std::string(text.substr(0, size))};
  // If it is refused only for want of knowing its header, it is a table.
  for (bool was_refused = false;; was_refused = true, options.header = latent::Header::absent) try {
      const latent::Frame top(lines, options);
      const bool is_mixed = !top.chosen({latent::ColumnType::number}).empty() && !top.labels().empty();
      return was_refused || top.has_header() || (size < text.size() && (top.cols() <= 2 || is_mixed));
    } catch (const latent::InvalidInput&) {
      if (was_refused) return false;  // sequences may differ in length
    }
}

Lines read_lines(const latent::Text& text, const SymbolOptions& options, bool could_be_table) {
  const latent::CsvOptions& csv = options.table.csv;
  if (csv.separator != 0 || csv.header == latent::Header::present || options.table.rearranges() ||
      (could_be_table && looks_like_table(text.view(), csv)))
    return lines_of(latent::Frame(text, csv), options);
  Lines lines{{}, options.words ? between_words : "", csv.header != latent::Header::absent};
  std::istringstream stream = stream_of(text);
  for (latent::LineReader reader(stream); reader.next_line();)
    lines.texts.push_back(normalize_text(latent::trim(reader.rest()), options.keep_case));
  return lines;
}

/// A long run of digits is a sequence of characters.
bool is_number(std::string_view word) {
  return latent::parse<double>(word) && (word.size() <= 6 || word.find('.') != std::string_view::npos);
}

/// How often each symbol occurs in these lines.
std::map<std::string_view, Index> count_symbols(std::span<const std::string> texts, std::string_view separators) {
  std::map<std::string_view, Index> counts;
  for (const std::string& text : texts)
    for_each_symbol(text, separators, [&](std::string_view symbol) { ++counts[symbol]; });
  return counts;
}

/// Numbers are words, whatever the options say, and 2.0e+00 is 2.
void respell_numbers(Lines& lines, bool may_be_real) {
  for (std::string& text : lines.texts) {
    std::string plain;
    for_each_symbol(text, lines.separators, [&](std::string_view word) {
      const double number = latent::parse<double>(word).value_or(NAN);
      const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p53;
      require(is_whole || (may_be_real && !latent::is_missing(word)), latent::excerpt(word),
              " is not a whole number; an HMM of symbols cannot take real numbers or missing values");
      plain += (is_whole ? std::to_string(std::llround(number)) : std::string(word)) + lines.separators[0];
    });
    text = plain;
  }
}

/// Up to three short first lines are titles if they hold other words above numbers, or if symbols are used again and
/// again and theirs are not.
void settle_symbols(Lines& lines, bool words) {
  constexpr Index most_titles = 3;
  constexpr Index sample = 1000;
  std::vector<std::string>& texts = lines.texts;
  const Index top = lines.may_have_titles ? std::clamp<Index>(std::ssize(texts) - 1, 0, most_titles) : 0;
  const auto body = std::span(texts).subspan(top, std::min<Index>(sample, std::ssize(texts) - top));
  Index count = 0;
  Index numbers = 0;
  for (const auto& [word, uses] : count_symbols(body, lines.separators.empty() ? between_words : lines.separators)) {
    count += uses;
    numbers += is_number(word) ? uses : 0;
  }
  const bool are_numbers = 10 * numbers > 9 * count;
  if (are_numbers && lines.separators.empty()) lines.separators = between_words;
  const auto known = count_symbols(std::span(texts).subspan(top), lines.separators);
  Index length = 0;
  for (const auto& [symbol, uses] : known) length += uses;
  const auto is_title = [&](const std::string& text) {
    if (text.size() > 100) return false;
    const auto counts = count_symbols({&text, 1}, lines.separators);
    const auto own = std::views::keys(counts);
    return are_numbers ? !std::ranges::all_of(own, is_number)
                       : length >= 10 * std::ssize(known) &&
                             std::ranges::none_of(own, [&](std::string_view symbol) { return known.contains(symbol); });
  };
  const auto first = std::find_if_not(texts.begin(), texts.begin() + top, is_title);
  for (const std::string& title : std::span(texts.begin(), first))
    std::cout << "Set aside " << latent::excerpt(title) << ": a title\n";
  const bool are_few = 2 * std::ssize(known) <= length;
  texts.erase(texts.begin(), first);
  std::erase_if(texts, [&](std::string_view line) { return latent::trim(line, lines.separators).empty(); });
  if (are_numbers) respell_numbers(lines, words && are_few);
}

Lines read_sequences(const std::filesystem::path& path, const SymbolOptions& options) {
  const latent::Text text = read_text(path, options.table.encoding);
  std::istringstream head{std::string(text.view().substr(0, 1U << 16U))};
  latent::LineReader reader(head, ";");
  const bool is_fasta = reader.next_line() && latent::trim(reader.rest()).starts_with('>');
  Lines lines;
  if (is_fasta) {
    std::istringstream records(normalize_text(text.view(), options.keep_case));
    lines = {latent::read_fasta(records).letters, options.words ? between_words : ""};
  } else {
    lines = read_lines(text, options, options.words || extension_of(path) == ".csv" || extension_of(path) == ".tsv");
    settle_symbols(lines, options.words);
  }
  if (!options.join) return lines;
  std::string all;
  for (const std::string& line : lines.texts)
    all += (all.empty() || is_fasta ? "" : lines.separators == between_cells ? "\n" : " ") + line;
  return {{all}, lines.separators};
}

}  // namespace

Symbols read_symbols(const std::filesystem::path& path, const SymbolOptions& options) {
  const Lines lines = latent::naming_file(path, [&] { return read_sequences(path, options); });

  std::map<std::pair<std::size_t, std::string_view>, int> numbers;
  for (const std::string& text : lines.texts)
    for_each_symbol(text, lines.separators, [&](std::string_view s) { numbers[{s.size(), s}] = 0; });
  Symbols symbols;
  for (auto& [key, number] : numbers) {
    number = static_cast<int>(symbols.names.size());
    symbols.names.emplace_back(key.second);
  }
  std::vector<int> all;
  for (const std::string& text : lines.texts) {
    std::vector<int>& sequence = symbols.sequences.emplace_back();
    for_each_symbol(text, lines.separators,
                    [&](std::string_view s) { sequence.push_back(all.emplace_back(numbers[{s.size(), s}])); });
  }
  if (std::ranges::all_of(symbols.sequences, [](const auto& sequence) { return sequence.size() <= 1; }))
    symbols.sequences = {all};
  return symbols;
}

}  // namespace examples
