#pragma once

#include <algorithm>
#include <cmath>
#include <latent/communities/detail/graph.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/whiten.hpp>
#include <latent/tensor/detail/decompose_moments.hpp>
#include <latent/tensor/unwhiten.hpp>

namespace latent::detail {

/// The moments of a node's expected neighbourhood, seen along some directions, from stars of different neighbours.
///
/// Given the memberships, a node's edges are independent. So the products over two or three different neighbours have
/// no part from the edges' noise (Anandkumar, Ge, Hsu, Kakade 2014). They are those over all, less those that repeat
/// one.
class StarMoments {
 public:
  /// `sums` is the adjacency matrix times the directions.
  StarMoments(const Workers& workers, const Graph& graph, const Matrix<double>& directions, const Matrix<double>& sums)
      : k_(directions.cols()), mean_(sums.colwise().mean()) {
    const auto n = static_cast<double>(graph.nodes());
    // What a neighbour brings when it is taken twice with any third, and when it is taken three times.
    Matrix<double> partners = Matrix<double>::Zero(graph.nodes(), k_);
    Vector<double> squares = Vector<double>::Zero(graph.nodes());
    for (Index j = 0; j < graph.nodes(); ++j) {
      const auto [centres, weights, size] = graph.edges(j);
      for (Index e = 0; e < size; ++e) {
        const double square = weights[e] * weights[e];
        squares[j] += square;
        partners.row(j) += square * (sums.row(centres[e]) - 2.0 / 3 * weights[e] * directions.row(j));
      }
    }
    second_ = (gram(workers, sums) - gram(workers, Matrix<double>(squares.cwiseSqrt().asDiagonal() * directions))) / n;
    const Matrix<double> both = workers.sum_blocks(graph.nodes(), 1024, [&](Range some) {
      Matrix<double> sum = Matrix<double>::Zero(k_ * k_, k_);
      for (Index first = some.begin; first < some.end; first += 1024) {
        const Range block{first, std::min(some.end, first + 1024)};
        const Matrix<double> y = rows_in(sums, block).transpose();
        const Matrix<double> u = rows_in(directions, block).transpose();
        add_outer_products(y, y, y / 3, sum);
        add_outer_products(u, u, -rows_in(partners, block).transpose(), sum);
      }
      return sum;
    });
    third_ = Tensor<double>({k_, k_, k_});
    add_rotations(1 / n, both, third_);
  }

  struct Fit {
    MomentFit parts = {};
    /// What the parts leave of the whitened third moment, as a share of it.
    double misfit = HUGE_VAL;
  };

  /// The pure neighbourhoods, if memberships are Dirichlet with parameters that sum to alpha0.
  [[nodiscard]] Fit decompose(const Workers& workers, double alpha0) const {
    const Matrix<double> square = multiply(mean_.transpose(), mean_);
    Tensor<double> third = third_;
    third.values() *= (alpha0 + 1) * (alpha0 + 2) / 2;
    add_rotations(1, outer_product(alpha0 * alpha0 / 3 * square - alpha0 * (alpha0 + 1) / 2 * second_, mean_), third);
    const Whitening<double> whitening = whitening_from(eigenpairs((alpha0 + 1) * second_ - alpha0 * square), 1e-12);
    const Tensor<double> white = whiten(third, whitening, workers.run());
    Fit fit{decompose_whitened(workers, whitening, white)};
    if (whitening.report.status != Status::converged || fit.parts.weights.minCoeff() <= 0) return fit;
    const Matrix<double> corners = multiply(fit.parts.components, whitening.map).transpose();
    Matrix<double> rest = Matrix<double>::Map(white.data(), k_ * k_, k_);
    add_outer_products(corners, corners, -corners * fit.parts.weights.asDiagonal(), rest);
    fit.misfit = rest.norm() / white.values().norm();
    return fit;
  }

 private:
  Index k_;
  RowVector<double> mean_;
  Matrix<double> second_;
  Tensor<double> third_;
};

}  // namespace latent::detail
