#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/detail/search.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/moments/detail/gaussian_split.hpp>
#include <latent/moments/detail/student_em.hpp>
#include <latent/moments/detail/subsample.hpp>
#include <span>
#include <utility>
#include <vector>

namespace latent::detail {

/// The one Gaussian that has two components' mean and covariance.
struct MergedGaussian {
  MergedGaussian(const Mixture& mixture, Index a, Index b)
      : share(mixture.weights[b] / (mixture.weights[a] + mixture.weights[b])),
        offset(mixture.means.row(b) - mixture.means.row(a)),
        within((1 - share) * mixture.covariances[a] + share * mixture.covariances[b]),
        covariance(within.rows() > 1 ? multiply(offset.transpose(), offset)
                                     : as_type(type_of(within), squares_of(offset), offset.size())) {
    covariance = within + share * (1 - share) * covariance;
  }

  double share;
  RowVector<double> offset;
  Matrix<double> within;
  Matrix<double> covariance;
};

/// Prices and makes splits and merges of Gaussians, on a sample of the rows.
class MixtureMoves {
 public:
  MixtureMoves(const Workers& workers, const Subsample& sample, Regularizer own)
      : regularizer(std::move(own)), sample_(sample), rows_(workers, sample.rows, sample.weights) {}

  [[nodiscard]] const DenseReader& rows() const { return rows_; }

  [[nodiscard]] Clustering evaluated(const Mixture& mixture) const {
    const Densities densities(mixture, regularizer.blur);
    Clustering seen{mixture, Matrix<double>(mixture.weights.size(), rows_.rows()), 0,
                    Vector<double>::Ones(mixture.weights.size())};
    rows_.for_each([&](const RowBlock& block) {
      Matrix<double> joints = densities.log_joints_at(block.x);
      softmax(joints);
      seen.shares.middleCols(block.first, joints.cols()) = joints;
      recycle(joints);
    });
    return seen;
  }

  [[nodiscard]] Mixture fitted_to(const Matrix<double>& shares, MixtureStart start) const {
    const auto add = [&](const RowBlock& block, Matrix<double>& sum) {
      Matrix<double> own = shares.middleCols(block.first, block.x.cols());
      add_to_sums(regularizer.type, block, own, sum);
    };
    Mixture mixture = maximize(regularizer, rows_.mean(shares.rows(), regularizer.width(), add));
    mixture.report.start = start;
    return mixture;
  }

  [[nodiscard]] Clustering from_shares(Matrix<double> shares, MixtureStart start) const {
    Clustering clustering{fitted_to(shares, start), std::move(shares)};
    shrink(clustering, rows_.total_weight(), regularizer.plenty);
    return clustering;
  }

  [[nodiscard]] std::vector<SplitPrice> splits(const Clustering& seen, const Tries& tries = {}) const {
    const Mixture& mixture = seen.mixture;
    const RowVector<double> pooled = variances_of(pooled_covariance(mixture), dimension());
    std::vector<SplitPrice> prices(mixture.weights.size());
    rows_.workers().for_each(std::ssize(prices), [&](Index j) { prices[j] = split_of(seen, j, pooled, tries); });
    std::erase_if(prices, [](const SplitPrice& price) { return price.moved.empty(); });
    sort_best_first(prices);
    return prices;
  }

  /// Of each component with its nearest neighbours. The loss is the rise in the log-determinants (Runnalls 2007), less
  /// the entropy of the weights, and plus that of the rows which the two share: a bound that EM can only lower.
  [[nodiscard]] std::vector<MergePrice> merges(const Clustering& seen) const {
    constexpr Index neighbours = 3;
    constexpr double overfit_gain =
        0.7;  // nats for each parameter: a half by Wilks, and more once they were searched for
    const Mixture& mixture = seen.mixture;
    const Index k = mixture.weights.size();
    const Index d = dimension();
    const Densities densities(mixture);
    const Matrix<double> distances = densities.squared_distances(mixture.means.transpose());
    Matrix<int> is_near = Matrix<int>::Zero(k, k);
    for (Index a = 0; a < k; ++a) {
      const auto nearness = [&](Index b) { return -std::min(distances(a, b), distances(b, a)); };
      for (const Index b : top_indices(tabulate(k, nearness), neighbours + 1))
        is_near(std::min(a, b), std::max(a, b)) = 1;
    }
    const auto weighted_entropy = [](const auto& first, const auto& second, const auto& weight) LATENT_INLINE {
      return weight * choice_entropy(larger(first, 1e-30), larger(second, 1e-30));
    };
    // A faint, broad component is dear to merge, but cheap to do without.
    const auto log_rest = [](const auto& share, const auto& weight)
                              LATENT_INLINE { return weight * log(larger(1 - share, 1e-15)); };
    const Vector<double> deletions = tabulate(k, [&](Index j) {
      return rows_.total_weight() * std::log1p(-mixture.weights[j]) -
             sum_along(rows_.rows(), log_rest, row_of(seen.shares, j), sample_.weights.data());
    });
    std::vector<MergePrice> prices;
    for (Index a = 0; a < k; ++a) {
      for (Index b = a + 1; b < k; ++b) {
        if (is_near(a, b) == 0) continue;
        const MergedGaussian both(mixture, a, b);
        const double log_determinant = CovarianceFactor(both.covariance, d).log_determinant;
        const auto mass = [&](Index j) { return mixture.weights[j] * rows_.total_weight(); };
        const auto loss_of = [&](Index j) {
          return mass(j) * ((log_determinant - densities.factor(j).log_determinant) / 2 +
                            std::log(mass(j) / (mass(a) + mass(b))));
        };
        const double bound = loss_of(a) + loss_of(b) +
                             sum_along(rows_.rows(), weighted_entropy, row_of(seen.shares, a), row_of(seen.shares, b),
                                       sample_.weights.data());
        const double loss = std::min(bound, deletions[mass(a) < mass(b) ? a : b]);
        const double distance = CovarianceFactor(both.within, d).squared_distance(both.offset);
        const double parameters = parameter_count(regularizer.type, 1, d) + 1;
        // Or the halves of a large component would seem to be worth more than two small ones that borrow their shape.
        const double overfit =
            overfit_gain * (parameters - static_cast<double>(d + 1)) * std::min(seen.own_shapes[a], seen.own_shapes[b]);
        // With more parameters than rows, Schwarz's bar is far above what chance reaches.
        const double chance =
            std::min(chance_gain(parameters, mass(a) + mass(b)), overfit_gain * parameters + mass(a) + mass(b));
        prices.push_back({a, b, loss - overfit, loss < chance && !are_apart(mass(a), mass(b), distance, d)});
      }
    }
    sort_best_first(prices);
    return prices;
  }

  [[nodiscard]] Clustering split(const Clustering& seen, std::span<const SplitPrice> chosen) const {
    Matrix<double> shares = Matrix<double>::Zero(seen.shares.rows() + std::ssize(chosen), rows_.rows());
    shares.topRows(seen.shares.rows()) = seen.shares;
    for (Index added = seen.shares.rows(); const SplitPrice& price : chosen) {
      for (Index m = 0; const Index i : price.members)
        shares(price.component, i) -= shares(added, i) = shares(price.component, i) * price.moved[m++];
      ++added;
    }
    return from_shares(std::move(shares), seen.mixture.report.start);
  }

  [[nodiscard]] Clustering merged(const Clustering& seen, const std::vector<Index>& numbers) const {
    Matrix<double> shares = Matrix<double>::Zero(std::ranges::max(numbers) + 1, rows_.rows());
    for (Index j = 0; j < seen.shares.rows(); ++j)
      add_scaled(1.0, row_of(seen.shares, j), row_of(shares, numbers[j]), shares.cols());
    return from_shares(std::move(shares), seen.mixture.report.start);
  }

  /// A short run of EM.
  [[nodiscard]] Clustering refined(Clustering seen, Index steps = 20) const {
    // In nats, and far below what a component gains.
    const double tolerance =
        0.1 + 1e-4 * rows_.total_weight() + 0.01 * parameter_count(regularizer.type, 1, dimension());
    const MixtureStart start = seen.mixture.report.start;
    StudentEm run(rows_, regularizer, std::move(seen));
    Report report;
    iterate(rows_.workers(), {"search", steps}, report, [&] { return std::abs(run.step()) < tolerance; });
    seen = from_shares(std::move(run.seen.shares), start);
    seen.score = run.seen.score;
    return seen;
  }

  /// In units of about half what a spare component gains, so that moving one about does not prolong the search.
  [[nodiscard]] double gain(const Clustering& trial, const Clustering& best) const {
    constexpr double unsettled = 0.5;  // what a short run may leave
    return (trial.score - best.score - unsettled) / (parameter_count(regularizer.type, 1, dimension()) / 4 + 1);
  }

  Regularizer regularizer;
  /// In hundreds of dimensions a small component seems spare merely because the sample holds few of its rows.
  int spare_rounds = dimension() < 200 ? 2 : 1;

 private:
  [[nodiscard]] Index dimension() const { return regularizer.dimension(); }

  /// Ones for the quarter of the columns that lie nearest to one of them.
  static std::vector<double> nearest_quarter(const Matrix<double>& x, Index centre) {
    const RowVector<double> nearness = 2 * multiply(RowVector<double>(x.col(centre)), x) - squared_lengths(x);
    std::vector<double> is_near(x.cols());
    for (const Index i : top_indices(nearness, x.cols() / 4 + 2)) is_near[i] = 1;
    return is_near;
  }

  /// Each row joins a component by lot, which leaves a true component's rows exactly Gaussian, and is blurred.
  [[nodiscard]] SplitPrice split_of(const Clustering& seen, Index j, const RowVector<double>& pooled,
                                    const Tries& tries) const {
    Random random(rows_.workers().run().seed + tries.all, j);
    constexpr int power_steps = 6;

    constexpr double least_half = 4.5;    // fewer rows are outliers, and no cluster
    constexpr double most_blurred = 0.1;  // of a column's variance; beyond that its shape says nothing
    const Matrix<double>& whole = seen.mixture.covariances[j];
    const RowVector<double> variances = variances_of(whole, dimension());
    std::vector<Index> columns = all_indices(dimension());
    std::erase_if(columns, [&](Index l) { return regularizer.blur[l] > most_blurred * variances[l]; });
    std::vector<Index> members;
    for (Index i = 0; i < rows_.rows(); ++i) {
      if (seen.shares(j, i) > 1e-3 && random.uniform() < seen.shares(j, i)) members.push_back(i);
    }
    const Index d = std::ssize(columns);
    const Index m = std::ssize(members);
    const double fewest = std::max(fewest_members(regularizer.type, dimension()), least_half);
    if (d == 0 || static_cast<double>(m) < 2 * fewest) return {};
    const RowVector<double> weights = tabulate(m, [&](Index i) { return sample_.weights[members[i]]; });
    const RowVector<double> steps = (6 * regularizer.blur).cwiseSqrt();
    Matrix<double> offsets = tabulate(d, m, [&](Index place, Index i) {
      const Index l = columns[place];
      return sample_.rows(members[i], l) - seen.mixture.means(j, l) +
             (steps[l] > 0 ? steps[l] * (random.uniform() - random.uniform()) : 0);
    });
    // The axis along which it is widest, beside the usual component.
    const RowVector<double> usual = tabulate(d, [&](Index l) { return pooled[columns[l]]; });
    RowVector<double> axis = tabulate(d, [&](Index l) { return random.sign() / std::sqrt(usual[l]); });
    RowVector<double> places;
    for (int step = 0; step < power_steps; ++step) {
      places = multiply(axis, offsets).cwiseProduct(weights).normalized();
      axis = times_vector(offsets, places).transpose().cwiseQuotient(usual);
    }
    const bool is_full = whole.rows() > 1;
    const Matrix<double> covariance = tabulate(is_full ? d : 1, d, [&](Index a, Index b) {
      return is_full ? whole(columns[a], columns[b]) : variances[columns[b]];
    });
    const Matrix<double> z = CovarianceFactor(covariance, d).whiten(offsets);
    SplitPrice price = GaussianSplit(z, weights, times_vector(z, places), is_full, fewest).best;
    // Among dense neighbours a broad component takes the rows that make it look Gaussian, and only its width gives it
    // away. It is halved. If that has failed, it may cover several clusters, and a compact piece is taken from around a
    // row of its own.
    const double width = inner_product(axis, RowVector<double>(axis.cwiseProduct(usual))) / static_cast<double>(m);
    if (!price.is_clear && width > price.gain) {
      price = {.gain = width, .is_rough = true};
      for (const double place : places) price.moved.push_back(place > 0 ? 1 : 0);
      if (tries.failed >= 2) {
        const Index own = random.choose(tabulate(m, [&](Index i) { return std::pow(seen.shares(j, members[i]), 8); }));
        price.moved = nearest_quarter(scaled_rows(std::move(offsets), entrywise(usual, inverse_root)), own);
      }
    }
    price.component = j;
    price.members = std::move(members);
    return price;
  }

  const Subsample& sample_;
  DenseReader rows_;
};

}  // namespace latent::detail
