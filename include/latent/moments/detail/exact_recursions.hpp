#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/hmm.hpp>
#include <span>

/// The forward and backward recursions in logarithms. Scaled probabilities lose a state that falls 1e308 behind, and
/// if nothing leads back into it, that may be the one that the later symbols need.
namespace latent::detail {

inline bool needs_logarithms(const Hmm& model) {
  constexpr double safe = 1e-40;
  const auto is_tiny = [&](Index i) { return 0 < model.emissions.data()[i] && model.emissions.data()[i] < safe; };
  return model.transitions.minCoeff() < safe || count_where(model.emissions.size(), is_tiny) > 0;
}

/// Eigen's own logarithm does not promise minus infinity at 0.
inline Matrix<double> logarithms(const Matrix<double>& x) {
  return entrywise(x, [](double p) { return std::log(p); });
}

/// Takes the logarithms of a vector x to those of M x, less a constant that it returns.
class LogProduct {
 public:
  explicit LogProduct(Matrix<double> m) : m_(std::move(m)), logs_(logarithms(m_)), before_(m_.cols()), x_(m_.cols()) {}

  double operator()(RowVector<double>& logs) {
    constexpr double accurate = 1e-280;  // what underflowed cannot matter to a sum above this
    const Index k = logs.size();
    const double top = std::max(logs.maxCoeff(), -1e300);
    for (Index j = 0; j < k; ++j) x_[j] = std::exp(before_[j] = logs[j] - top);
    for (Index i = 0; i < k; ++i) {
      const double sum = dot(row_of(m_, i), x_.data(), k);
      logs[i] = sum > accurate ? std::log(sum) : log_sum(logs_.row(i) + before_);
    }
    return top;
  }

  static double log_sum(const RowVector<double>& logs) {
    const double top = std::max(logs.maxCoeff(), -1e300);
    return top +
           std::log(sum_over(logs.size(), [&](Index j) { return logs[j] > top - 50 ? std::exp(logs[j] - top) : 0; }));
  }

 private:
  Matrix<double> m_;
  Matrix<double> logs_;
  RowVector<double> before_;
  RowVector<double> x_;
};

/// The log-likelihood. If `posteriors` has a row for each step, it gets P(state | all symbols).
inline double exact_recursions(const Hmm& model, const Matrix<double>& log_emissions, std::span<const int> symbols,
                               Matrix<double>& posteriors) {
  LogProduct forward(model.transitions.transpose());
  RowVector<double> logs = logarithms(model.initial.transpose());
  double log_likelihood = 0;
  for (Index t = 0; t < std::ssize(symbols); ++t) {
    if (t > 0) log_likelihood += forward(logs);
    logs += log_emissions.row(symbols[t]);
    if (posteriors.rows() > 0) posteriors.row(t) = logs;
  }
  log_likelihood += LogProduct::log_sum(logs);
  if (posteriors.rows() == 0) return log_likelihood;
  LogProduct backward(model.transitions);
  logs.setZero();
  for (Index t = posteriors.rows() - 1; t >= 0; --t) {
    const RowVector<double> joint = posteriors.row(t) + logs;
    posteriors.row(t) =
        entrywise(joint, [all = LogProduct::log_sum(joint)](double own) { return std::exp(own - all); });
    backward(logs += log_emissions.row(symbols[t]));
  }
  return log_likelihood;
}

}  // namespace latent::detail
