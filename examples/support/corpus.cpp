#include "support/corpus.hpp"

#include <algorithm>
#include <latent/io.hpp>
#include <map>
#include <regex>
#include <unordered_map>

#include "support/input.hpp"
#include "support/matrix.hpp"
#include "support/results.hpp"
#include "support/tenx.hpp"
#include "support/words.hpp"

namespace examples {
namespace {

namespace fs = std::filesystem;
using latent::Index;
using latent::LineReader;
using latent::require;

/// Turns text into counts, a document at a time.
class WordCounter {
 public:
  void add(std::string_view text) {
    for (std::string& word : split_words(text)) {
      const auto [entry, is_new] = numbers_.try_emplace(word, std::ssize(numbers_));
      if (is_new) corpus_.vocabulary.push_back(std::move(word));
      ++document_[entry->second];
    }
  }

  void end_document(std::string name) {
    for (const auto& [word, count] : document_) entries_.emplace_back(corpus_.document_names.size(), word, count);
    document_.clear();
    corpus_.document_names.push_back(std::move(name));
  }

  Corpus finish() {
    require(!entries_.empty(), "holds no words; if it holds counts, name its format with --format");
    corpus_.counts.resize(std::ssize(corpus_.document_names), std::ssize(corpus_.vocabulary));
    corpus_.counts.setFromTriplets(entries_.begin(), entries_.end());
    return std::move(corpus_);
  }

 private:
  Corpus corpus_{.from_text = true};
  std::unordered_map<std::string, int> numbers_;
  std::map<int, float> document_;
  std::vector<Eigen::Triplet<float>> entries_;
};

Corpus read_text_lines(std::istream& stream) {
  WordCounter counter;
  for (LineReader reader(stream); reader.next_line();) {
    counter.add(reader.rest());
    counter.end_document("line " + std::to_string(reader.line_number()));
  }
  return counter.finish();
}

Corpus read_text_folder(const fs::path& folder, const std::string& encoding) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder); entry != fs::end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && !is_result(entry->path())) {
      files.push_back(entry->path());
    }
  }
  std::sort(files.begin(), files.end());
  WordCounter counter;
  for (const fs::path& file : files) {
    latent::naming_file(file, [&] {
      std::istringstream stream = stream_of(read_text(file, encoding));
      for (LineReader reader(stream); reader.next_line();) counter.add(reader.rest());
    });
    counter.end_document(file.lexically_relative(folder).generic_string());
  }
  return latent::naming_file(folder, [&] { return counter.finish(); });
}

/// By the extension or, for the formats that usually end in .txt, by the first lines.
std::string guess_format(const fs::path& path, std::string_view bytes) {
  const std::map<std::string, std::string> by_extension{{".mtx", "mtx"}, {".npy", "npy"},   {".csv", "csv"},
                                                        {".tsv", "csv"}, {".ldac", "ldac"}, {".lda-c", "ldac"},
                                                        {".uci", "uci"}};
  if (const auto known = by_extension.find(extension_of(path)); known != by_extension.end()) return known->second;
  std::istringstream head{std::string(bytes.substr(0, 4096))};
  LineReader reader(head, "#");
  if (!reader.next_line()) return "text";
  if (latent::ascii_lower(reader.rest()).starts_with("%%matrixmarket")) return "mtx";
  std::string lines(reader.rest());
  for (int more = 0; more < 9 && reader.next_line(); ++more) lines += reader.rest();
  if (lines.find_first_not_of("0123456789:.+-eE \t") != std::string::npos) return "text";
  return lines.find(':') == std::string::npos ? "uci" : "ldac";
}

fs::path vocabulary_beside(const fs::path& counts) {
  const std::string name = std::regex_replace(counts.filename().string(), std::regex(R"((\.\w+)?(\.gz)?$)"), "");
  const std::string own = name.starts_with("docword") ? "vocab" + name.substr(7) + ".txt" : name + ".vocab.txt";
  // gensim adds .vocab to the whole name, or puts it before .gz.
  for (const std::string& file :
       {own, counts.filename().string() + ".vocab", counts.stem().string() + ".vocab.gz", name + ".vocab"}) {
    if (fs::exists(counts.parent_path() / file)) return counts.parent_path() / file;
  }
  return {};
}

Corpus corpus_of(MatrixFile file) {
  Corpus corpus{file.sparse.cast<float>(), std::move(file.table.column_names), std::move(file.table.row_names)};
  if (file.sparse.rows() == 0) corpus.counts = file.table.values.sparseView().cast<float>();
  return corpus;
}

/// A table holds counts, unless it has a column of prose and few of numbers, which then are ids, years and the like.
Corpus corpus_of(latent::Frame&& frame, const CorpusOptions& options) {
  constexpr Index least_words = 3;
  constexpr Index least_vocabulary = 30;
  const bool is_asked = !options.table.csv.columns.empty();
  const Index numbers = std::ranges::count(frame.chosen({latent::ColumnType::number}), latent::ColumnType::number,
                                           [&](Index j) { return frame.type(j); });
  std::vector<Index> prose;
  Index most_words = 0;
  for (const Index j : frame.chosen({latent::ColumnType::text})) {
    Index words = 0;
    const Index sample = std::min<Index>(frame.rows(), 100);
    const std::vector<std::string> cells = frame.text(j);
    for (Index i = 0; i < sample; ++i) words += std::ssize(split_words(cells[i * frame.rows() / sample]));
    if (frame.type(j) == latent::ColumnType::text && (is_asked || words >= least_words * sample)) prose.push_back(j);
    most_words = std::max(most_words, words / sample);
  }
  if (prose.empty() || numbers >= least_vocabulary || options.format == "csv") {
    const bool has_header = frame.has_header();
    latent::Table<double> table = table_of(std::move(frame), options.table);
    if (!has_header && !options.table.transpose) table.column_names.clear();
    return corpus_of({std::move(table)});
  }
  require(is_asked || (prose.size() == 1 && most_words > numbers),
          "it could hold text or counts; name its column of text with "
          "--columns, or pass --format csv for counts");
  print_set_aside(frame.set_aside(prose));
  std::vector<std::vector<std::string>> texts(prose.size());
  std::ranges::transform(prose, texts.begin(), [&](Index j) { return frame.text(j); });
  WordCounter counter;
  for (Index i = 0; i < frame.rows(); ++i) {
    for (const std::vector<std::string>& cells : texts) counter.add(cells[i]);
    counter.end_document("line " + std::to_string(frame.line(i)));
  }
  return counter.finish();
}

/// If the options choose among the words, the corpus takes the `vocabulary` and keeps those that are left.
Corpus read_counts(std::istream& stream, const std::string& format, const CorpusOptions& options,
                   std::vector<std::string>& vocabulary) {
  Corpus corpus;
  if (format == "uci") corpus.counts = latent::read_uci<float>(stream);
  if (format == "ldac") corpus.counts = latent::read_ldac<float>(stream, std::ssize(vocabulary));
  if (format == "mtx") corpus.counts = latent::read_matrix_market<float>(stream);
  if (format == "npy") corpus.counts = latent::read_npy<float>(stream).sparseView();
  const bool has_known_words = !vocabulary.empty() || corpus.counts.cols() <= options.known_words;
  check_extent(std::max(corpus.counts.rows(), has_known_words ? 0 : corpus.counts.cols()), corpus.counts.nonZeros());
  if (!options.table.rearranges()) return corpus;
  MatrixFile file{.sparse = corpus.counts.cast<double>()};
  if (!options.table.transpose && std::ssize(vocabulary) == file.sparse.cols())
    file.table.column_names = std::exchange(vocabulary, {});
  arrange(file, options.table);
  return corpus_of(std::move(file));
}

Corpus read_file(const fs::path& path, const CorpusOptions& options, std::vector<std::string> vocabulary) {
  const bool is_binary = options.format == "npy" || (options.format == "auto" && extension_of(path) == ".npy");
  const latent::Text text = is_binary ? latent::Text("") : read_text(path, options.table.encoding);
  const std::string format = options.format != "auto"           ? options.format
                             : options.table.csv.separator != 0 ? "csv"
                                                                : guess_format(path, text.view());
  Corpus corpus;
  if (format == "csv") {
    latent::CsvOptions csv = options.table.csv;
    // Above prose, a row of single words is a header.
    csv.is_header = [](const std::vector<std::string>& cells) {
      return std::ranges::none_of(cells, [](const std::string& cell) { return cell.find(' ') != std::string::npos; });
    };
    corpus = corpus_of(latent::Frame(text, csv), options);
  } else if (std::istringstream stream = is_binary ? std::istringstream(read_bytes(path)) : stream_of(text);
             format == "text") {
    corpus = read_text_lines(stream);
  } else {
    corpus = read_counts(stream, format, options, vocabulary);
  }
  require(!corpus.from_text || options.vocabulary.empty(), "is text, but --vocabulary is for count files");
  if (corpus.from_text || vocabulary.empty()) return corpus;
  require(std::ssize(vocabulary) == corpus.counts.cols(), "has ", corpus.counts.cols(),
          " words, but its vocabulary has ", vocabulary.size(),
          std::ssize(vocabulary) == corpus.counts.rows() ? "; if its rows are the words, pass --transpose" : "");
  corpus.vocabulary = std::move(vocabulary);
  return corpus;
}

}  // namespace

std::string format_of(const fs::path& path, const CorpusOptions& options) {
  if (options.format != "auto") return options.format;
  std::string head(4096, '\0');
  head.resize(open_input(path)->read(head.data(), std::ssize(head)).gcount());
  return guess_format(path, head);
}

std::vector<std::string> vocabulary_of(const fs::path& path, const CorpusOptions& options) {
  const fs::path words = options.vocabulary.empty() ? vocabulary_beside(path) : fs::path(options.vocabulary);
  if (words.empty()) return {};
  return latent::naming_file(words, [&] {
    std::istringstream stream = stream_of(read_text(words, options.table.encoding));
    return latent::read_vocabulary(stream);
  });
}

Corpus read_corpus(const fs::path& path, const CorpusOptions& options) {
  if (is_10x_folder(path)) return corpus_of(read_matrix(path, options.table));
  if (fs::is_directory(path)) return read_text_folder(path, options.table.encoding);
  std::vector<std::string> vocabulary = vocabulary_of(path, options);
  return latent::naming_file(path, [&] { return read_file(path, options, std::move(vocabulary)); });
}

}  // namespace examples
