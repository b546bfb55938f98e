#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/linalg/whiten.hpp>
#include <latent/tensor/detail/decompose_moments.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/embed_words.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/detail/polish_topics-inl.hpp>
#include <latent/topics/fit_moment_topics.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/polish_topics.hpp>
#include <numbers>
#include <utility>

namespace latent::detail {

inline constexpr Index max_moment_topics = 250;

/// The sum over rows i of a_i (x) a_i (x) b_i, as `add_rotations` takes it.
inline Matrix<double> sum_of_outer_products(const Workers& workers, const Matrix<double>& a, const Matrix<double>& b) {
  constexpr Index block = 256;
  const Index k = a.cols();
  Matrix<double> sum = Matrix<double>::Zero(k * k, k);
  workers.for_blocks(k, 4, [&](Range slices) {
    Matrix<double> part = Matrix<double>::Zero(slices.size() * k, k);
    for (Index first = 0; first < a.rows(); first += block) {
      const Range rows{first, std::min(first + block, a.rows())};
      const Matrix<double> columns = rows_in(a, rows).transpose();
      add_outer_products(rows_in(columns, slices), columns, rows_in(b, rows).transpose(), part);
    }
    sum.middleRows(slices.begin * k, part.rows()) = part;
  });
  return sum;
}

/// E[x (x) x (x) x] over triples of different tokens of a document, with each word x mapped to its row of W. One pass.
///
/// A document with counts h, and y = W' h, has y^3 for all its triples. Those that use a token twice are taken off.
template <Real S>
Tensor<double> triple_moment(const Workers& workers, const SparseSource<S>& counts, const CorpusSummary& corpus,
                             const Matrix<double>& w) {
  const Index k = w.cols();
  Matrix<double> cubes = Matrix<double>::Zero(k * k, k);
  Matrix<double> by_word =
      Matrix<double>::Zero(w.rows(), k + 1);  // each word's weighted sum of y, and its weighted count
  double tokens = 0;
  counts.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
    const Matrix<double> y = product(workers, chunk, w);
    Matrix<double> counted(y.rows(), k + 1);
    for (Index i = 0; i < y.rows(); ++i) {
      const double length = corpus.lengths[first + i];
      const double weight = length > 2 ? pair_weight(length) * pair_weight(length - 1) : 0;
      set_scaled(weight, row_of(y, i), row_of(counted, i), k);
      counted(i, k) = weight;
      tokens += weight * length * (length - 1) * (length - 2);
    }
    cubes += sum_of_outer_products(workers, y, counted.leftCols(k));
    by_word += transposed_product(workers, chunk, counted);
  });
  team_of(counts).sum(cubes);
  team_of(counts).sum(by_word);
  tokens = team_of(counts).total(tokens);
  require(tokens > 0, "no document has three tokens, but third moments need some that do");
  const Matrix<double> repeats = sum_of_outer_products(workers, w, tabulate(w.rows(), k, [&](Index i, Index j) {
                                                         return by_word(i, j) - 2.0 / 3 * by_word(i, k) * w(i, j);
                                                       }));
  Tensor<double> moment({k, k, k});
  add_rotations(1 / (3 * tokens), cubes, moment);
  add_rotations(-1 / tokens, repeats, moment);
  return moment;
}

/// Under a Dirichlet prior, (alpha0 + 1) E[x x] - alpha0 m m = sum_j w_j a_j a_j' for the mean m, topics a_j and their
/// shares w_j; and the like correction of the third moment gives sum_j w_j a_j^3.
template <Real S>
TopicModel<S> topics_from_moments(const Workers& workers, const SparseSource<S>& counts, const CorpusSummary& corpus,
                                  Index k, double alpha0) {
  const double pairs = corpus.word_pairs.sum();
  require(pairs > 0, "no document has three tokens, but third moments need some that do");
  const Vector<double> scales = word_scales(corpus);
  const Matrix<float> mean = tabulate(
      scales.size(), [&](Index w) { return static_cast<float>(scales[w] * corpus.word_pairs[w] / std::sqrt(pairs)); });
  const SymmetricOperator<float> c = cooccurrence(workers, counts, corpus, scales);
  const auto apply = [&](const Matrix<float>& block) {
    Matrix<float> image = c.apply(block);
    add_product(image, -alpha0 / (alpha0 + 1), mean, transposed_product(workers, mean, block));
    return image;
  };
  const Eigenpairs<float> top =
      top_eigenpairs<float>(workers, {c.size, apply}, k, {.tolerance = 0.02, .max_passes = 30});
  Whitening<double> whitening =
      whitening_from<double>({(alpha0 + 1) / pairs * top.values, top.vectors.cast<double>(), top.report}, 1e-6);
  whitening.map = scaled_rows(std::move(whitening.map), scales);
  whitening.inverse = scaled_rows(std::move(whitening.inverse), entrywise(scales, inverse_or_zero));

  Tensor<double> third = triple_moment(workers, counts, corpus, whitening.map);
  third.values() *= (alpha0 + 1) * (alpha0 + 2) / 2;
  const RowVector<double> m = multiply(corpus.word_pairs.transpose(), whitening.map) / pairs;
  const Matrix<double> second =
      tabulate(k, k, [&](Index i, Index j) { return (i == j ? 1 : 0) + alpha0 / 3 * m[i] * m[j]; });
  add_rotations(-alpha0 / 2, outer_product(second, m), third);
  const MomentFit fit = decompose_whitened(workers, whitening, third);

  TopicModel<S> model{.report = {{.passes = 2}, spectrum_of(top), noise_floor(corpus, scales)}};
  model.report = report_for_rank(model.report, k);
  model.report.absorb(fit.report);
  model.report.residual = fit.report.residual;
  Matrix<double> shares = entrywise(fit.components, positive_part);
  const Vector<double> sums = row_sums(shares);
  shares =
      scaled_rows(std::move(shares), tabulate(k, [&](Index j) { return fit.weights[j] / std::max(sums[j], 1e-300); }));
  const bool is_void = largest_size(shares) == 0;
  set_topics(
      workers, k, [&](Index w, Index j) { return is_void ? corpus.word_counts[w] : shares(j, w); }, corpus.word_counts,
      model);
  return model;
}

/// The polish is biased where topics overlap. So if the corpus follows the model, as far as its moments show, a polish
/// that moved some topic by more than the estimate's sampling error has only added that bias.
template <Real S>
bool polish_overrode_evidence(const CorpusSummary& corpus, double alpha0, const TopicModel<S>& estimate,
                              const TopicModel<S>& polished) {
  const Index k = estimate.topics.rows();
  const TopicReport& report = estimate.report;
  if (report.status != Status::converged || report.eigenvalues[k] > 1.5 * report.noise_floor || report.residual > 0.15)
    return false;
  // The total variation of multinomial noise, which documents that mix their topics raise by sqrt(1 + alpha0).
  const Index words = corpus.word_counts.size();
  const double spread = sum_over(words, [&](Index w) { return std::sqrt(corpus.word_counts[w]); }) / corpus.tokens;
  return count_where(k, [&](Index j) {
           const double move =
               sum_over(words, [&](Index w) { return std::abs(polished.topics(j, w) - estimate.topics(j, w)); }) / 2;
           return move > spread * std::sqrt((1 + alpha0) / (2 * std::numbers::pi * estimate.weights[j]));
         }) > 0;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
TopicModel<S> fit_moment_topics(const SparseSource<S>& counts, Index k, const MomentTopicOptions& options) {
  return with_workers(counts.team(), options.run, [&](const Workers& workers) {
    check_topic_count(counts, k);
    check_between("k", k, 1, max_moment_topics, "the limit for third moments");
    check_at_least("alpha0", options.alpha0, 0.0);
    const TopicPriors priors{std::max(options.alpha0 / static_cast<double>(k), 1e-3), options.beta};
    const TopicPolishOptions polish{options.max_iterations, options.tolerance};
    check_priors(priors);
    check_options(polish);
    const CorpusSummary corpus = summarize_corpus(workers, counts);
    auto model = topics_from_moments(workers, counts, corpus, k, options.alpha0);
    model.priors = priors;
    if (!options.polish || model.report.status == Status::cancelled) return model;
    auto polished = model;
    detail::polish_topics(workers, counts, corpus, polished, polish);
    model.report.passes = polished.report.passes;
    return polished.report.status != Status::cancelled &&
                   polish_overrode_evidence(corpus, options.alpha0, model, polished)
               ? model
               : polished;
  });
}
LATENT_INSTANTIATE(fit_moment_topics);

}  // namespace latent::detail::erased
