#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/robust/detail/components.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <latent/robust/detail/peel_groups.hpp>
#include <latent/robust/detail/scores.hpp>
#include <latent/robust/detail/spectral_filter.hpp>
#include <latent/robust/robust_mean.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// The total variation distance between the kept rows and the clean ones can be no more than this.
inline double share_in_doubt(double epsilon, Index n, Index kept) {
  const double clean = (1 - epsilon) * static_cast<double>(n);
  return std::min(0.999, 1 - (static_cast<double>(kept) + clean - static_cast<double>(n)) /
                                 std::max(static_cast<double>(kept), clean));
}

inline Vector<double> indicator(const std::vector<Index>& rows, Index n) {
  Vector<double> weights = Vector<double>::Zero(n);
  for (const Index i : rows) weights[i] = 1;
  return weights;
}

/// In the reader's frame.
inline RobustMean<double> robust_mean(DenseReader& x, double epsilon, const RobustMeanOptions& options) {
  check_epsilon(epsilon);
  const bool is_known = options.covariance.size() > 0;
  require(is_known || !options.bounded, "bounded is set, but there is no covariance to be the bound");
  KeptRows kept(x, epsilon, is_known ? 2 : usual_allowance,
                is_known ? std::sqrt(options.covariance.cwiseAbs().maxCoeff()) : 0);
  RobustMean<double> model;
  RobustReport& report = model.report;
  const double slack = options.bounded ? 2 : 1;
  Matrix<double> directions =
      is_known ? spectral_filter(kept, whitening_map(options.covariance, x.cols(), x.unit()), slack, report)
               : peel_groups(kept, report);

  check_no_column_is_lost(x, kept.rows(), kept.variances(), report);
  const double top_deviation = std::sqrt(
      1.002 * components_of(kept, {Vector<double>::Ones(x.cols())}, std::min<Index>(4, x.cols()), 1e-3).variances[0]);
  score_rows(kept, std::move(directions), top_deviation, model);
  model.weights = indicator(kept.rows(), x.rows());
  report.passes = x.passes();
  report.residual = static_cast<double>(kept.dropped()) / static_cast<double>(x.place().total);
  report.top_deviation = x.unit() * top_deviation;
  // Two distributions within total variation t have means within sqrt(t / (1 - t)) times the sum of their deviations.
  const double doubt = std::max(0.0, share_in_doubt(epsilon, x.place().total, kept.size()));
  report.error_bound = 2 * report.top_deviation * std::sqrt(doubt / (1 - doubt));
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
RobustMean<S> robust_mean(const DenseSource& x, double epsilon, const RobustMeanOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) -> RobustMean<S> {
    DenseReader rows(workers, x);
    const RobustMean<double> model = detail::robust_mean(rows, epsilon, options);
    return in_units<S>(model, rows.origin() + rows.unit() * model.mean, rows.unit());
  });
}
LATENT_INSTANTIATE(robust_mean);

template <Real S>
Vector<S> outlier_scores(const RobustMean<S>& model, const DenseSource& x, const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) -> Vector<S> {
    DenseReader rows(workers, x);
    check_columns("X", x.cols(), "the mean", model.mean.size());
    RobustMean<double> centred = in_units<double>(model, RowVector<double>::Zero(x.cols()), 1);
    for (Matrix<double>* vectors : {&centred.directions, &centred.axes}) {
      if (vectors->size() == 0) vectors->resize(0, x.cols());
    }
    if (centred.scales.size() == 0) centred.scales.setOnes(x.cols());
    check_columns("directions", centred.directions.cols(), "the mean", x.cols());
    check_columns("axes", centred.axes.cols(), "the mean", x.cols());
    check_columns("scales", centred.scales.size(), "the mean", x.cols());
    rows.check_finite();
    rows.set_origin(model.mean.template cast<double>());
    return scores_from(distances_of(rows, all_indices(x.rows()), centred), centred).template cast<S>();
  });
}
LATENT_INSTANTIATE_OVERLOAD(outlier_scores, Vector<S>(const RobustMean<S>&, const DenseSource&, const Run&));

}  // namespace latent::detail::erased
