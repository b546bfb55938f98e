#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <latent/linalg/detail/complex.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/products.hpp>
#include <unsupported/Eigen/FFT>

namespace latent::detail {

/// The matrix H(i, j) = x[i + j] of a signal, as near to square as it can be. A product with it is a convolution.
class Hankel {
 public:
  Hankel(const Workers& workers, const ComplexVector& x)
      : workers_(workers), samples_(x.size()), spectrum_(std::bit_ceil(static_cast<std::size_t>(x.size()))) {
    ComplexVector padded = ComplexVector::Zero(spectrum_.size());
    padded.head(samples_) = x;
    Eigen::FFT<double>().fwd(spectrum_.data(), padded.data(), padded.size());
    for (Index t = 0; t < samples_; ++t)
      energy_ += std::norm(x[t]) * static_cast<double>(std::min(t + 1, samples_ - t));
  }

  [[nodiscard]] Index rows() const { return (samples_ + 1) / 2; }
  [[nodiscard]] Index cols() const { return samples_ + 1 - rows(); }

  /// H conj(V) if V has `cols()` rows, and H' conj(V) if it has `rows()`. So twice in a row it applies H H*.
  [[nodiscard]] ComplexMatrix correlate(const ComplexMatrix& v) const {
    ComplexMatrix result(samples_ + 1 - v.rows(), v.cols());
    workers_.for_blocks(v.cols(), 8, [&](Range some) {
      Eigen::FFT<double> fft;
      ComplexVector signal(spectrum_.size());
      ComplexVector spectrum(spectrum_.size());
      for (Index j = some.begin; j < some.end; ++j) {
        signal.setZero().head(v.rows()) = v.col(j);
        fft.fwd(spectrum.data(), signal.data(), signal.size());
        spectrum = spectrum_.cwiseProduct(spectrum.conjugate());
        fft.inv(signal.data(), spectrum.data(), signal.size());
        result.col(j) = signal.head(result.rows());
      }
    });
    return result;
  }

  /// H H* as a real operator, in which each eigenvalue is double.
  [[nodiscard]] SymmetricOperator<double> gram() const {
    return {2 * rows(), [this](const Matrix<double>& u) { return as_real(correlate(correlate(as_complex(u)))); }};
  }

  /// The singular value that white noise seldom exceeds, if it is all that is left beside these. H is part of a
  /// circulant matrix, whose norm is the highest peak of the noise's spectrum.
  [[nodiscard]] double noise_floor(const Vector<double>& singular_values) const {
    const Index k = singular_values.size();
    const auto n = static_cast<double>(samples_);
    const auto freedom = static_cast<double>(std::max<Index>(1, (rows() - k) * (cols() - k)));
    // A small remainder says little about the noise, and may be small by chance.
    const double variance = std::max(0.0, energy_ - singular_values.squaredNorm()) / freedom * (1 + 30 / freedom);
    return std::max(std::sqrt(variance * n * (std::log(n) + 2)), rounding_floor());
  }

  /// Squaring H loses what is below this.
  [[nodiscard]] double rounding_floor() const { return 3e-7 * std::sqrt(energy_); }

 private:
  const Workers& workers_;
  Index samples_;
  ComplexVector spectrum_;
  double energy_ = 0;
};

}  // namespace latent::detail
