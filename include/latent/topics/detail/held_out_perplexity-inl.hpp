#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/fold_in.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/held_out_perplexity.hpp>
#include <latent/topics/model.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// How many of the first `tokens` places 0, 1, 2, ... are even.
inline double even_places(double tokens) { return std::floor(tokens / 2) + std::min(std::fmod(tokens, 2), 1.0); }

/// The log-likelihood of a document's odd tokens under the proportions that its even ones give, and their number.
template <Real S, std::integral I>
Vector<double> complete_document(Entries<S, I> document, const Matrix<double>& word_topics,
                                 const Vector<double>& training_counts, FoldIn& fold_in) {
  constexpr Index sweeps = 100;
  std::vector<std::pair<Index, double>> hidden;
  double place = 0;
  fold_in.clear();
  for (Index e = 0; e < document.size; ++e) {
    const Index word = document.columns[e];
    if (training_counts[word] == 0) continue;
    const double count = document.values[e];
    const double seen = even_places(place + count) - even_places(place);
    fold_in.add(seen, row_of(word_topics, word));
    hidden.emplace_back(word, count - seen);
    place += count;
  }
  fold_in.solve(sweeps, 0);
  const RowVector<double> proportions = fold_in.proportions();
  Vector<double> score = Vector<double>::Zero(2);
  for (const auto& [word, count] : hidden) {
    score[0] += count * std::log(dot(proportions.data(), row_of(word_topics, word), proportions.size()));
    score[1] += count;
  }
  return score;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
double held_out_perplexity(const TopicModel<S>& model, const SparseSource<S>& training, const SparseSource<S>& held_out,
                           const Run& run) {
  return with_workers(team_of(training, held_out), run, [&](const Workers& workers) {
    check_topics(workers, model.topics);
    check_columns("training", training.cols(), "the topics", model.topics.cols());
    check_columns("held_out", held_out.cols(), "the topics", model.topics.cols());

    constexpr double floor = 0.01;
    const CorpusSummary corpus = summarize_corpus(workers, training);
    Matrix<double> word_topics = model.topics.transpose().template cast<double>();
    const RowVector<double> sums = column_sums(workers, word_topics);
    for (Index w = 0; w < word_topics.rows(); ++w) {
      const double common = floor * corpus.word_counts[w] / corpus.tokens;
      for (Index j = 0; j < sums.size(); ++j) word_topics(w, j) = (1 - floor) * word_topics(w, j) / sums[j] + common;
    }

    Vector<double> total = Vector<double>::Zero(2);
    held_out.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
      check_entries(workers, "held_out", chunk, Sign::nonnegative, first);
      total += workers.sum_blocks(chunk.rows(), 16, [&](Range rows) {
        FoldIn fold_in(word_topics.cols(), {.alpha = 0.1});
        Vector<double> sum = Vector<double>::Zero(2);
        for (Index i = rows.begin; i < rows.end; ++i) {
          sum += complete_document(chunk.row(i), word_topics, corpus.word_counts, fold_in);
        }
        return sum;
      });
    });
    held_out.team().sum(total);
    require(total[1] > 0, "held_out has no document with two known tokens, but needs one to be scored");
    return std::exp(-total[0] / total[1]);
  });
}
LATENT_INSTANTIATE(held_out_perplexity);

}  // namespace latent::detail::erased
