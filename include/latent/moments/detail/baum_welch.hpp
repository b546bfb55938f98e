#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/accelerate.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/forward_backward.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/hmm.hpp>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace latent::detail {

/// Added to every expected count, so that no later sequence is impossible.
inline constexpr double hmm_pseudo_count = 1e-6;

/// A model as one matrix of distributions' pieces: each state's initial probability, transitions and emissions on its
/// row.
inline Matrix<double> hmm_table(const Hmm& model) {
  const Index k = model.initial.size();
  return tabulate(k, 1 + k + model.emissions.cols(), [&](Index i, Index j) {
    return j == 0 ? model.initial[i] : j <= k ? model.transitions(i, j - 1) : model.emissions(i, j - 1 - k);
  });
}

/// The inverse, for a table of any positive counts.
inline Hmm hmm_from_counts(const Matrix<double>& table) {
  const Index k = table.rows();
  Hmm model{table.col(0), table.middleCols(1, k), table.rightCols(table.cols() - 1 - k)};
  model.initial /= model.initial.sum();
  model.transitions = as_distributions(model.transitions);
  model.emissions = as_distributions(model.emissions);
  return model;
}

/// The expected counts as a table, and the log-likelihood. `scratch` spares a long sequence's memory being asked for
/// anew.
inline std::pair<Matrix<double>, double> expected_counts(const Workers& workers, const Hmm& model,
                                                         const Sequences& sequences,
                                                         std::vector<Matrix<double>>& scratch) {
  const Index k = model.initial.size();
  const ForwardBackward recursions(model);
  const Index parts =
      std::clamp<Index>(std::min(sequences.length() / 2000, (Index{1} << 22) / model.emissions.size()), 1, 32);
  const Index block = divide_up(sequences.count(), parts);
  scratch.resize(parts);
  const HmmCounts counts = workers.sum_blocks(sequences.count(), block, [&](Range some) {
    HmmCounts sum = recursions.no_counts();
    Matrix<double>& filtered = scratch[some.begin / block];
    for (Index i = some.begin; i < some.end; ++i) {
      if (filtered.rows() < std::ssize(sequences[i]) || filtered.cols() != recursions.width())
        filtered.resize(std::ssize(sequences[i]), recursions.width());
      sum.log_likelihood += recursions.forward(sequences[i], filtered);
      if (std::isfinite(sum.log_likelihood)) recursions.backward(sequences[i], filtered, sum);
    }
    return sum;
  });
  const Matrix<double> emissions =
      tabulate(k, counts.emissions.rows(), [&](Index j, Index symbol) { return counts.emissions(symbol, j); });
  const Matrix<double> transitions =
      tabulate(k, k, [&](Index i, Index j) { return counts.transitions(i, j) * model.transitions(i, j); });
  // A few sequences say little about where others start, so the states' overall shares count as one more.
  const Vector<double> visits = row_sums(emissions);
  const Vector<double> starts =
      tabulate(k, [&](Index j) { return counts.initial[j] + visits[j] / static_cast<double>(sequences.length()); });
  return {entrywise(hmm_table({starts, transitions, emissions}), [](double count) { return count + hmm_pseudo_count; }),
          counts.log_likelihood};
}

/// Baum-Welch with Anderson's extrapolation, until a step promises under `tolerance` nats. It extrapolates the roots of
/// the probabilities, which cannot leave the simplex.
inline Hmm baum_welch(const Workers& workers, const Sequences& sequences, Hmm best, Index max_iterations,
                      double tolerance, std::string_view stage) {
  const Index k = best.initial.size();
  const auto length = static_cast<double>(sequences.length());
  const auto to_point = [](const Hmm& model) -> Vector<double> { return flattened(hmm_table(model)).cwiseSqrt(); };
  const HmmReport origin = best.report;
  std::vector<Matrix<double>> scratch;
  Hmm current;
  const auto step = [&](const Vector<double>& x) -> Step {
    const Index width = x.size() / k;
    current = hmm_from_counts(tabulate(k, width, [&](Index i, Index j) {
      return std::max(squared(x[i * width + j]), hmm_pseudo_count / (2 * length));
    }));
    const auto [counts, log_likelihood] = expected_counts(workers, current, sequences, scratch);
    if (!std::isfinite(log_likelihood)) return {x, std::numeric_limits<double>::infinity()};
    const Hmm next = hmm_from_counts(counts);
    const Matrix<double> before = hmm_table(current);
    const Matrix<double> after = hmm_table(next);
    const double gain = inner_product(
        counts, tabulate(k, width, [&](Index i, Index j) { return std::log(after(i, j) / before(i, j)); }));
    current.report = origin;
    current.report.residual = gain;
    current.report.log_likelihood = log_likelihood / length;
    return {to_point(next), -log_likelihood / length, gain, gain <= tolerance};
  };
  const Report run =
      accelerate(workers, to_point(best), {stage, max_iterations, 1e-12, 10}, step, [&] { best = current; });
  best.report.iterations = run.iterations;
  best.report.passes = origin.passes + run.iterations;
  best.report.forget_findings();  // they were about the start
  best.report.end_like(run);
  return best;
}

}  // namespace latent::detail
