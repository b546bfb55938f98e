#include "support/symbols.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <latent/io/fasta.hpp>
#include <map>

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
  Lines lines{std::vector<std::string>(options.table.transpose ? columns.size() : frame.rows()), between_cells};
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
  if (columns.size() == 1 && !repeats && !options.table.transpose)
    lines.separators = options.words ? between_words : "";
  return lines;
}

/// By its first lines: it has a header, or its columns differ in type. Rows of two are too short to be sequences.
bool looks_like_table(std::string_view text, const latent::CsvOptions& options) try {
  constexpr int enough_lines = 30;
  std::size_t size = 0;
  for (int line = 0; line < enough_lines && size < text.size(); ++line) size = text.find('\n', size) + 1;
  const latent::Frame top(latent::Text(std::string(text.substr(0, size))), options);
  const std::vector<Index> numbers = top.chosen({latent::ColumnType::number});
  return top.has_header() || (size < text.size() && (top.cols() == 2 || (!numbers.empty() && !top.labels().empty())));
} catch (const latent::InvalidInput&) {
  return false;  // sequences may differ in length
}

Lines read_lines(const latent::Text& text, const SymbolOptions& options, bool could_be_table) {
  const latent::CsvOptions& csv = options.table.csv;
  if (csv.separator != 0 || csv.header == latent::Header::present || !csv.columns.empty() || !csv.ignored.empty() ||
      options.table.transpose || (could_be_table && looks_like_table(text.view(), csv)))
    return lines_of(latent::Frame(text, csv), options);
  Lines lines{{}, options.words ? between_words : "", csv.header != latent::Header::absent};
  std::istringstream stream = stream_of(text);
  for (latent::LineReader reader(stream); reader.next_line();)
    lines.texts.push_back(normalize_text(latent::trim(reader.rest()), options.keep_case));
  return lines;
}

/// Numbers are words, whatever the options say, and 2.0e+00 is 2. Up to three short first lines are titles if they hold
/// other words above numbers, or if words are used again and again and theirs are not.
void settle_words(Lines& lines, const SymbolOptions& options) {
  const std::string_view separators = lines.separators.empty() ? between_words : lines.separators;
  std::vector<std::string>& texts = lines.texts;
  // A long run of digits is a sequence of characters.
  const auto is_number = [](std::string_view word) {
    return latent::parse<double>(word) && (word.size() <= 6 || word.find('.') != std::string_view::npos);
  };
  const Index top = lines.may_have_titles ? std::min<Index>(3, std::ssize(texts) - 1) : 0;
  std::map<std::string_view, Index> body;
  Index count = 0;
  Index numbers = 0;
  for (Index i = std::max<Index>(top, 0); i < std::ssize(texts); ++i) {
    for_each_symbol(texts[i], separators, [&](std::string_view word) {
      ++count;
      numbers += is_number(word) ? 1 : 0;
      if (numbers > 0 || options.words) ++body[word];
    });
  }
  const bool are_numbers = 10 * numbers > 9 * count;
  if (!are_numbers && !options.words) return;
  Index titles = 0;
  for (bool is_title = true; is_title && titles < top && texts[titles].size() <= 100; titles += is_title ? 1 : 0) {
    bool is_foreign = false;
    bool recurs = false;
    for_each_symbol(texts[titles], separators, [&](std::string_view word) {
      is_foreign = is_foreign || !is_number(word);
      recurs = recurs || body.contains(word);
    });
    is_title = are_numbers ? is_foreign : !recurs && count >= 10 * std::ssize(body);
    if (is_title) std::cout << "Set aside " << latent::excerpt(texts[titles]) << ": a title\n";
  }
  const bool are_few = options.words && 2 * std::ssize(body) <= count;
  texts.erase(texts.begin(), texts.begin() + titles);
  std::erase_if(texts, [&](std::string_view line) { return latent::trim(line, separators).empty(); });
  lines.separators = separators;
  for (std::string& text : are_numbers ? std::span(texts) : std::span<std::string>()) {
    std::string plain;
    for_each_symbol(text, separators, [&](std::string_view word) {
      const double number = latent::parse<double>(word).value_or(0.5);
      const bool is_whole = number == std::floor(number) && std::abs(number) < 1e15;
      require(is_whole || (are_few && !latent::is_missing(word)), latent::excerpt(word),
              " is not a whole number; an HMM of symbols cannot take real numbers or missing values");
      plain += (is_whole ? std::to_string(std::llround(number)) : std::string(word)) + separators[0];
    });
    text = plain;
  }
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
    settle_words(lines, options);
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
