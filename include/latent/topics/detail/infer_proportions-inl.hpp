#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/topics/detail/fold_in.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/infer_proportions.hpp>
#include <latent/topics/model.hpp>
#include <vector>

namespace latent {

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

template <Real S>
Vector<S> infer_proportions(const TopicModel<S>& model, std::vector<Index> tokens, const InferenceOptions& options) {
  std::sort(tokens.begin(), tokens.end());
  std::vector<int> words;
  std::vector<S> counts;
  for (const Index word : tokens) {
    detail::check_between("a token", word, 0, model.topics.cols() - 1, "the last word");
    if (words.empty() || words.back() != word) {
      words.push_back(static_cast<int>(word));
      counts.push_back(0);
    }
    ++counts.back();
  }
  const std::array<int, 2> starts{0, static_cast<int>(words.size())};
  const MemoryRows document(SparseView(1, model.topics.cols(), starts.data(), words.data(), counts.data()));
  return infer_proportions(model, document, options).transpose();
}
LATENT_INSTANTIATE(infer_proportions);

namespace detail::erased {

template <Real S>
Matrix<S> infer_proportions(const TopicModel<S>& model, const SparseSource<S>& counts,
                            const InferenceOptions& options) {
  return with_workers(counts.team(), options.run, [&](const Workers& workers) {
    check_shapes(model);
    check_columns("counts", counts.cols(), "the topics", model.topics.cols());
    check_at_least("max_iterations", options.max_iterations, Index{1});
    check_at_least("tolerance", options.tolerance, 0.0);

    Matrix<S> result(counts.rows(), model.topics.rows());
    Matrix<S> transposed;  // made only once there are enough words to pay for it
    counts.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
      check_entries(workers, "counts", chunk, Sign::nonnegative, first);
      const auto rows = result.middleRows(first, chunk.rows());
      if (chunk.stored({0, chunk.rows()}).size <= chunk.cols()) {
        infer_chunk(workers, chunk, model.topics.transpose(), model.priors, options, rows);
      } else {
        if (transposed.size() == 0) transposed = model.topics.transpose();
        infer_chunk(workers, chunk, transposed, model.priors, options, rows);
      }
    });
    return result;
  });
}
LATENT_INSTANTIATE(infer_proportions);

}  // namespace detail::erased
}  // namespace latent
