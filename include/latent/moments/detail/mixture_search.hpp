#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/k_means.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/detail/mixture_em.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/detail/subsample.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <limits>
#include <utility>
#include <vector>

/// A heuristic search among starts, on a subsample, for data on which no moment estimate proved itself.
namespace latent::detail {

/// Each column's E[x^4] / E[x^2]: the square of its typical nonzero size. Unlike the variance, it does not shrink for a
/// column that is seldom used.
inline RowVector<double> typical_squares(const DenseReader& rows,
                                         const std::function<Matrix<double>(const RowBlock&)>& offsets) {
  const Matrix<double> powers = rows.mean(2, rows.cols(), [&](const RowBlock& block, Matrix<double>& sum) {
    const Matrix<double> squares = offsets(block).cwiseAbs2();
    sum.row(0) += times_vector(squares, block.weights);
    sum.row(1) += row_dots(scaled_columns(squares, block.weights), squares);
  });
  return tabulate(rows.cols(), [&](Index j) { return powers(1, j) * inverse_or_zero(powers(0, j)); });
}

/// Turns rows' squared distances from a component of this mass into what they would be had it been fitted without each,
/// with the change in its log-determinant added. It is a rank-one downdate.
inline void leave_out(const double* shares, const RowVector<double>& weights, double mass, Index d, double* distances) {
  const auto downdate = [mass, d](const auto& share, const auto& weight, const auto& distance) LATENT_INLINE {
    const auto own = share * smaller(weight, 1);
    const auto pull = own / larger(mass - own, 1e-3);
    const auto kept = larger(1 - pull * distance, 1e-9);
    // (1 + pull)^(d + 2) kept, by squaring, which is cheaper than a second logarithm.
    auto growth = kept;
    auto factor = 1 + pull;
    for (Index power = d + 2; power > 0; power /= 2, factor = smaller(square(factor), 1e150)) {
      if (power % 2 == 1) growth = smaller(growth * factor, 1e150);
    }
    return (1 + pull) * distance / kept + log(growth);
  };
  at_widest([&]<class Isa>() {
    along_long_row<Isa>(weights.size(), [&]<class Values>(Index i) LATENT_INLINE {
      downdate(Values::load(shares + i), Values::load(&weights[i]), Values::load(distances + i)).store(distances + i);
    });
  });
}

class MixtureSearch {
 public:
  MixtureSearch(const DenseReader& all_rows, MixtureRules rules, Index k)
      : sample_(subsample(all_rows, rules.variances, sample_size(all_rows, rules, k))),
        rows_(all_rows.workers(), sample_.rows, sample_.weights),
        rules_(std::move(rules)),
        k_(k),
        leave_out_(rules_.type == Covariance::full && rules_.dimension() > 1 &&
                   rows_.total_weight() < 30.0 * static_cast<double>(k * rules_.dimension())),
        random_(all_rows.workers().run().seed) {}

  MixtureSearch(const MixtureSearch&) = delete;
  MixtureSearch& operator=(const MixtureSearch&) = delete;

  /// The best mixture that these starts, k-means, and then splitting and merging lead to.
  Mixture run(const std::vector<Mixture>& starts) {
    const RowVector<double> true_floor = rules_.floor;
    for (const Matrix<double>& points : k_means_spaces()) {
      if (cancelled_) break;
      const std::vector<Index> labels =
          KMeans(rows_.workers(), points, sample_.weights).best_labels(k_, /*runs=*/5, random_);
      Matrix<double> shares = Matrix<double>::Zero(k_, rows_.rows());
      for (Index i = 0; i < rows_.rows(); ++i) shares(labels[i], i) = 1;
      if (best_.scores.size() == 0) raise_floor(shares);
      consider(refine(std::move(shares), MixtureStart::k_means));
    }
    for (const Mixture& start : starts) {
      if (!cancelled_) consider(refine(evaluate(start).shares, start.report.start));
    }
    for (Index failures = 0, tries = 0; failures < 3 && tries < 30 && !cancelled_; ++tries) {
      failures = consider(split_and_merge(best_, divide_up(k_, 1 + failures))) ? 0 : failures + 1;
    }
    if (leave_out_ && !cancelled_) {
      // Plain EM will move no row from here, so the raised floor is partly lowered while rows can still move.
      rules_.floor = true_floor + 0.1 * (rules_.floor - true_floor);
      best_ = refine(std::move(best_.shares), best_.start, 3);
    }
    Mixture found = maximize(rules_, sums_under(best_.shares));
    found.report.start = best_.start;
    if (cancelled_) found.report.flag(Status::cancelled, "cancelled during the search");
    return found;
  }

 private:
  struct Candidate {
    Matrix<double> shares = {};     // responsibilities, k x rows
    RowVector<double> scores = {};  // each row's log-likelihood
    MixtureStart start = MixtureStart::k_means;
  };

  /// Enough rows to tell good starts from bad, in an eighth of the data's memory or 16 MB.
  static Index sample_size(const DenseReader& rows, const MixtureRules& rules, Index k) {
    const auto wanted = std::max<Index>({10000, 200 * k, 10 * k * rules.width()});
    return std::max(20 * k, std::min(wanted, std::max(rows.used_rows() / 8, (Index{1} << 21) / rows.cols())));
  }

  /// The rows with each column at its typical size; as they are; and, for full covariances, white.
  [[nodiscard]] std::vector<Matrix<double>> k_means_spaces() const {
    constexpr Index most_dimensions = 100;
    if (rows_.cols() > std::max(most_dimensions, 4 * k_))
      return {multiply(sample_.rows, principal_axes(rows_, 2 * k_).vectors)};
    const RowVector<double> sizes =
        typical_squares(rows_, [](const RowBlock& block) { return block.x; }).cwiseMax(rules_.floor);
    std::vector<Matrix<double>> spaces{scaled_columns(sample_.rows, entrywise(sizes, inverse_root)), sample_.rows};
    if (rules_.type == Covariance::spherical) spaces.erase(spaces.begin());
    if (rules_.type == Covariance::full)
      spaces.push_back(multiply(sample_.rows, sphering_of(second_moment(rows_), rules_.variances).map));
    return spaces;
  }

  /// Raises the floor by a few rows' share of the usual spread, so that no component can win by closing in on some
  /// rows.
  void raise_floor(const Matrix<double>& shares) {
    const Matrix<double> means = maximize(rules_, sums_under(shares)).means.transpose();
    const auto offsets = [&](const RowBlock& block) -> Matrix<double> {
      return block.x - multiply(means, shares.middleCols(block.first, block.x.cols()));
    };
    const double share = 0.3 * std::sqrt(rules_.dimension()) * static_cast<double>(k_) / rows_.total_weight();
    rules_.floor += share * typical_squares(rows_, offsets);
  }

  [[nodiscard]] Matrix<double> sums_under(const Matrix<double>& shares) const {
    return rows_.mean(shares.rows(), rules_.width(), [&](const RowBlock& block, Matrix<double>& sum) {
      Matrix<double> own = shares.middleCols(block.first, block.x.cols());
      add_to_sums(rules_.type, block, own, sum);
    });
  }

  [[nodiscard]] Candidate evaluate(const Mixture& mixture) const {
    const Densities densities(mixture);
    Candidate candidate{Matrix<double>(mixture.weights.size(), rows_.rows()), RowVector<double>(rows_.rows())};
    rows_.for_each([&](const RowBlock& block) {
      Matrix<double> joints = densities.log_joints_at(block.x);
      std::copy_n(softmax(joints).data(), joints.cols(), &candidate.scores[block.first]);
      candidate.shares.middleCols(block.first, joints.cols()) = joints;
    });
    return candidate;
  }

  /// Each row's log joints under components that were fitted without it. With few rows for each dimension, a covariance
  /// bends so far towards each of its rows that plain EM never lets one go.
  [[nodiscard]] Matrix<double> left_out_joints(const RowBlock& block, const Mixture& mixture,
                                               const Densities& densities, const Matrix<double>& shares) const {
    Matrix<double> distances = densities.squared_distances(block.x);
    for (Index j = 0; j < distances.rows(); ++j) {
      leave_out(&shares(j, block.first), block.weights, mixture.weights[j] * rows_.total_weight(), rules_.dimension(),
                row_of(distances, j));
    }
    return densities.log_joints(std::move(distances));
  }

  /// A short run of EM.
  Candidate refine(Matrix<double> shares, MixtureStart start, Index steps = 25) {
    constexpr double tolerance = 0.05;
    Expectation expected{sums_under(shares), -std::numeric_limits<double>::infinity()};
    if (!leave_out_) {
      const Mixture mixture = em(rows_, rules_, maximize(rules_, expected.sums), steps, tolerance, "search");
      cancelled_ = cancelled_ || mixture.report.status == Status::cancelled;
      Candidate candidate = evaluate(mixture);
      candidate.start = start;
      return candidate;
    }
    const Index k = shares.rows();
    const bool competes = k == k_ && best_.scores.size() > 0;
    const double to_beat =
        competes ? dot(best_.scores.data(), sample_.weights.data(), rows_.rows()) / rows_.total_weight() : -HUGE_VAL;
    shares = tabulate(k + 1, shares.cols(), [&](Index j, Index i) { return j < k ? shares(j, i) : 0; });
    for (Index step = 1; step <= steps && !cancelled_; ++step) {
      const Mixture mixture = maximize(rules_, expected.sums);
      const Densities densities(mixture);
      const double before = expected.log_likelihood;
      expected = expect(
          rows_, rules_, k, [&](const RowBlock& block) { return left_out_joints(block, mixture, densities, shares); },
          &shares);
      const double pace = std::abs(expected.log_likelihood - before);
      const bool cannot_catch_up =
          step >= 3 && expected.log_likelihood + static_cast<double>(steps - step) * pace < to_beat;
      if (pace < 1e-3 || cannot_catch_up) break;
      cancelled_ = !rows_.workers().proceed({"search", step, steps});
    }
    return {shares.topRows(k), shares.row(k), start};
  }

  /// Keeps the better candidate, and says whether this one gained notably. With few rows, the best of many tries would
  /// be the luckiest, so there a gain must stand out from its own standard error. A tie goes to an estimate from
  /// moments.
  bool consider(Candidate candidate) {
    if (best_.scores.size() == 0) best_ = candidate;
    const RowVector<double> gains = candidate.scores - best_.scores;
    const auto total = [&](const auto& f) {
      return sum_over(gains.size(), [&](Index i) { return sample_.weights[i] * f(gains[i]); });
    };
    const double gain = total(std::identity());
    const double luck = leave_out_ ? 2 * std::sqrt(total(squared)) : 0;
    if (gain > luck || (total([](double x) { return std::abs(x); }) < 0.01 * rows_.total_weight() && gain > -0.5 &&
                        candidate.start < best_.start))
      best_ = std::move(candidate);
    return gain > luck + 1;
  }

  /// Halves some components between two of their own rows, refines, and merges the pairs that lose least by it.
  Candidate split_and_merge(const Candidate& from, Index count) {
    Matrix<double> shares = Matrix<double>::Zero(k_ + count, rows_.rows());
    shares.topRows(k_) = from.shares;
    const Mixture mixture = maximize(rules_, sums_under(from.shares));
    Vector<double> chances = mixture.weights;
    for (Index extra = k_; extra < k_ + count; ++extra) {
      const Index j = random_.choose(chances);
      chances[j] *= 1e-6;
      const Vector<double> members =
          tabulate(shares.cols(), [&](Index i) { return shares(j, i) * sample_.weights[i]; });
      const Index first = random_.choose(members);
      const Index second = random_.choose(members);
      const RowVector<double> variances = variances_of(mixture.covariances[j], rows_.cols());
      const Vector<double> across = tabulate(
          rows_.cols(), [&](Index l) { return (sample_.rows(first, l) - sample_.rows(second, l)) / variances[l]; });
      const Vector<double> sides = times_vector(sample_.rows, across);
      const double middle = dot(across.data(), &mixture.means(j, 0), across.size());
      for (Index i = 0; i < sides.size(); ++i) {
        if (sides[i] > middle) shares(extra, i) = std::exchange(shares(j, i), 0);
      }
    }
    shares = refine(std::move(shares), from.start, 12).shares;
    merge_down(shares);
    return refine(std::move(shares), from.start);
  }

  /// By Runnalls's (2007) bound on the loss: the rise in the weighted log-determinants.
  void merge_down(Matrix<double>& shares) const {
    Matrix<double> sums = sums_under(shares);
    const auto size = [&](const RowVector<double>& own) {
      return own[0] * Spread(maximize(rules_, own).covariances[0], rules_.dimension()).log_determinant;
    };
    Vector<double> sizes(sums.rows());
    Matrix<double> losses = Matrix<double>::Constant(sums.rows(), sums.rows(), std::numeric_limits<double>::infinity());
    std::vector<Index> alive;
    const auto enter = [&](Index j) {
      sizes[j] = size(sums.row(j));
      for (const Index other : alive) losses(j, other) = size(sums.row(j) + sums.row(other)) - sizes[j] - sizes[other];
      alive.push_back(j);
    };
    for (Index j = 0; j < sums.rows(); ++j) enter(j);
    while (std::ssize(alive) > k_) {
      Index kept = 0;
      Index gone = 0;
      losses.minCoeff(&kept, &gone);
      sums.row(kept) += sums.row(gone);
      shares.row(kept) += shares.row(gone);
      for (const Index j : {kept, gone}) {
        std::erase(alive, j);
        losses.row(j).fill(std::numeric_limits<double>::infinity());
        losses.col(j).fill(std::numeric_limits<double>::infinity());
      }
      enter(kept);
    }
    Matrix<double> merged(k_, shares.cols());
    for (Index j = 0; j < k_; ++j) merged.row(j) = shares.row(alive[j]);
    shares = std::move(merged);
  }

  Subsample sample_;
  DenseReader rows_;
  MixtureRules rules_;
  Index k_;
  bool leave_out_;
  Random random_;
  Candidate best_;
  bool cancelled_ = false;
};

}  // namespace latent::detail
