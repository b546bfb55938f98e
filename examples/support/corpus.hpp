#pragma once

#include <filesystem>
#include <latent/core/types.hpp>
#include <string>
#include <vector>

#include "support/table_options.hpp"

namespace examples {

struct Corpus {
  latent::SparseMatrix<float> counts = {};
  /// Empty for a count file that came without one.
  std::vector<std::string> vocabulary = {};
  /// Empty if the documents just have numbers.
  std::vector<std::string> document_names = {};
  bool from_text = false;
  /// Folders of CSR arrays, if the counts stay on disk. `counts` then has no rows.
  std::vector<std::filesystem::path> shards = {};
};

struct CorpusOptions {
  /// auto, text, uci, ldac, mtx, npy or csv.
  std::string format = "auto";
  /// A count file's words. By default vocab.NAME.txt beside docword.NAME.txt, NAME.vocab.txt or NAME.vocab.
  std::string vocabulary = {};
  TableOptions table = {};
  /// How many words a saved model has. A short file may use any of them.
  latent::Index known_words = 0;
};

/// The format that the options name, or else the one that a file seems to have.
std::string format_of(const std::filesystem::path& path, const CorpusOptions& options);

/// A count file's words, or none.
std::vector<std::string> vocabulary_of(const std::filesystem::path& path, const CorpusOptions& options);

/// Reads a count file, a 10x folder, a text file or a table with a document on each line, or a folder of text files.
/// Any file may be gzipped.
Corpus read_corpus(const std::filesystem::path& path, const CorpusOptions& options = {});

/// Which words of a text are worth modelling.
struct Cutoffs {
  /// A file of words to leave out, "english" or "none".
  std::string stop_words = "english";
  /// 0 chooses from the corpus's size: 5, or fewer below 500 documents.
  latent::Index min_documents = 0;
  double max_share = 0.5;
  latent::Index max_words = 50000;
  /// Words that stay whatever the rules say.
  std::vector<std::string> keep = {};
};

/// The words that pass the cut-offs, in alphabetical order.
std::vector<std::string> choose_vocabulary(const Corpus& corpus, const Cutoffs& cutoffs = {});

/// Rearranges the counts' columns to follow `vocabulary`, and drops the words that are not in it.
void use_vocabulary(Corpus& corpus, const std::vector<std::string>& vocabulary);

}  // namespace examples
