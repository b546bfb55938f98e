#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/topics/fold_in.hpp>
#include <latent/topics/model.hpp>
#include <vector>

namespace latent {

struct InferenceOptions {
  Index max_iterations = 200;
  /// Stop when a sweep moves less than this share of the document's tokens to another topic.
  double tolerance = 1e-4;
  Run run = {};
};

namespace detail {

/// Each document's proportions, into the rows of `result`. `word_topics` is V x k, in either storage order.
template <SparseRows View, DenseInput WordTopics, class Result>
void infer_chunk(const Workers& workers, const View& chunk, const WordTopics& word_topics, const TopicPriors& priors,
                 const InferenceOptions& options, Result result) {
  using S = typename WordTopics::Scalar;
  workers.for_blocks(chunk.rows(), 16, [&](Range rows) {
    FoldIn document(word_topics.cols(), priors);
    RowVector<S> in_topics(word_topics.cols());
    for (Index i = rows.begin; i < rows.end; ++i) {
      const auto [words, values, size] = chunk.row(i);
      require(chunk.row(i).sum() <= 1e15, "a document has ", chunk.row(i).sum(), " tokens, but must have at most 1e15");
      document.clear();
      for (Index e = 0; e < size; ++e) {
        in_topics = word_topics.row(words[e]);
        require(in_topics.minCoeff() >= 0 && std::isfinite(in_topics.sum()), "the topics' column ", words[e],
                " is not finite and nonnegative, but must be");
        document.add(values[e], in_topics.data());
      }
      document.solve(options.max_iterations, options.tolerance);
      result.row(i) = document.proportions().cast<S>();
    }
  });
}

}  // namespace detail

/// The topic proportions (n x k, rows summing to 1) of documents (n x V counts), old or new.
///
/// They maximise the likelihood with the model's priors as pseudo-counts, which is a concave problem, solved by EM.
/// Words that the model never saw are ignored, and an empty document gets equal proportions. A sweep costs
/// O(k nonzeros); a short document reads only its own words' columns of the model, so a call has no O(V k) part.
template <Real S, SparseData Counts>
Matrix<S> infer_proportions(const TopicModel<S>& model, const Counts& counts, const InferenceOptions& options = {}) {
  return detail::with_workers(team_of(counts), options.run, [&](const Workers& workers) {
    const auto& source = sparse_rows_of(counts);
    detail::check_shapes(model);
    detail::check_columns("counts", source.cols(), "the topics", model.topics.cols());
    detail::check_at_least("max_iterations", options.max_iterations, Index{1});
    detail::check_at_least("tolerance", options.tolerance, 0.0);

    Matrix<S> result(source.rows(), model.topics.rows());
    Matrix<S> transposed;  // made only once there are enough words to pay for it
    source.for_each_chunk([&](const auto& chunk, Index first) {
      detail::check_entries(workers, "counts", chunk, detail::Sign::nonnegative, first);
      const auto rows = result.middleRows(first, chunk.rows());
      if (chunk.stored({0, chunk.rows()}).size <= chunk.cols()) {
        detail::infer_chunk(workers, chunk, model.topics.transpose(), model.priors, options, rows);
      } else {
        if (transposed.size() == 0) transposed = model.topics.transpose();
        detail::infer_chunk(workers, chunk, transposed, model.priors, options, rows);
      }
    });
    return result;
  });
}

/// The k topic proportions of one document, given as its tokens' word numbers in any order.
template <Real S>
Vector<S> infer_proportions(const TopicModel<S>& model, std::vector<Index> tokens,
                            const InferenceOptions& options = {}) {
  std::sort(tokens.begin(), tokens.end());
  std::vector<Index> words;
  std::vector<S> counts;
  for (const Index word : tokens) {
    detail::check_between("a token", word, 0, model.topics.cols() - 1, "the last word");
    if (words.empty() || words.back() != word) {
      words.push_back(word);
      counts.push_back(0);
    }
    ++counts.back();
  }
  const std::array<Index, 2> starts{0, std::ssize(words)};
  const MemoryRows document(SparseView(1, model.topics.cols(), starts.data(), words.data(), counts.data()));
  return infer_proportions(model, document, options).transpose();
}

}  // namespace latent
