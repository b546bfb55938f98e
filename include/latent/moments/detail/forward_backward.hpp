#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/moments/hmm.hpp>
#include <limits>
#include <span>
#include <utility>

namespace latent::detail {

/// Expected counts, on padded rows.
struct HmmCounts {
  RowVector<double> initial = {};
  /// Without the factor of the transition's own probability.
  Matrix<double> transitions = {};
  /// alphabet x states.
  Matrix<double> emissions = {};
  double log_likelihood = 0;

  void operator+=(const HmmCounts& other) {
    initial += other.initial;
    transitions += other.transitions;
    emissions += other.emissions;
    log_likelihood += other.log_likelihood;
  }
};

/// The forward and backward recursions (Baum et al. 1970), on rows padded to a multiple of four states.
///
/// A step must wait for the one before it, so its time is the length of that chain. Each step is therefore scaled by
/// the previous one's sum, whose division then runs beside the chain.
class ForwardBackward {
 public:
  explicit ForwardBackward(const Hmm& model) : k_(model.initial.size()), width_(4 * divide_up(k_, 4)) {
    const auto pad = [&](const Matrix<double>& x) {
      Matrix<double> padded = Matrix<double>::Zero(x.rows(), width_);
      padded.leftCols(k_) = x;
      return padded;
    };
    initial_ = pad(model.initial.transpose());
    forward_ = pad(model.transitions);
    backward_ = pad(model.transitions.transpose());
    emissions_ = pad(model.emissions.transpose());
  }

  [[nodiscard]] HmmCounts no_counts() const {
    return {RowVector<double>::Zero(width_), Matrix<double>::Zero(width_, width_),
            Matrix<double>::Zero(emissions_.rows(), width_)};
  }

  /// The log-likelihood, which is minus infinity for an impossible sequence. `filtered` gets P(state, symbol | earlier
  /// symbols) for each step, or, if it has just two rows, uses them by turns.
  double forward(std::span<const int> symbols, Matrix<double>& filtered) const {
    return at_widest([&]<class Isa>() {
      const Index wrap = filtered.rows() < std::ssize(symbols) ? 1 : -1;
      set_products<Isa>(initial_.data(), &emissions_(symbols[0], 0), filtered.data(), width_);
      double log_likelihood = 0;
      double likelihood = 1;
      for (Index t = 0;; ++t) {
        const double* const current = &filtered(t & wrap, 0);
        const double sum = sum_of<Isa>(current);
        if (!(sum > 1e-200)) return -std::numeric_limits<double>::infinity();
        likelihood *= sum;
        if (likelihood < 1e-100) log_likelihood += std::log(std::exchange(likelihood, 1));
        if (t + 1 == std::ssize(symbols)) return log_likelihood + std::log(likelihood);
        const double* const emission = &emissions_(symbols[t + 1], 0);
        double* const next = &filtered((t + 1) & wrap, 0);
        const double scale = 1 / sum;
        times<Isa>(current, forward_, [&](Index j, const Lanes<Isa, double, 4>& predicted) LATENT_INLINE {
          lanes<Isa, 4>(next + j) = predicted * (scale * lanes<Isa, 4>(emission + j));
        });
      }
    });
  }

  /// Adds a possible sequence's expected counts, and turns `filtered` into P(state | all symbols).
  void backward(std::span<const int> symbols, Matrix<double>& filtered, HmmCounts& counts) const {
    constexpr Index block = 128;
    // Row t of `before` is P(state | symbols to t), and of `ahead` what the later symbols say of the next state.
    Matrix<double> before(std::min<Index>(block, std::ssize(symbols)), width_);
    Matrix<double> ahead(before.rows(), width_);
    RowVector<double> later = RowVector<double>::Ones(width_);
    RowVector<double> pending = RowVector<double>::Zero(width_);
    for (Index end = std::ssize(symbols); end > 0; end -= block) {
      const Index begin = std::max<Index>(end - block, 0);
      at_widest([&]<class Isa>() {
        for (Index t = end - 1; t >= begin; --t) {
          double* const own = &filtered(t, 0);
          const double scale = 1 / sum_of<Isa>(own);
          for (Index j = 0; j < width_; j += 4) {
            const Lanes<Isa, double, 4> state = scale * lanes<Isa, 4>(own + j);
            const Lanes<Isa, double, 4> smoothed = state * lanes<Isa, 4>(&later[j]);
            lanes<Isa, 4>(&before(t - begin, j)) = state;
            lanes<Isa, 4>(&ahead(t - begin, j)) = lanes<Isa, 4>(&pending[j]);
            lanes<Isa, 4>(own + j) = smoothed;
            lanes<Isa, 4>(&counts.emissions(symbols[t], j)) += smoothed;
            lanes<Isa, 4>(&pending[j]) = lanes<Isa, 4>(&later[j]) * (scale * lanes<Isa, 4>(&emissions_(symbols[t], j)));
          }
          times<Isa>(pending.data(), backward_,
                     [&](Index j, const Lanes<Isa, double, 4>& sum) LATENT_INLINE { lanes<Isa, 4>(&later[j]) = sum; });
        }
      });
      add_product(counts.transitions, 1, before.topRows(end - begin).transpose(), ahead.topRows(end - begin));
    }
    counts.initial += filtered.row(0);
  }

  [[nodiscard]] Index width() const { return width_; }

 private:
  template <class Isa>
  [[nodiscard]] LATENT_INLINE double sum_of(const double* row) const {
    Lanes<Isa, double, 4> sum = lanes<Isa, 4>(row);
    for (Index j = 4; j < width_; j += 4) sum += lanes<Isa, 4>(row + j);
    return sum.sum();
  }

  /// Calls take(j, four entries of x M from j on). Two running sums halve the chain.
  template <class Isa, class Take>
  LATENT_INLINE void times(const double* x, const Matrix<double>& m, const Take& take) const {
    for (Index j = 0; j < width_; j += 4) {
      const double* const column = m.data() + j;
      Lanes<Isa, double, 4> even = x[0] * lanes<Isa, 4>(column);
      Lanes<Isa, double, 4> odd = (k_ % 2 == 0 ? x[k_ - 1] : 0) * lanes<Isa, 4>(column + (k_ - 1) * width_);
      for (Index i = 1; i + 1 < k_; i += 2) {
        odd += x[i] * lanes<Isa, 4>(column + i * width_);
        even += x[i + 1] * lanes<Isa, 4>(column + (i + 1) * width_);
      }
      take(j, even + odd);
    }
  }

  Index k_;
  Index width_;
  RowVector<double> initial_;
  Matrix<double> forward_;
  Matrix<double> backward_;
  Matrix<double> emissions_;
};

}  // namespace latent::detail
