#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/complex.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/superresolution/detail/complex_eigen.hpp>
#include <latent/superresolution/detail/hankel.hpp>
#include <latent/superresolution/fit_sinusoids.hpp>
#include <numbers>
#include <string_view>

namespace latent::detail {

inline void check_sinusoid_count(std::string_view name, Index k, Index samples) {
  check_between(name, k, 1, (samples - 1) / 2, "under half of the samples");
  require(k <= 500 && samples * (k + 4) <= Index{1} << 27, name, " is ", k, " for ", samples,
          " samples, but must be at most 500, and the product at most 2^27");
}

inline Vector<double> singular_values_of(const Eigenpairs<double>& doubled) {
  Vector<double> values(doubled.values.size() / 2 + 1);
  for (Index j = 0; j < values.size(); ++j) {
    values[j] =
        std::sqrt(std::max(0.0, 2 * j < doubled.values.size() ? doubled.values[2 * j] : doubled.report.next_value));
  }
  return values;
}

/// Shifting by a sample multiplies each component by its pole, so the poles are the eigenvalues of the shift on the
/// signal's subspace. Returns their logarithms.
inline ComplexVector log_poles(const Hankel& hankel, const Matrix<double>& eigenvectors, Index k) {
  if (k == 0) return {};
  ComplexMatrix basis = leading_basis(as_complex(eigenvectors.leftCols(2 * k)), k);
  // A step without squaring gives weak components their digits back.
  for (int side = 0; side < 2; ++side) basis = leading_basis(hankel.correlate(basis), k);
  const Index shifted = basis.rows() - 1;
  ComplexVector poles = complex_eigen(least_squares(basis.topRows(shifted), basis.bottomRows(shifted))).values;
  // A faster growth would leave no amplitude at time 0 that a double can hold.
  const double fastest = 150 / static_cast<double>(hankel.rows());
  for (Complex& pole : poles) pole = {std::clamp(std::log(std::abs(pole)), -200.0, fastest), std::arg(pole)};
  return poles;
}

inline void fit_amplitudes(const UnitSignal& signal, const ComplexVector& rates, Sinusoids& model) {
  const Index n = signal.x.size();
  // Each wave is 1 where it is largest, so that a growing one does not overflow.
  const auto peak_time = [&](Index j) { return rates[j].real() > 0 ? static_cast<double>(n - 1) : 0; };
  ComplexMatrix waves(n, rates.size());
  for (Index j = 0; j < rates.size(); ++j) {
    for (Index t = 0; t < n; ++t) waves(t, j) = std::exp(rates[j] * (static_cast<double>(t) - peak_time(j)));
  }
  const ComplexMatrix peaks = least_squares(waves, signal.x);
  model.report.residual = (signal.x - complex_product(waves, peaks)).norm() / std::max(signal.x.norm(), 1.0);
  const Vector<double> energies = waves.colwise().squaredNorm().transpose().cwiseProduct(peaks.cwiseAbs2());
  for (Index place = 0; const Index j : top_indices(energies, rates.size())) {
    model.frequencies[place] = rates[j].imag() / (2 * std::numbers::pi);
    model.dampings[place] = 0 - rates[j].real();
    model.amplitudes[place++] = signal.unit * peaks(j, 0) * std::exp(-rates[j] * peak_time(j));
  }
}

LATENT_LINKED Sinusoids fit_sinusoids(const UnitSignal& signal, Index k, const SinusoidOptions& options) {
  const Workers workers(options.run);
  check_sinusoid_count("k", k, signal.x.size());
  const Hankel hankel(workers, signal.x);
  const Eigenpairs<double> top = top_eigenpairs(workers, hankel.gram(), 2 * k, {.tolerance = 1e-8});
  const Vector<double> values = singular_values_of(top);
  const Vector<double> leading = values.head(k);
  const double floor = hankel.noise_floor(leading);
  Sinusoids model{Vector<double>::Zero(k),
                  Vector<double>::Zero(k),
                  ComplexVector::Zero(k),
                  {top.report, signal.unit * values, signal.unit * floor}};

  ComplexVector rates = log_poles(hankel, top.vectors, count_above(leading, hankel.rounding_floor()));
  if (!options.damped) rates.real().setZero();
  fit_amplitudes(signal, rates, model);
  if (const Index clear = count_above(leading, floor); values[k] > std::max(floor, values[k - 1] / 2)) {
    model.report.flag(FindingCode::too_few_components,
                      "a further component is about as strong as the last; raise k, in which a real tone counts twice");
  } else if (clear < k) {
    model.report.flag(FindingCode::too_many_components, "only ", clear, " of the ", k,
                      " components stand above the noise");
  } else if (model.report.residual * signal.x.norm() >
             2 * floor / std::sqrt(std::log(static_cast<double>(signal.x.size())))) {
    model.report.flag(
        FindingCode::misfit,
        "the misfit is far above the noise: the signal has a glitch or a gap, or is no sum of such components");
  }
  return model;
}

LATENT_LINKED Index suggest_sinusoids(const UnitSignal& signal, Index max_k, const Run& run) {
  const Workers workers(run);
  // Some of the spectrum must be left to show the noise.
  max_k = std::min(max_k, std::max<Index>(1, signal.x.size() / 4));
  check_sinusoid_count("max_k", max_k, signal.x.size());
  const Hankel hankel(workers, signal.x);
  const Vector<double> values =
      singular_values_of(top_eigenpairs(workers, hankel.gram(), 2 * max_k, {.tolerance = 0.02}));
  while (max_k > 0 && values[max_k - 1] <= hankel.noise_floor(values.head(max_k))) --max_k;
  return max_k;
}

}  // namespace latent::detail
