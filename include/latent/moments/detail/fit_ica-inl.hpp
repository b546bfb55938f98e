#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/detail/quantile.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/ica_checks.hpp>
#include <latent/moments/detail/implicit_moment-inl.hpp>
#include <latent/moments/detail/orthogonal_ica.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/tensor/detail/diagnose.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/symmetric_als.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/fit_symmetric_cp.hpp>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

namespace latent::detail {

/// Up to this dimension the cumulant is formed, at d^4 / 4 operations a row. Above it each step is a pass.
inline constexpr Index most_explicit_dimensions = 24;
inline constexpr Index max_overcomplete_dimension = 60;

/// The fourth cumulant of white rows, sum_j kurtosis_j a_j^4. Gaussian noise adds nothing to it.
class WhiteCumulant {
 public:
  WhiteCumulant(const DenseReader& rows, const Whitening<double>& whitening, bool formed)
      : rows_(rows), whitening_(whitening) {
    if (formed) formed_.emplace(rows.workers(), white_cumulant(rows, whitening));
  }

  Matrix<double> operator()(const Matrix<double>& u) const {
    if (formed_) return formed_->mttkrp(Factors(4, u), 0);
    return apply_moment(rows_, whitening_.map, 4, u) - scaled_columns(u, Vector<double>(3 * column_dots(u, u)));
  }

  /// k components that need not be orthogonal. Unless the tensor is formed, they are refined from `rotation`.
  [[nodiscard]] Cp decompose(Index k, const Cp& rotation, Index max_iterations) const {
    if (formed_) return fit_symmetric_cp(*formed_, k, {.max_iterations = max_iterations, .tolerance = 1e-7});
    const TensorFacts facts{Shape(4, whitening_.map.cols()), 2 * rotation.weights.squaredNorm(), 0,
                            std::numeric_limits<double>::epsilon()};
    Cp fit = symmetric_als(rows_.workers(), facts, std::cref(*this), rotation.factors[0],
                           {.max_iterations = max_iterations, .tolerance = 1e-8});
    fit.report.diverging = cancelling_components(fit);
    return fit;
  }

 private:
  const DenseReader& rows_;
  const Whitening<double>& whitening_;
  std::optional<DenseTarget<double>> formed_;
};

/// The range of excess kurtosis over all directions of n Gaussian rows: sampling error, and upwards the farthest row's
/// share.
inline std::array<double, 2> gaussian_kurtoses(double n, Index dimension) {
  const auto d = static_cast<double>(dimension);
  const double error = std::sqrt(24 / n) * (2 * std::sqrt(d) + 2);
  const double farthest = longest_gaussian_square(n, d);
  return {-error, error + farthest * farthest / n};
}

/// The k directions of the greatest kurtosis among orthogonal ones. A few more are turned, so that none is missed.
inline Cp cumulant_rotation(const Workers& workers, const WhiteCumulant& cumulant, Index d, Index k, double floor,
                            Index max_iterations) {
  const Matrix<double> start = nearest_orthonormal(Random(workers.run().seed).normal_matrix(d, std::min(d, 2 * k + 4)));
  const Cp all =
      rotate_to_fixed_point(workers, std::cref(cumulant), start,
                            {.max_iterations = max_iterations, .tolerance = 1e-4, .stage = "rotation"}, floor / 2);
  return with_components(all, top_indices(all.weights.cwiseAbs(), k));
}

struct WhiteDirections {
  /// The directions as columns, with their kurtoses as weights.
  Cp fit = {};
  bool noisy = false;
};

inline WhiteDirections white_directions(const DenseReader& rows, const Whitening<double>& whitening, Index k,
                                        const IcaOptions& options) {
  const Index d = whitening.map.cols();
  const WhiteCumulant cumulant(rows, whitening, d <= most_explicit_dimensions || k > d);
  if (k > d) return {cumulant.decompose(k, {}, options.max_iterations), true};
  Cp fit = cumulant_rotation(rows.workers(), cumulant, d, k, -gaussian_kurtoses(rows.sample_size(), d)[0],
                             options.max_iterations);
  if (rows.workers().cancelled()) return {fit};

  // Past about 3, the bias of taking them as orthogonal outweighs the extra variance of not doing so. Few pairs need
  // more.
  const double tolerated = 2.5 + 16 / static_cast<double>(std::max<Index>(2, k * (k - 1)));
  if (options.noise == Noise::gaussian ||
      (options.noise == Noise::detect && obliqueness(rows, whitening, fit) > tolerated)) {
    const Cp oblique = cumulant.decompose(k, fit, options.max_iterations);
    // Dependent sources look oblique too. Oblique components may then diverge.
    if (options.noise == Noise::gaussian ||
        (oblique.report.diverging.empty() && are_as_pure(rows, whitening, oblique, fit)))
      return {oblique, true};
  }
  if (options.polish) {
    const auto step = [&](const Matrix<double>& u) { return tanh_step(rows, whitening, u); };
    fit = rotate_to_fixed_point(rows.workers(), step, fit.factors[0],
                                {.max_iterations = options.max_iterations, .tolerance = options.tolerance},
                                1 / std::sqrt(rows.sample_size()));
    fit.weights = column_dots(cumulant(fit.factors[0]), fit.factors[0]);
  }
  return {fit};
}

/// Takes white directions back to the rows' own coordinates.
inline IcaModel<double> ica_model(const DenseReader& rows, const Whitening<double>& whitening, const Cp& fit, Index k) {
  const Matrix<double>& white = fit.factors[0];
  Matrix<double> directions = multiply(whitening.inverse, white);
  const Vector<double> lengths = normalize_columns(directions);
  const Matrix<double> filters = multiply(whitening.map, white) * lengths.asDiagonal();

  IcaModel<double> model{
      Matrix<double>::Identity(k, rows.cols()), Matrix<double>::Zero(k, rows.cols()), rows.origin(), {fit.report}};
  model.report.kurtoses.setZero(k);
  for (Index place = 0; const Index j : top_indices(lengths, k)) {
    Index largest = 0;
    directions.col(j).cwiseAbs().maxCoeff(&largest);
    const double sign = std::copysign(1.0, directions(largest, j));
    model.components.row(place) = sign * directions.col(j);
    model.unmixing.row(place) = sign * filters.col(j);
    model.report.kurtoses[place++] = fit.weights[j];
  }
  return model;
}

/// The sources in the first d white coordinates, of which `found` are fitted. Also their directions there.
inline std::pair<IcaModel<double>, Matrix<double>> sources_in(const DenseReader& rows, const Whitening<double>& all,
                                                              Index d, Index k, Index found,
                                                              const IcaOptions& options) {
  const Whitening<double> whitening{all.map.leftCols(d), all.inverse.leftCols(d)};
  const auto [fit, noisy] =
      d == 0 ? WhiteDirections{{{}, {Matrix<double>(0, 0)}}} : white_directions(rows, whitening, found, options);
  IcaModel<double> model = ica_model(rows, whitening, fit, k);
  model.report.noisy = noisy;
  model.report.gaussian_kurtoses = gaussian_kurtoses(rows.sample_size(), d);
  return {std::move(model), fit.factors[0]};
}

/// Among many directions of noise some look less Gaussian than a source does, so the top k are tried first.
inline IcaModel<double> best_sources(const DenseReader& rows, const Whitening<double>& whitening, Index k,
                                     bool overcomplete, const IcaOptions& options) {
  const Index d = whitening.map.cols();
  if (k < d) {
    const auto [model, directions] = sources_in(rows, whitening, k, k, k, options);
    const bool is_clear =
        count_where(k, [&report = model.report](Index j) { return report.could_be_gaussian(j); }) == 0;
    if (rows.workers().cancelled() || (is_clear && are_apart_from_the_rest(rows, whitening, directions))) return model;
  }
  return sources_in(rows, whitening, d, k, overcomplete ? k : std::min(k, d), options).first;
}

/// Uncorrelated sources that are large at the same times depend on each other. If the pair that does so most is as far
/// from Gaussian once it is turned by 45 degrees, then only its plane is determined.
inline void judge_dependence(const DenseReader& rows, IcaModel<double>& model) {
  constexpr double notable = 0.1;     // correlation
  constexpr double same_share = 0.8;  // of a contrast; independent sources keep about half
  const Index k = model.unmixing.rows();
  if (k < 2) return;
  const Matrix<double> covariance =
      as_square(sample_moment(rows, [&](const Matrix<double>& x) { return multiply(model.unmixing, x); }, k, 2));
  const Matrix<double> filters = scaled_rows(model.unmixing, entrywise(diagonal_of(covariance), inverse_root));
  const auto sizes = [&](const Matrix<double>& x) {
    Matrix<double> scores = multiply(filters, x);
    apply_tanh(scores);
    multiply_entries(scores, scores);
    return with_ones_on_top(scores);
  };
  const Matrix<double> moments = as_square(sample_moment(rows, sizes, k + 1, 2));
  const auto shared = [&](Index i, Index j) { return moments(1 + i, 1 + j) - moments(0, 1 + i) * moments(0, 1 + j); };
  const Vector<double> correlations = tabulate(k * k, [&](Index pair) {
    const Index i = pair / k;
    const Index j = pair % k;
    // The size of a flag with two equally likely values never changes.
    return i < j ? std::abs(shared(i, j)) / std::sqrt((shared(i, i) + 1e-3) * (shared(j, j) + 1e-3)) : 0;
  });
  const Index worst = arg_max(correlations);
  if (!(correlations[worst] > std::max(notable, 5 / std::sqrt(rows.sample_size())))) return;
  const Index first = worst / k;
  const Index second = worst % k;
  constexpr double half = std::numbers::sqrt2 / 2;
  const Vector<double> contrasts = contrasts_of(rows, {.map = pick_rows(filters, {first, second}).transpose()},
                                                Matrix<double>{{1, 0, half, half}, {0, 1, half, -half}})
                                       .cwiseAbs();
  IcaReport& report = model.report;
  Finding& finding =
      correlations[worst] > 2 * notable && contrasts.tail(2).sum() > same_share * contrasts.head(2).sum()
          ? report.flag(FindingCode::not_unique, "sources ", first, " and ", second,
                        " depend on each other, and any turn of the two fits as well; only their plane is determined")
          : report.note(FindingCode::misfit, "sources ", first, " and ", second,
                        " are not quite independent: their sizes have a correlation of ", correlations[worst]);
  finding.components = {first, second};
}

/// Says in ICA's own terms whether the rows, which vary in d directions, support the components.
inline void judge_sources(Index d, bool overcomplete, IcaReport& report) {
  const Index k = report.kurtoses.size();
  const bool unclear_tensor = report.status == Status::assumption_violated;
  report.forget_findings();
  if (k > d && !overcomplete)
    report.flag(FindingCode::too_many_components, "X varies in only ", d, " directions, too few for ", k,
                " components");
  Index clear = 0;
  for (Index j = 0; j < k; ++j) clear += report.could_be_gaussian(j) ? 0 : 1;
  // In a rotation the last direction follows from the others, so one source may be Gaussian.
  if (clear < (!report.noisy && k == d && k > 1 ? k - 1 : k)) {
    report.flag(FindingCode::not_unique, "only ", clear, " of the ", k,
                " sources can be told from Gaussian noise; the others' directions are arbitrary");
  }
  if (unclear_tensor)
    report.flag(FindingCode::too_many_components, "the fourth cumulant does not show ", k,
                " distinct sources; use fewer, or more rows, or remove outlying ones");
}

inline IcaModel<double> fit_ica(DenseReader& rows, Index k, const IcaOptions& options, double epsilon) {
  check_not_empty("X", rows);
  check_between("X's number of columns", rows.cols(), 1, 4000, "the limit");
  const Index most = rows.cols() <= max_overcomplete_dimension
                         ? std::max(rows.cols(), rows.cols() * (rows.cols() - 1) / 2)
                         : rows.cols();
  if (k != 0) check_between("k", k, 1, most, "the most that fourth cumulants separate in this dimension");
  if (k != 0) check_between("k", k, 1, rows.used_rows(), "the number of rows");
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  const RowVector<double> variances = rows.centre();
  const Whitening<double> whitening =
      full_whitening(second_moment(rows), variances, std::max(1e-12, std::pow(30 * epsilon, 2)));
  const Index d = whitening.map.cols();
  if (k == 0) k = std::max<Index>(d, 1);
  // Up to the number of columns, more sources than directions are far likelier to mean a dead or a copied channel.
  const bool overcomplete = k > rows.cols() && k <= d * (d - 1) / 2 && d <= max_overcomplete_dimension;

  IcaModel<double> model = best_sources(rows, whitening, k, overcomplete, options);
  judge_sources(d, overcomplete, model.report);
  if (!model.report.noisy && k <= d && !rows.workers().cancelled()) judge_dependence(rows, model);
  model.report.passes = rows.passes();
  rows.workers().record_cancel(model.report);
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
IcaModel<S> fit_ica(const DenseSource& x, Index k, const IcaOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) -> IcaModel<S> {
    DenseReader rows(workers, x);
    const IcaModel<double> model = detail::fit_ica(rows, k, options, std::numeric_limits<S>::epsilon());
    return {model.components.cast<S>(), model.unmixing.cast<S>(), model.mean.cast<S>(), model.report};
  });
}
LATENT_INSTANTIATE(fit_ica);

template <Real S>
Matrix<S> infer_sources(const IcaModel<S>& model, const DenseSource& x, const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) {
    DenseReader rows(workers, x);
    const Matrix<double> unmixing = model.unmixing.template cast<double>();
    check_not_empty("unmixing", unmixing);
    check_columns("X", rows.cols(), "the unmixing", unmixing.cols());
    check_columns("the mean", model.mean.size(), "the unmixing", unmixing.cols());
    require(unmixing.allFinite() && model.mean.allFinite(), "the model holds NaN or infinity, but must be finite");
    rows.set_origin(model.mean.template cast<double>());
    Matrix<S> sources(rows.rows(), unmixing.rows());
    rows.for_each([&](const RowBlock& block) {
      check_block("X", block.x.transpose(), Sign::any, block.first);
      sources.middleRows(block.first, block.x.cols()) = multiply(unmixing, block.x).transpose().cast<S>();
    });
    return sources;
  });
}
LATENT_INSTANTIATE(infer_sources);

}  // namespace latent::detail::erased
