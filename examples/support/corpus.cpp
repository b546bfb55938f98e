#include "support/corpus.hpp"

#include <algorithm>
#include <latent/io.hpp>
#include <map>
#include <regex>
#include <unordered_map>

#include "support/input.hpp"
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
  void add_line(const LineReader& reader) {
    for (std::string& word : words_in_line(reader)) {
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
    counter.add_line(reader);
    counter.end_document("line " + std::to_string(reader.line_number()));
  }
  return counter.finish();
}

Corpus read_text_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder); entry != fs::end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path());
    }
  }
  std::sort(files.begin(), files.end());
  WordCounter counter;
  for (const fs::path& file : files) {
    read_input(file, [&](std::istream& stream) {
      for (LineReader reader(stream); reader.next_line();) counter.add_line(reader);
    });
    counter.end_document(file.lexically_relative(folder).generic_string());
  }
  return latent::naming_file(folder, [&] { return counter.finish(); });
}

/// By the extension or, for the formats that usually end in .txt, by the first lines.
std::string guess_format(const fs::path& path, std::string_view bytes) {
  const std::map<std::string, std::string> by_extension{{".mtx", "mtx"}, {".npy", "npy"},   {".csv", "csv"},
                                                        {".tsv", "csv"}, {".ldac", "ldac"}, {".uci", "uci"}};
  if (const auto known = by_extension.find(extension_of(path)); known != by_extension.end()) return known->second;
  std::istringstream head{std::string(bytes.substr(0, 4096))};
  LineReader reader(head, "#");
  if (!reader.next_line()) return "text";
  if (latent::ascii_lower(reader.rest()).starts_with("%%matrixmarket")) return "mtx";
  std::string lines(reader.rest());
  for (int more = 0; more < 9 && reader.next_line(); ++more) lines += reader.rest();
  if (lines.find_first_not_of("0123456789:.- \t") != std::string::npos) return "text";
  return lines.find(':') == std::string::npos ? "uci" : "ldac";
}

fs::path vocabulary_beside(const fs::path& counts) {
  const std::string name = std::regex_replace(counts.filename().string(), std::regex(R"((\.\w+)?(\.gz)?$)"), "");
  const fs::path file =
      counts.parent_path() / (name.starts_with("docword") ? "vocab" + name.substr(7) + ".txt" : name + ".vocab.txt");
  return fs::exists(file) ? file : fs::path();
}

Corpus read_counts(std::istream& stream, const std::string& format, std::vector<std::string> vocabulary) {
  Corpus corpus{.vocabulary = std::move(vocabulary)};
  if (format == "uci") corpus.counts = latent::read_uci<float>(stream);
  if (format == "ldac") corpus.counts = latent::read_ldac<float>(stream, std::ssize(corpus.vocabulary));
  if (format == "mtx") corpus.counts = latent::read_matrix_market<float>(stream);
  if (format == "npy") corpus.counts = latent::read_npy<float>(stream).sparseView();
  if (format == "csv") {
    latent::Table<float> table = latent::read_table<float>(stream);
    corpus.counts = table.values.sparseView();
    corpus.document_names = std::move(table.row_names);
    if (corpus.vocabulary.empty()) corpus.vocabulary = std::move(table.column_names);
  }
  require(corpus.vocabulary.empty() || std::ssize(corpus.vocabulary) == corpus.counts.cols(), "has ",
          corpus.counts.cols(), " words, but its vocabulary has ", corpus.vocabulary.size());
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
  return read_input(words, [](std::istream& stream) { return latent::read_vocabulary(stream); });
}

Corpus read_corpus(const fs::path& path, const CorpusOptions& options) {
  if (fs::is_directory(path)) return read_text_folder(path);
  std::vector<std::string> vocabulary = vocabulary_of(path, options);
  return read_input(path, [&](std::istringstream& stream) {
    const std::string format = options.format == "auto" ? guess_format(path, stream.view()) : options.format;
    if (format != "text") return read_counts(stream, format, std::move(vocabulary));
    require(options.vocabulary.empty(), "is text, but --vocabulary is for count files");
    return read_text_lines(stream);
  });
}

}  // namespace examples
