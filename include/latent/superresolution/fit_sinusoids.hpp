#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/errors.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <limits>
#include <numbers>

namespace latent {

/// A dense Eigen vector, or a matrix of one row or column, of real or complex numbers.
template <class T>
concept SignalInput =
    std::is_arithmetic_v<typename T::RealScalar> && std::same_as<typename T::StorageKind, Eigen::Dense>;

struct SinusoidOptions {
  /// Whether components may decay or grow.
  bool damped = true;
  Run run = {};
  LATENT_FIELDS(damped, run);
};

/// `residual` is |x - model| / |x|.
struct SinusoidReport : Report {
  /// The first k + 1 of the signal's Hankel matrix, and the largest that white noise would give.
  Vector<double> singular_values = {};
  double noise_floor = 0;
  LATENT_FIELDS_AFTER(Report, singular_values, noise_floor);
};

/// x[t] = sum_j amplitudes[j] exp((2 pi i frequencies[j] - dampings[j]) t), by descending energy. It is in double for
/// any input, since a frequency is often known to more digits than a sample.
struct Sinusoids {
  /// In cycles a sample, from -0.5 to 0.5.
  Vector<double> frequencies = {};
  Vector<double> dampings = {};
  Vector<std::complex<double>> amplitudes = {};
  SinusoidReport report = {};
  LATENT_MODEL(sinusoids, frequencies, dampings, amplitudes, report);

  /// At any time, between the samples or beyond them.
  [[nodiscard]] std::complex<double> predict(double time) const {
    require(frequencies.size() == amplitudes.size() && dampings.size() == amplitudes.size(),
            "there must be a frequency and a damping for each amplitude");
    std::complex<double> sum = 0;
    for (Index j = 0; j < amplitudes.size(); ++j) {
      sum +=
          std::exp(std::log(amplitudes[j]) + time * std::complex(-dampings[j], 2 * std::numbers::pi * frequencies[j]));
    }
    return sum;
  }
};

namespace detail {

/// A checked signal, divided by its peak so that its squares are safe.
struct UnitSignal {
  template <SignalInput Signal>
  explicit UnitSignal(const Signal& signal) : x(signal.size()) {
    require(signal.rows() == 1 || signal.cols() == 1, "signal is ", signal.rows(), " x ", signal.cols(),
            ", but must be a vector");
    require(x.size() >= 3, "signal has ", x.size(), " samples, but must have at least 3");
    const auto& samples = signal.eval();
    for (Index t = 0; t < x.size(); ++t) {
      x[t] = std::complex<double>(signal.cols() == 1 ? samples(t, 0) : samples(0, t));
      require(std::isfinite(std::abs(x[t])), "signal(", t, ") is ", x[t], ", but samples must be finite");
      unit = std::max(unit, std::abs(x[t]));
    }
    x *= 1 / unit;
  }

  Vector<std::complex<double>> x;
  double unit = std::numeric_limits<double>::min();
};

LATENT_LINKED Sinusoids fit_sinusoids(const UnitSignal& signal, Index k, const SinusoidOptions& options);

LATENT_LINKED Index suggest_sinusoids(const UnitSignal& signal, Index max_k, const Run& run);

}  // namespace detail

/// The k damped complex sinusoids whose sum is a signal of n evenly spaced samples. A real tone is two of them, at
/// opposite frequencies, and a constant offset is one.
///
/// This is ESPRIT (Roy, Kailath 1989). Without noise it is exact from 2 k + 1 samples, as far as rounding lets it
/// tell the frequencies apart. If they are over about 2 / n apart, the error is in proportion to the noise (Moitra
/// 2015; Li, Liao, Fannjiang 2020). Each of a few passes costs O(k n (k + log n)).
template <SignalInput Signal>
Sinusoids fit_sinusoids(const Signal& signal, Index k, const SinusoidOptions& options = {}) {
  return detail::fit_sinusoids(detail::UnitSignal(signal), k, options);
}

/// How many components, up to `max_k` and n / 4, stand above white noise. Coloured noise counts as components.
template <SignalInput Signal>
Index suggest_sinusoids(const Signal& signal, Index max_k = 40, const Run& run = {}) {
  return detail::suggest_sinusoids(detail::UnitSignal(signal), max_k, run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/superresolution/detail/fit_sinusoids-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
