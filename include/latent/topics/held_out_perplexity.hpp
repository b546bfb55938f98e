#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/topics/corpus.hpp>
#include <latent/topics/fold_in.hpp>
#include <latent/topics/model.hpp>
#include <utility>
#include <vector>

namespace latent {
namespace detail {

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

}  // namespace detail

/// The perplexity of `held_out` documents by document completion (Wallach, Murray, Salakhutdinov, Mimno 2009).
///
/// A document's tokens are listed by word; those at even places fit its proportions, and those at odd places are
/// scored. So that any program's topics are judged alike, only `model.topics` counts: words absent from `training` are
/// dropped, each topic is mixed with 1% of the training word distribution, and proportions get 100 sweeps of EM with a
/// pseudo-count of 0.1. Lower is better.
template <Real S, SparseData Training, SparseData HeldOut>
double held_out_perplexity(const TopicModel<S>& model, const Training& training, const HeldOut& held_out,
                           const Run& run = {}) {
  return detail::with_workers(team_of(training, held_out), run, [&](const Workers& workers) {
    const auto& seen = sparse_rows_of(training);
    const auto& unseen = sparse_rows_of(held_out);
    detail::check_topics(workers, model.topics);
    detail::check_columns("training", seen.cols(), "the topics", model.topics.cols());
    detail::check_columns("held_out", unseen.cols(), "the topics", model.topics.cols());

    constexpr double floor = 0.01;
    const detail::CorpusSummary corpus = detail::summarize_corpus(workers, seen);
    Matrix<double> word_topics = model.topics.transpose().template cast<double>();
    const RowVector<double> sums = detail::column_sums(workers, word_topics);
    for (Index w = 0; w < word_topics.rows(); ++w) {
      const double common = floor * corpus.word_counts[w] / corpus.tokens;
      for (Index j = 0; j < sums.size(); ++j) word_topics(w, j) = (1 - floor) * word_topics(w, j) / sums[j] + common;
    }

    Vector<double> total = Vector<double>::Zero(2);
    unseen.for_each_chunk([&](const auto& chunk, Index first) {
      detail::check_entries(workers, "held_out", chunk, detail::Sign::nonnegative, first);
      total += workers.sum_blocks(chunk.rows(), 16, [&](Range rows) {
        detail::FoldIn fold_in(word_topics.cols(), {.alpha = 0.1});
        Vector<double> sum = Vector<double>::Zero(2);
        for (Index i = rows.begin; i < rows.end; ++i) {
          sum += detail::complete_document(chunk.row(i), word_topics, corpus.word_counts, fold_in);
        }
        return sum;
      });
    });
    team_of(unseen).sum(total);
    detail::require(total[1] > 0, "held_out has no document with two known tokens, but needs one to be scored");
    return std::exp(-total[0] / total[1]);
  });
}

}  // namespace latent
