#include <algorithm>
#include <latent/core/top_indices.hpp>
#include <set>
#include <unordered_map>

#include "support/corpus.hpp"
#include "support/input.hpp"
#include "support/words.hpp"

namespace examples {
namespace {

std::vector<std::string> read_stop_words(const std::string& source) {
  if (source == "none") return {};
  if (source == "english") return english_stop_words();
  return read_input(source, [](std::istringstream& stream) { return split_words(stream.view()); });
}

}  // namespace

std::vector<std::string> choose_vocabulary(const Corpus& corpus, const Cutoffs& cutoffs) {
  using latent::Index;
  const std::vector<std::string> stop_list = read_stop_words(cutoffs.stop_words);
  const std::set<std::string> stop_words(stop_list.begin(), stop_list.end());
  const Index total = corpus.counts.rows();
  const Index fewest =
      cutoffs.min_documents > 0 ? cutoffs.min_documents : std::clamp<Index>(total / 100, total < 20 ? 1 : 2, 5);
  // In a handful of documents, a word that most of them use can still be their topic.
  const double most = std::max(cutoffs.max_share * static_cast<double>(total), 10.0);

  latent::Vector<double> documents = latent::Vector<double>::Zero(corpus.counts.cols());
  for (Index e = 0; e < corpus.counts.nonZeros(); ++e) ++documents[corpus.counts.innerIndexPtr()[e]];
  for (Index word = 0; word < documents.size(); ++word) {
    if (documents[word] > most || stop_words.contains(corpus.vocabulary[word])) documents[word] = 0;
  }
  std::set<std::string> chosen;
  for (const Index word : latent::top_indices(documents, cutoffs.max_words)) {
    if (documents[word] >= static_cast<double>(fewest)) chosen.insert(corpus.vocabulary[word]);
  }
  latent::require(
      !chosen.empty(),
      "no word is left after the cut-offs; see --min-documents and --max-share, or --format if this is not prose");
  chosen.insert(cutoffs.keep.begin(), cutoffs.keep.end());
  return {chosen.begin(), chosen.end()};
}

void use_vocabulary(Corpus& corpus, const std::vector<std::string>& vocabulary) {
  if (corpus.vocabulary == vocabulary) return;
  std::unordered_map<std::string_view, int> columns;
  for (int column = 0; column < std::ssize(vocabulary); ++column) columns.emplace(vocabulary[column], column);
  std::vector<Eigen::Triplet<float>> entries;
  for (int row = 0; row < corpus.counts.rows(); ++row) {
    for (latent::SparseMatrix<float>::InnerIterator entry(corpus.counts, row); entry; ++entry) {
      const auto column = columns.find(corpus.vocabulary[entry.col()]);
      if (column != columns.end()) entries.emplace_back(row, column->second, entry.value());
    }
  }
  corpus.counts.resize(corpus.counts.rows(), std::ssize(vocabulary));
  corpus.counts.setFromTriplets(entries.begin(), entries.end());
  corpus.vocabulary = vocabulary;
}

}  // namespace examples
