#pragma once

#include <algorithm>
#include <cmath>
#include <latent/completion/detail/matrix_als.hpp>
#include <latent/completion/detail/model.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/solve_slices.hpp>
#include <vector>

namespace latent::detail {

/// Sets a ridge, and one for any biases that falls to 0 with it.
inline void set_ridge(double ridge, double deviation, LowRank& model) {
  model.ridge = ridge;
  constexpr double most_prior_entries = 3;  // a bias is well known from a few
  constexpr double bias_share = 0.3;
  if (model.bias_ridge >= 0) model.bias_ridge = std::min(most_prior_entries, bias_share * ridge / deviation);
}

/// Of the observed values, or what stands for that under the logistic loss.
inline double deviation_of(const Observations& data, Loss loss) {
  const Vector<double>& values = data.modes[0].values;
  return loss == Loss::logistic || values.size() == 0
             ? 0.25
             : std::max(1e-12, std::sqrt((values.array() - values.mean()).square().mean()));
}

/// A component that a large ridge has shrunk to nothing could never grow back.
inline void revive(Random& random, LowRank& model) {
  constexpr double faint = 0.03;  // of the largest component
  Matrix<double>& factors = model.column_factors;
  const double size = std::max(factors.colwise().norm().maxCoeff(), 1e-3);
  for (Index r = 0; r < factors.cols(); ++r) {
    if (factors.col(r).norm() > faint * size) continue;
    factors.col(r) +=
        faint * size / std::sqrt(static_cast<double>(factors.rows())) * random.normal_matrix(factors.rows(), 1);
  }
}

struct RidgeTrial {
  double ridge = 0;
  double error = 0;
};

/// Of the parabola in log ridge through three trials, of which the middle one is best.
inline double lowest_point(const RidgeTrial& before, const RidgeTrial& best, const RidgeTrial& after) {
  const double up = std::log(before.ridge / best.ridge);
  const double down = std::log(best.ridge / after.ridge);
  const double rise_up = (before.error - best.error) / up;
  const double rise_down = (after.error - best.error) / down;
  return best.ridge * std::exp((rise_down * up - rise_up * down) / (2 * (rise_up + rise_down)));
}

/// What to divide the ridge by after the held-out error fell to this share. Long strides are safe while it falls fast.
inline double ridge_stride(double fall) { return fall < 0.4 ? 8 : fall < 0.8 ? 2 : 1.5; }

/// Fits with ever smaller ridges, each from the last, until held-out entries are predicted worse; so exact data ends
/// with none. A large ridge also makes the loss more nearly convex, which steers the fit clear of poor minima.
inline LowRank follow_ridge_path(const Workers& workers, const Observations& training, const Observations& held_out,
                                 Loss loss, Index rank, Biases biases) {
  constexpr Index patience = 3;
  constexpr double clearly_worse = 1.005;  // rough fits differ by less
  constexpr double harmless = 1e-3;        // a share of the top singular value that shrinks no component away
  constexpr double negligible = 1e-6;
  LowRank model = baseline_of(workers, training, loss, biases);
  const double top = add_spectral_factors(workers, training, loss, rank, 8, model);
  const double deviation = deviation_of(training, loss);
  Random random(workers.run().seed, -2);
  LowRank best = model;
  std::vector<RidgeTrial> trials;
  Index best_step = 0;
  for (double ridge = top / ridge_stride(1);
       std::ssize(trials) <= best_step + patience && (trials.empty() || !workers.cancelled());) {
    set_ridge(ridge, deviation, model);
    if (ridge > harmless * top) revive(random, model);
    matrix_als(workers, training, loss, 2e-4, 25, model);
    const double error = mean_loss(workers, held_out, loss, model);
    const double fall = trials.empty() ? 0.85 : error / trials.back().error;
    if (trials.empty() || error < trials[best_step].error) {
      best_step = std::ssize(trials);
      best = model;
    }
    trials.push_back({ridge, error});
    const bool is_hopeless = loss == Loss::squared && fall > 0.95 && error > 2 * deviation * deviation;
    if (ridge == 0 || is_hopeless || error > clearly_worse * trials[best_step].error) break;
    ridge = ridge < negligible * top && loss == Loss::squared ? 0 : ridge / ridge_stride(fall);
  }
  if (0 < best_step && best_step + 1 < std::ssize(trials) && trials[best_step + 1].ridge > 0) {
    set_ridge(lowest_point(trials[best_step - 1], trials[best_step], trials[best_step + 1]), deviation, best);
  }
  best.report = model.report;
  best.report.validation_error = trials[best_step].error;
  return best;
}

}  // namespace latent::detail
