#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/products.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/pencil.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/model.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// Matrices b c' of unit norm, one for each column of b and c, and the squared length of each within a subspace.
struct RankOnes {
  Matrix<double> b = {};
  Matrix<double> c = {};
  Vector<double> scores = {};
};

/// A step of the power method on each column of `matrices`, read as a matrix with a row for each row of b.
inline void rank_one_step(const Matrix<double>& matrices, RankOnes& x) {
  const auto contract = [&](const Matrix<double>& with, Matrix<double>& to) {
    to.setZero();
    at_widest([&]<class Isa>() {
      for (Index i = 0; i < x.b.rows(); ++i) {
        for (Index j = 0; j < x.c.rows(); ++j) {
          const auto [from, onto] = &to == &x.b ? std::pair(j, i) : std::pair(i, j);
          add_products<Isa>(row_of(matrices, i * x.c.rows() + j), row_of(with, from), row_of(to, onto),
                            matrices.cols());
        }
      }
    });
    normalize_columns(to);
  };
  contract(x.c, x.b);
  contract(x.b, x.c);
}

/// From the members of span(basis) with these coordinates, projects by turns on rank one and on the span, with
/// momentum.
inline RankOnes climb_to_rank_ones(const Workers& workers, const Matrix<double>& basis, Index rows,
                                   Matrix<double> coordinates, Random& random) {
  // The more of the space the span fills, the slower the climb, and the nearer to it false members come.
  const Index spare = std::max<Index>(1, (rows - 1) * (basis.rows() / rows - 1) + 1 - basis.cols());
  const Index max_steps = std::clamp<Index>(40 * basis.cols() / spare, 60, 1000);
  const double at_rest = 1e-5 * std::pow(60.0 / static_cast<double>(max_steps), 3);
  constexpr double momentum = 0.7;
  RankOnes x{Matrix<double>(rows, coordinates.cols()), random.normal_matrix(basis.rows() / rows, coordinates.cols())};
  Matrix<double> heading = coordinates;
  const Matrix<double> first = product(workers, basis, heading);
  for (int step = 0; step < 5; ++step) rank_one_step(first, x);
  for (Index step = 0; step < max_steps; ++step) {
    if (step > 0) rank_one_step(product(workers, basis, heading), x);
    const Matrix<double> last =
        std::exchange(coordinates, transposed_product(workers, basis, latent::khatri_rao(x.b, x.c)));
    x.scores = normalize_columns(coordinates).cwiseAbs2();
    const Matrix<double> change = coordinates - last;
    if (inner_product(change, change) < at_rest * static_cast<double>(change.cols())) break;
    heading = coordinates;
    if (step > 0) add_scaled(momentum, change.data(), heading.data(), heading.size());
  }
  return x;
}

/// The best k of these that differ, or as many as there are.
inline RankOnes best_distinct(const RankOnes& x, Index k) {
  constexpr double same = 0.9;
  const Matrix<double> cosines = product_of_grams({x.b, x.c}).cwiseAbs();
  std::vector<Index> kept;
  for (const Index i : top_indices(x.scores, x.scores.size())) {
    if (std::ssize(kept) < k && std::ranges::none_of(kept, [&](Index j) { return cosines(i, j) > same; }))
      kept.push_back(i);
  }
  const Cp chosen = with_components({x.scores, {x.b, x.c}}, kept);
  return {chosen.factors[0], chosen.factors[1], chosen.weights};
}

/// The subspace power method (Kileel, Pereira 2019) on a compressed tensor whose longest mode has at least k indices.
///
/// The slices across that mode span the k matrices b_r c_r', and if k <= (rows - 1)(columns - 1) these are, in general,
/// the only members of rank one. A block of starts climbs to them together. In place of the paper's deflation, which
/// piles up errors, each round starts from the part of the span that is orthogonal to what has been found (a variant).
inline Cp subspace_components(const Workers& workers, const Tensor<double>& core, Index k, Random& random) {
  const Index across = std::ranges::max_element(core.shape()) - core.shape().begin();
  const Matrix<double> slices = unfold(core, across);
  const Matrix<double> basis = orthonormalize(workers, Matrix<double>(slices.topRows(k).transpose()));
  const Index rows = core.shape()[across == 0 ? 1 : 0];

  RankOnes found{Matrix<double>(rows, 0), Matrix<double>(basis.rows() / rows, 0)};
  Index trusted = 0;
  for (Index round = 0, idle = 0; idle < 5 && trusted < k && round < 30; ++round) {
    Matrix<double> starts = random.normal_matrix(basis.cols(), std::min(k, 2 * (k - trusted)) + 6);
    const Matrix<double> known = orthonormalize(
        workers, transposed_product(workers, basis,
                                    latent::khatri_rao<double>(found.b.leftCols(trusted), found.c.leftCols(trusted))));
    add_product(starts, -0.9, known, multiply(known.transpose(), starts));
    const RankOnes fresh = climb_to_rank_ones(workers, basis, rows, starts, random);
    Vector<double> scores(found.scores.size() + fresh.scores.size());
    scores << found.scores, fresh.scores;
    found = best_distinct({side_by_side(found.b, fresh.b), side_by_side(found.c, fresh.c), scores}, k);
    // True members leave the span only by noise, and so about equally far.
    const double typical_gap = 1 - found.scores[found.scores.size() / 4];
    const Index before = std::exchange(trusted, count_above(found.scores, 1 - 3 * typical_gap - 1e-7));
    idle = trusted > before ? 0 : idle + 1;
  }
  return with_best_factor(workers, slices, across, {found.b, found.c}, CpStart::subspace_power);
}

}  // namespace latent::detail
