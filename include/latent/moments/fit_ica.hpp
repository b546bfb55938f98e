#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <array>
#include <cstdint>
#include <latent/core/detail/dense_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/moments/implicit_moment.hpp>

namespace latent {

/// Whether the rows hold Gaussian noise beside the sources.
enum class Noise : std::uint8_t { detect, none, gaussian };

struct IcaOptions {
  Noise noise = Noise::detect;
  /// FastICA, which is run only where there is no noise to bias it.
  bool polish = true;
  Index max_iterations = 300;
  /// FastICA stops when no direction turns by more than this angle. The fit under noise runs to rounding.
  double tolerance = 1e-5;
  Run run = {};
  LATENT_FIELDS(noise, polish, max_iterations, tolerance, run);
};

struct IcaReport : Report {
  /// Whether the fit allowed for noise.
  bool noisy = false;
  /// The excess kurtosis that each component adds to the white rows along its direction.
  Vector<double> kurtoses = {};
  /// About the least and the greatest that Gaussian rows would show.
  std::array<double, 2> gaussian_kurtoses = {};
  LATENT_FIELDS_AFTER(Report, noisy, kurtoses, gaussian_kurtoses);

  [[nodiscard]] bool could_be_gaussian(Index j) const {
    return gaussian_kurtoses[0] <= kurtoses[j] && kurtoses[j] <= gaussian_kurtoses[1];
  }
};

/// x = mean + sources x components + noise.
template <Real S>
struct IcaModel {
  /// k x d: the mixing directions, at unit length, by descending variance of their sources.
  Matrix<S> components = {};
  /// k x d: the sources are (x - mean) unmixing'. Each row is the filter of least variance that passes its own
  /// component whole. Without noise, that is the one that shuts the others out.
  Matrix<S> unmixing = {};
  RowVector<S> mean = {};
  IcaReport report = {};
  LATENT_MODEL(ica, components, unmixing, mean, report);
};

namespace detail::erased {

template <Real S>
IcaModel<S> fit_ica(const DenseSource& x, Index k, const IcaOptions& options);

template <Real S>
Matrix<S> infer_sources(const IcaModel<S>& model, const DenseSource& x, const Run& run);

}  // namespace detail::erased

/// Independent components: k non-Gaussian sources, mixed linearly into the rows of X (n x d), a matrix or a row source.
/// A k of 0 takes as many as X has independent columns.
///
/// It decomposes the fourth cumulant of the white rows, which Gaussian noise of any covariance does not change, so the
/// directions converge as 1 / sqrt(n) for sources of nonzero excess kurtosis, also for k up to d (d - 1) / 2 (De
/// Lathauwer, Castaing, Cardoso 2007). If they are orthogonal to within sampling error, there is no noise to speak of,
/// and FastICA polishes them.
template <DenseData Data>
IcaModel<ScalarOf<Data>> fit_ica(const Data& x, Index k, const IcaOptions& options = {}) {
  return detail::erased::fit_ica<ScalarOf<Data>>(detail::DenseSource(x), k, options);
}

/// The sources of rows (n x k). With noise or k > d no linear map is exact, and some of the others leaks into each.
template <Real S, DenseData Data>
Matrix<S> infer_sources(const IcaModel<S>& model, const Data& x, const Run& run = {}) {
  return detail::erased::infer_sources(model, detail::DenseSource(x), run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/fit_ica-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
