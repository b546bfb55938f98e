#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/linalg/whiten.hpp>
#include <limits>

namespace latent {

namespace detail {

template <Real S>
Whitening<S> whitening_from(const Eigenpairs<S>& pairs, double rounding) {
  const double least = rounding * positive_part(pairs.values[0]);
  const Vector<double> roots =
      entrywise(pairs.values, [&](double value) { return value > least ? std::sqrt(value) : 0; });
  const auto scaled_by = [&](const Vector<double>& scales) {
    return tabulate(pairs.vectors.rows(), roots.size(),
                    [&](Index i, Index j) { return static_cast<S>(pairs.vectors(i, j) * scales[j]); });
  };
  Whitening<S> whitening{scaled_by(entrywise(roots, inverse_or_zero)), scaled_by(roots), pairs.values, pairs.report};
  if (const Index positive = count_above(roots, 0); positive < roots.size()) {
    whitening.report.flag(FindingCode::too_many_components, "the second moment has only ", positive,
                          " positive eigenvalues; lower k from ", roots.size());
  }
  return whitening;
}
LATENT_INSTANTIATE(whitening_from);

LATENT_LINKED Whitening<double> full_whitening(const Matrix<double>& moment, const RowVector<double>& units,
                                               double rounding, Index most) {
  const Vector<double> roots = units.cwiseSqrt();
  const Vector<double> scales = entrywise(roots, inverse_or_zero);
  const auto all = whitening_from(eigenpairs(scaled_on_both_sides(moment, scales)), rounding);
  const Index rank = std::min(most, count_above(all.values, rounding * positive_part(all.values[0])));
  return {scaled_rows<double>(all.map.leftCols(rank), scales), scaled_rows<double>(all.inverse.leftCols(rank), roots),
          all.values.head(rank)};
}

}  // namespace detail

template <Real S>
Whitening<S> whiten(const SymmetricOperator<S>& moment, Index k, const EigenOptions& options) {
  return detail::whitening_from(top_eigenpairs(moment, k, options), 100 * std::numeric_limits<S>::epsilon());
}
LATENT_INSTANTIATE(whiten);

namespace detail::erased {

template <Real S>
Whitening<S> whiten(const Matrix<double>& moment, Index k, const EigenOptions& options) {
  const Workers workers(options.run);
  const Matrix<S>& m = moment.cast<S>();
  check_not_empty("the moment", m);
  check_entries(workers, "the moment", m, Sign::any);
  require(m.rows() == m.cols() && (m - m.transpose()).cwiseAbs().maxCoeff() <= 1e-5 * m.cwiseAbs().maxCoeff(),
          "the moment is ", m.rows(), " x ", m.cols(), " and not symmetric, but must be");
  return whiten(matrix_operator<S>(workers, m), k, {options.tolerance, options.max_passes, workers.run()});
}
LATENT_INSTANTIATE(whiten);

}  // namespace detail::erased
}  // namespace latent
