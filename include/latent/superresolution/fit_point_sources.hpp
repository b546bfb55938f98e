#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <complex>
#include <functional>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>

namespace latent {

/// Gives the Fourier transform at each row of a matrix of frequencies.
using FourierMeasurement = std::function<Vector<std::complex<double>>(const Matrix<double>&)>;

struct PointSourceOptions {
  /// About the least distance between two sources. Frequencies have coordinates of up to a few times its inverse.
  double separation = 0.05;
  /// The most frequencies to ask for. 0 gives each slice of the tensor (2 k + 4)^2.
  Index measurements = 0;
  /// Gauss-Newton steps on all measurements.
  bool polish = true;
  Run run = {};
  LATENT_FIELDS(separation, measurements, polish, run);
};

/// `residual` is the root mean square of the misfit, which estimates the noise.
struct PointSourceReport : Report {
  Index measurements = 0;
  LATENT_FIELDS_AFTER(Report, measurements);
};

/// f(s) = sum_j weights[j] exp(2 pi i locations[j] . s), by descending |weight|.
struct PointSources {
  /// k x d.
  Matrix<double> locations = {};
  Vector<std::complex<double>> weights = {};
  PointSourceReport report = {};
  LATENT_MODEL(point_sources, locations, weights, report);
};

/// The k point sources in [-0.5, 0.5]^d whose Fourier transform `measure` gives, perhaps with noise. It is called once.
///
/// At frequencies that are sums of three random ones, the transform is a tensor of rank k, whose factors' phases give
/// the locations. The frequencies need only reach O(1 / separation) in each coordinate, and their number is polynomial
/// in k and d (Huang, Kakade 2015). Alternating least squares, reading phases at growing scales, and the polish are
/// variants that stand more noise; up to 12 pencils are tried. The status is `assumption_violated` if the misfit is not
/// white, or if a source is lost in it.
LATENT_LINKED PointSources fit_point_sources(const FourierMeasurement& measure, Index d, Index k,
                                             const PointSourceOptions& options = {});

/// The model's transform at each row of `frequencies`.
LATENT_LINKED Vector<std::complex<double>> fourier_transform(const PointSources& model,
                                                             const Matrix<double>& frequencies);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/superresolution/detail/fit_point_sources-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
