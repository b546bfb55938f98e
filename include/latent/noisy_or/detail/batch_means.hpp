#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/types.hpp>
#include <vector>

namespace latent::detail {

/// What several chains say of some probabilities.
struct ChainSummary {
  Vector<double> means = {};
  Vector<double> standard_errors = {};
  Vector<double> r_hats = {};
};

/// The chains' means over batches of equal length. When there are 16 they merge in pairs, so memory stays fixed while
/// the batches outgrow the chains' memory of the past.
class BatchMeans {
 public:
  BatchMeans(Index chains, Index size, Index length) : means_(chains, Matrix<double>(most, size)), length_(length) {}

  [[nodiscard]] Index length() const { return length_; }

  /// Each chain gives the sum over its next batch, and then `advance` is called.
  void record(Index chain, const Vector<double>& sum) {
    means_[chain].row(batches_) = sum / static_cast<double>(length_);
  }

  void advance() {
    if (++batches_ < most) return;
    for (Matrix<double>& means : means_) {
      for (Index b = 0; b < most / 2; ++b) means.row(b) = (means.row(2 * b) + means.row(2 * b + 1)) / 2;
    }
    batches_ /= 2;
    length_ *= 2;
  }

  /// Of an even number of batches.
  [[nodiscard]] ChainSummary summary() const {
    const Vector<double> zeros = Vector<double>::Zero(means_.front().cols());
    ChainSummary summary{zeros, zeros, zeros};
    for (Index j = 0; j < zeros.size(); ++j) {
      const Spread batches = spread_of(j, 1);
      const Spread halves = spread_of(j, batches_ / 2);
      const double p = summary.means[j] = std::min(1.0, halves.mean);
      // Batches are many, but too hopeful if they are short. Half-chains are few, but long.
      summary.standard_errors[j] =
          std::sqrt(std::max(batches.variance / batches.count, halves.variance / halves.count));
      // A cause's state has variance p (1 - p) in all. What is not between the half-chains is within them.
      const double total = p * (1 - p) + 1 / static_cast<double>(length_ * batches_);
      summary.r_hats[j] = std::sqrt(total / std::max(total - halves.variance, 1e-4 * total));
    }
    return summary;
  }

 private:
  static constexpr Index most = 16;

  struct Spread {
    double count = 0;
    double mean = 0;
    double variance = 0;
  };

  /// Of one quantity's means over runs of this many batches.
  [[nodiscard]] Spread spread_of(Index j, Index run) const {
    Spread spread;
    for (const Matrix<double>& means : means_) {
      for (Index first = 0; first < batches_; first += run) {
        const double step = means.col(j).segment(first, run).mean() - spread.mean;
        spread.mean += step / ++spread.count;
        spread.variance += step * step * (1 - 1 / spread.count);
      }
    }
    spread.variance /= spread.count - 1;
    return spread;
  }

  std::vector<Matrix<double>> means_;
  Index length_;
  Index batches_ = 0;
};

}  // namespace latent::detail
