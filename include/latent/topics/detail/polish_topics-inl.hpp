#pragma once

#include <algorithm>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/topics/detail/collapsed_pass.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/fold_in.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/polish_topics.hpp>
#include <limits>
#include <utility>

namespace latent::detail {

inline void check_options(const TopicPolishOptions& options) {
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
}

/// The topics as V x padded k, each mixed with the corpus's word distribution so that no word is barred from it.
template <Real S>
TopicRows softened_topics(const Workers& workers, const Matrix<S>& topics, const CorpusSummary& corpus) {
  constexpr double softening = 0.1;
  const Vector<double> scales = tabulate(topics.rows(), [&](Index j) {
    return (1 - softening) * inverse_or_zero(sum_over(topics.cols(), [&](Index w) { return topics(j, w); }));
  });
  TopicRows result = zeros<TopicRows>(workers, topics.cols(), padded(topics.rows()));
  workers.for_blocks(topics.cols(), 256, [&](Range words) {
    for (Index w = words.begin; w < words.end; ++w) {
      // The bound keeps a word of vanishing weight from underflowing in every topic.
      const double common =
          corpus.word_counts[w] > 0 ? std::max(softening * corpus.word_counts[w] / corpus.tokens, 1e-25) : 0;
      for (Index j = 0; j < topics.rows(); ++j) result(w, j) = static_cast<float>(scales[j] * topics(j, w) + common);
    }
  });
  return result;
}

/// Each document's tokens by topic (n x padded k), after a few sweeps against fixed topics.
template <Real S>
TopicRows fold_in_corpus(const Workers& workers, const SparseSource<S>& counts, const TopicRows& word_topics, Index k,
                         const TopicPriors& priors) {
  constexpr Index sweeps = 2;
  TopicRows result(counts.rows(), word_topics.cols());
  counts.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
    workers.for_blocks(chunk.rows(), 32, [&](Range rows) {
      FoldIn document(k, priors);
      for (Index i = rows.begin; i < rows.end; ++i) {
        const auto [words, values, size] = chunk.row(i);
        document.clear();
        for (Index e = 0; e < size; ++e) document.add_padded(values[e], row_of(word_topics, words[e]));
        std::copy_n(document.solve(sweeps, 0).data(), result.cols(), row_of(result, first + i));
      }
    });
  });
  return result;
}

/// Sets some words' counts from the last two passes' sums. Returns the topics' sizes, then the movement in each.
inline RowVector<float> update_rows(Range words, const TopicRows& latest, const TopicRows& previous, float beta,
                                    TopicRows& by_word) {
  const Index width = latest.cols();
  RowVector<float> sums = RowVector<float>::Zero(2 * width);
  at_widest([&]<class Isa>() {
    for (Index w = words.begin; w < words.end; ++w) {
      for (Index j = 0; j < width; j += lane_count) {
        const Lanes<Isa, float> from = lanes<Isa>(&previous(w, j));
        const Lanes<Isa, float> to = lanes<Isa>(&latest(w, j));
        const Lanes<Isa, float> ahead = overshot(from, to);
        lanes<Isa>(&by_word(w, j)) = ahead + beta;
        lanes<Isa>(&sums[j]) += ahead;
        lanes<Isa>(&sums[width + j]) += abs(to - from);
      }
    }
  });
  return sums;
}

/// Sets the word side of `counts`, and returns the tokens that moved between the last two passes.
inline double update_words(const Workers& workers, const TopicRows& latest, const TopicRows& previous, double beta,
                           double used_words, TopicCounts& counts) {
  const Index width = latest.cols();
  const Vector<double> sums = workers.sum_blocks(latest.rows(), 256, [&](Range words) {
    const RowVector<float> part = update_rows(words, latest, previous, static_cast<float>(beta), counts.by_word);
    return tabulate(part.size(), [&](Index j) -> double { return part[j]; });
  });
  for (Index j = 0; j < counts.k; ++j) counts.inverse_sizes[j] = static_cast<float>(1 / (sums[j] + used_words * beta));
  return sum_over(width, [&](Index j) { return sums[width + j]; }) / 2;
}

/// Polishes the model in place. A topic that is all zero starts as the corpus's word distribution.
template <Real S>
void polish_topics(const Workers& workers, const SparseSource<S>& source, const CorpusSummary& corpus,
                   TopicModel<S>& model, const TopicPolishOptions& options) {
  const Index k = model.topics.rows();
  const double beta = model.priors.beta;
  const auto used_words = static_cast<double>(count_above(corpus.word_counts, 0));

  TopicRows word_sums = softened_topics(workers, model.topics, corpus);
  TopicCounts counts{k, TopicRows(word_sums.rows(), word_sums.cols()),
                     fold_in_corpus(workers, source, word_sums, k, model.priors),
                     RowVector<float>::Zero(word_sums.cols())};
  RowVector<double> sizes = column_sums(workers, counts.by_document);
  team_of(source).sum(sizes);
  const Vector<float> scales = tabulate(sizes.size(), [&](Index j) { return static_cast<float>(sizes[j]); });
  workers.for_blocks(word_sums.rows(), 256, [&](Range words) {
    for (Index w = words.begin; w < words.end; ++w)
      set_products(&word_sums(w, 0), scales.data(), &word_sums(w, 0), scales.size());
  });
  update_words(workers, word_sums, word_sums, beta, used_words, counts);

  Report& report = model.report;
  ++report.passes;
  report.iterations = 0;
  report.residual = 0;
  iterate(workers, {"polish", options.max_iterations}, report, [&] {
    TopicRows latest = collapsed_pass(workers, source, corpus.lengths, model.priors, counts);
    const double moved_before = report.residual;
    report.residual = update_words(workers, latest, word_sums, beta, used_words, counts) / corpus.tokens;
    word_sums = std::move(latest);
    ++report.passes;

    // Topics that start alike move little at first, but faster and faster.
    constexpr double rounding = 100 * std::numeric_limits<float>::epsilon();
    return report.residual <= std::min(options.tolerance, std::max(moved_before, rounding));
  });
  counts = {};
  const auto tokens = [&](Index w, Index j) { return corpus.word_counts[w] > 0 ? word_sums(w, j) + beta : 0; };
  set_topics(workers, k, tokens, corpus.word_counts, model);
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
TopicModel<S> polish_topics(const SparseSource<S>& counts, TopicModel<S> start, const TopicPolishOptions& options) {
  return with_workers(counts.team(), options.run, [&](const Workers& workers) {
    check_options(options);
    check_model(workers, start);
    check_columns("counts", counts.cols(), "the topics", start.topics.cols());
    start.report = {{.passes = 1}};
    detail::polish_topics(workers, counts, summarize_corpus(workers, counts), start, options);
    return start;
  });
}
LATENT_INSTANTIATE(polish_topics);

}  // namespace latent::detail::erased
