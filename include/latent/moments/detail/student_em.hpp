#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/moments/detail/mixture_em.hpp>
#include <utility>

/// EM as the search runs it, to find clusters that plain EM would lose.
///
/// The components are Student's, so that heavy tails cannot win one of their own (Peel, McLachlan 2000). And since a
/// full covariance of few rows bends so far towards each that it never lets one go, a row is judged by components that
/// were fitted without it.
namespace latent::detail {

/// A mixture, as a sample of the rows sees it.
struct Clustering {
  Mixture mixture = {};
  /// Responsibilities, k x rows.
  Matrix<double> shares = {};
  /// The log-likelihood of all the rows.
  double score = 0;
  /// The share of each covariance that is its own, and not borrowed.
  Vector<double> own_shapes = {};
};

/// Moves each covariance towards the pooled one, at about its own size, by the share of their difference that sampling
/// noise explains (Ledoit, Wolf 2004).
inline void shrink(Clustering& seen, double rows, double plenty) {
  Mixture& mixture = seen.mixture;
  const Index d = mixture.means.cols();
  const Matrix<double> pooled = pooled_covariance(mixture);
  const Matrix<double> root = CovarianceFactor(pooled, d).root;
  const bool is_full = pooled.rows() > 1;
  const Matrix<double> precision = is_full ? multiply(root.transpose(), root) : entrywise(pooled, inverse_or_zero);
  const auto size = static_cast<double>(pooled.cols());
  seen.own_shapes.setOnes(mixture.weights.size());
  for (Index j = 0; j < mixture.weights.size(); ++j) {
    Matrix<double>& c = mixture.covariances[j];
    const double members = mixture.weights[j] * rows;
    const double fade = 1 - members / (plenty * fewest_members(type_of(pooled), d));
    if (fade <= 0) continue;
    const Matrix<double> relative = is_full ? multiply(precision, c) : Matrix<double>(precision.cwiseProduct(c));
    const double trace = inner_product(precision, c);
    const double square = inner_product(relative, is_full ? Matrix<double>(relative.transpose()) : relative);
    const double noise = (square + (is_full ? squared(trace) : square)) / std::max(members - 1, 1e-3);
    const double share = std::min(1.0, fade * noise / std::max(square - squared(trace) / size, 1e-300));
    c = (1 - share) * c + share * std::pow(trace / size, positive_part(members - 1) / (members + 1)) * pooled;
    seen.own_shapes[j] = 1 - share;
  }
}

class StudentEm {
 public:
  StudentEm(const DenseReader& rows, const Regularizer& regularizer, Clustering start)
      : seen(std::move(start)), rows_(rows), regularizer_(regularizer), pulls_(seen.shares) {}

  /// Returns what the last step had gained.
  double step() {
    const Index k = seen.shares.rows();
    const Densities densities(seen.mixture);
    const Vector<double> blurs = tabulate(
        k, [&](Index j) { return inner_product(squared_lengths(densities.factor(j).root), regularizer_.blur); });
    // The last row sums the log-likelihoods, and the squared distances and their squares.
    const Matrix<double> sums =
        rows_.mean(k + 2, std::max(k, regularizer_.width()), [&](const RowBlock& block, Matrix<double>& sum) {
          const Index n = block.x.cols();
          Matrix<double> distances = densities.squared_distances(block.x);
          Matrix<double> shares = scratch_matrix(k, n);
          for (Index j = 0; j < k; ++j) score_rows(j, block, blurs[j], row_of(distances, j), row_of(shares, j));
          shares = densities.log_joints(std::move(shares));
          sum(k + 1, 0) += inner_product(softmax(shares), block.weights);
          for (Index j = 0; j < k; ++j) weigh_rows(j, block, row_of(distances, j), row_of(shares, j), sum);
          add_to_sums(regularizer_.type, block, shares, sum);
          recycle(distances, shares);
        });
    const double score = rows_.total_weight() * (sums(k + 1, 0) + log_gamma((freedom_ + d_) / 2) -
                                                 log_gamma(freedom_ / 2) - d_ / 2 * std::log(freedom_ / 2));
    seen.mixture = maximize(regularizer_, sums.topRows(k));
    seen.mixture.weights = sums.row(k).head(k);
    shrink(seen, rows_.total_weight(), regularizer_.plenty);
    // From Mardia's kurtosis. At the cap they are Gaussians in all but name.
    const double excess = sums(k + 1, 2) / squared(sums(k + 1, 1)) * d_ / (d_ + 2) - 1;
    freedom_ = 4 + 2 / (excess > 1e-3 ? excess : 1e-3);
    return score - std::exchange(seen.score, score);
  }

  Clustering seen;

 private:
  /// Takes each row's own pull out of its squared distance, by a rank-one downdate, and gives -2 log(density), less
  /// what is the same for all rows.
  void score_rows(Index j, const RowBlock& block, double blur, double* distances, double* costs) const {
    const double mass = seen.mixture.weights[j] * rows_.total_weight();
    constexpr double most_copies = 5;  // a heavier row is a bin of different ones
    const bool bends = regularizer_.type == Covariance::full;
    at_widest([&, pulls = &pulls_(j, block.first), weights = block.weights.data(), d = d_, freedom = freedom_,
               own_shape = seen.own_shapes[j]]<class Isa>() {
      along_long_row<Isa>(block.x.cols(), [&]<class Values>(Index i) LATENT_INLINE {
        Values distance = Values::load(distances + i);
        Values cost = 0;
        if (bends) {
          const Values own = Values::load(pulls + i) * smaller(Values::load(weights + i), most_copies);
          const Values pull = own / larger(mass - own, 1);
          const Values kept = larger(1 - own_shape * pull * distance, 1e-3);
          distance = (1 + (2 - own_shape) * pull) * distance / kept;
          cost = log(kept) + (own_shape * d + 2) * pull;
        }
        distance = distance + blur;
        distance.store(distances + i);
        (cost + (freedom + d) * log(1 + distance * (1 / freedom))).store(costs + i);
      });
    });
  }

  /// Keeps the responsibilities, and turns them into pulls, which are less for far rows.
  void weigh_rows(Index j, const RowBlock& block, const double* distances, double* shares, Matrix<double>& sum) {
    const Index n = block.x.cols();
    const Index k = seen.shares.rows();
    const double* const weights = block.weights.data();
    const auto first = [](const auto& r, const auto& w, const auto& x) LATENT_INLINE { return r * w * x; };
    const auto second = [](const auto& r, const auto& w, const auto& x) LATENT_INLINE { return r * w * x * x; };
    const auto pull = [d = d_, freedom = freedom_](const auto& r, const auto& x)
                          LATENT_INLINE { return r * (freedom + d) / (freedom + x); };
    sum(k, j) += dot(shares, weights, n);
    sum(k + 1, 1) += sum_along(n, first, shares, weights, distances);
    sum(k + 1, 2) += sum_along(n, second, shares, weights, distances);
    std::copy_n(shares, n, &seen.shares(j, block.first));
    set_row(shares, n, pull, shares, distances);
    std::copy_n(shares, n, &pulls_(j, block.first));
  }

  const DenseReader& rows_;
  const Regularizer& regularizer_;
  Matrix<double> pulls_;
  double d_ = static_cast<double>(rows_.cols());
  /// The degrees of freedom. Mildly heavy tails are assumed until the first step has measured them.
  double freedom_ = 20;
};

}  // namespace latent::detail
