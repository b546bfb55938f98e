#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/complex.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/products.hpp>
#include <latent/superresolution/detail/complex_cp.hpp>
#include <latent/superresolution/fit_point_sources.hpp>
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

inline constexpr double full_turn = 2 * std::numbers::pi;

/// exp(2 pi i s . location), for a frequency s in each row and a source in each column.
inline ComplexMatrix plane_waves(const Matrix<double>& frequencies, const Matrix<double>& locations) {
  return multiply(frequencies, locations.transpose()).unaryExpr([](double turns) {
    return std::polar(1.0, full_turn * turns);
  });
}

/// The frequencies p_a + q_b + v_c, at which f is a tensor of rank k. p and q are Gaussian, and wide enough for
/// sources' waves to be nearly orthogonal. v is 0, then a ladder of steps along each axis.
class FrequencyCube {
 public:
  FrequencyCube(Index d, Index k, const PointSourceOptions& options, Random& random) : dimension_(d) {
    const double spread = 0.4 / options.separation;
    // The first step turns no phase by half a circle, and each settles the whole turns of the next.
    for (steps_ = {0.75}; steps_.back() < spread;) steps_.push_back(4 * steps_.back());
    const Index slices = 1 + d * std::ssize(steps_);
    if (options.measurements != 0) check_at_least("measurements", options.measurements, (k + 1) * (k + 1) * slices);
    const Index side = options.measurements == 0
                           ? 2 * k + 4
                           : static_cast<Index>(std::sqrt(options.measurements / static_cast<double>(slices)));
    shape = {side, side, slices};
    const std::int64_t measurements = std::int64_t{side} * side * slices;
    require(side <= 512 && measurements * k * (d + 2) <= 1 << 27, measurements, " measurements of ", k, " sources in ",
            d,
            " dimensions are too many: measurements x k x (d + 2) must be at most 2^27, and a slice at most 512 x 512");

    const Matrix<double> offsets = spread * random.normal_matrix(2 * side, d);
    frequencies.resize(side * side * slices, d);
    for (Index i = 0; i < frequencies.rows(); ++i) {
      frequencies.row(i) = offsets.row(i % side) + offsets.row(side + i / side % side);
      if (const Index rung = i / side / side - 1; rung >= 0) frequencies(i, rung % d) += steps_[rung / d];
    }
  }

  /// From the third factor, whose columns are multiples of exp(2 pi i v_c . location).
  [[nodiscard]] Matrix<double> locations(const ComplexMatrix& phases) const {
    Matrix<double> result = Matrix<double>::Zero(phases.cols(), dimension_);
    for (Index j = 0; j < phases.cols(); ++j) {
      for (Index rung = 0; rung + 1 < phases.rows(); ++rung) {
        const double step = steps_[rung / dimension_];
        double& coordinate = result(j, rung % dimension_);
        const double turns = std::arg(phases(rung + 1, j) * std::conj(phases(0, j))) / full_turn;
        coordinate += std::remainder(turns - step * coordinate, 1.0) / step;
      }
    }
    return result;
  }

  std::array<Index, 3> shape;
  Matrix<double> frequencies;

 private:
  Index dimension_;
  std::vector<double> steps_;
};

/// The best weights for some locations, and what they leave.
struct SourceFit {
  SourceFit(const Matrix<double>& frequencies, const ComplexVector& values, Matrix<double> places)
      : locations(std::move(places)),
        waves(plane_waves(frequencies, locations)),
        weights(least_squares(waves, values)),
        misfit(values - complex_product(waves, weights)) {}

  [[nodiscard]] double noise() const { return misfit.norm() / std::sqrt(static_cast<double>(misfit.size())); }

  /// Gauss and Newton's change to the locations, with the weights free to follow.
  [[nodiscard]] Matrix<double> step(const Workers& workers, const Matrix<double>& frequencies) const {
    const Index k = locations.rows();
    const Index d = locations.cols();
    ComplexMatrix slopes(waves.rows(), k * (d + 2));
    for (Index c = 0; c < k * d; ++c)
      slopes.col(c) = Complex(0, full_turn) * weights[c / d] * waves.col(c / d).cwiseProduct(frequencies.col(c % d));
    slopes.middleCols(k * d, k) = waves;
    slopes.rightCols(k) = Complex(0, 1) * waves;
    const Matrix<double> jacobian = as_real(slopes);
    const Matrix<double> change =
        divide_by_gram(transposed_product(workers, as_real(misfit), jacobian), gram(workers, jacobian));
    return Matrix<double>::Map(change.data(), k, d);
  }

  Matrix<double> locations;
  ComplexMatrix waves;
  ComplexVector weights;
  ComplexVector misfit;
};

inline ComplexMatrix slice_factor(const ComplexCube& cube, Index k, Random& random) {
  ComplexCube::Factors factors = cube.pencil(k, random);
  double residual = HUGE_VAL;
  for (int sweep = 0; sweep < 200; ++sweep) {
    if (const double before = std::exchange(residual, cube.sweep(factors)); !(residual < (1 - 1e-4) * before)) break;
  }
  return factors[2];
}

/// Whether the misfit is no more than noise. A source that was missed gives its unfolding a large singular value.
inline bool explains_all(const SourceFit& fit, const std::array<Index, 3>& shape) {
  const double edge =
      std::sqrt(static_cast<double>(shape[0])) + std::sqrt(static_cast<double>(shape[1] * shape[2])) + 2;
  return fit.noise() < 1e-9 || ComplexCube(fit.misfit, shape).spectrum(0).values[0] < std::pow(edge * fit.noise(), 2);
}

}  // namespace detail

LATENT_LINKED PointSources fit_point_sources(const FourierMeasurement& measure, Index d, Index k,
                                             const PointSourceOptions& options) {
  using namespace detail;
  constexpr Index most_pencils = 12;
  const Workers workers(options.run);
  check_between("d", d, 1, 1000, "the limit");
  check_between("k", k, 1, 100, "the limit");
  require(1e-9 <= options.separation && options.separation <= 1, "separation is ", options.separation,
          ", but must be between 1e-9 and 1");
  require(static_cast<bool>(measure), "measure is empty, but must be a function");
  Random random(options.run.seed);
  const FrequencyCube design(d, k, options, random);
  ComplexVector values = measure(design.frequencies);
  require(values.size() == design.frequencies.rows() && values.allFinite(),
          "measure must give a finite value for each of the ", design.frequencies.rows(), " frequencies");
  const double unit = std::max(values.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  values *= 1 / unit;

  const ComplexCube cube(values, design.shape);
  PointSourceReport report{{.passes = 1}, values.size()};
  SourceFit best(design.frequencies, values, Matrix<double>::Zero(k, d));
  do {
    SourceFit fit(design.frequencies, values, design.locations(slice_factor(cube, k, random)));
    for (int step = 0; step < 30 && options.polish; ++step) {
      SourceFit next(design.frequencies, values, fit.locations + fit.step(workers, design.frequencies));
      if (!(next.noise() < (1 - 1e-9) * fit.noise())) break;
      fit = std::move(next);
    }
    if (fit.noise() < best.noise()) best = std::move(fit);
  } while (workers.proceed({"pencils", ++report.iterations, most_pencils}, report) &&
           report.iterations < most_pencils && !explains_all(best, design.shape));

  report.residual = unit * best.noise();
  // A source fitted to noise alone gets about this weight.
  const double chance = std::max(best.noise(), 1e-9) *
                        std::sqrt((25.0 + 8.0 * static_cast<double>(d)) / static_cast<double>(values.size()));
  if (options.polish && !explains_all(best, design.shape)) {
    report.flag(FindingCode::too_few_components,
                "the misfit is more than noise: raise k or measurements, or lower separation");
  } else if (const Index clear = (best.weights.array().abs() > chance).count(); clear < k) {
    report.flag(FindingCode::too_many_components, "only ", clear, " of the ", k, " sources stand above the noise");
  }
  PointSources model{Matrix<double>(k, d), ComplexVector(k), report};
  for (Index place = 0; const Index j : top_indices(best.weights.cwiseAbs(), k)) {
    model.locations.row(place) = best.locations.row(j);
    model.weights[place++] = unit * best.weights[j];
  }
  return model;
}

LATENT_LINKED Vector<std::complex<double>> fourier_transform(const PointSources& model,
                                                             const Matrix<double>& frequencies) {
  detail::check_columns("frequencies", frequencies.cols(), "the locations", model.locations.cols());
  require(model.weights.size() == model.locations.rows(), "the model has ", model.weights.size(),
          " weights, but must have one for each of its ", model.locations.rows(), " locations");
  detail::check_block("frequencies", frequencies, detail::Sign::any, 0);
  return detail::complex_product(detail::plane_waves(frequencies, model.locations), model.weights);
}

}  // namespace latent
