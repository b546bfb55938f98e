#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/mttkrp.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/tensor_power.hpp>
#include <limits>
#include <vector>

namespace latent::detail {

/// A symmetric tensor less the components that have been found in it.
struct DeflatedTensor {
  Index dimension = 0;
  Index order = 0;
  double epsilon = 0;
  std::function<Matrix<double>(const Matrix<double>&)> whole = {};
  Cp found = {{}, {Matrix<double>(dimension, 0)}};

  /// With `keep_own`, U is the found factor itself, and column r is not deflated by component r.
  Matrix<double> apply(const Matrix<double>& u, bool keep_own = false) {
    Matrix<double> image = whole(u);
    ++found.report.passes;
    require(image.rows() == u.rows() && image.cols() == u.cols(), "the tensor returned a ", image.rows(), " x ",
            image.cols(), " block, but must keep its argument's shape");
    require(all_finite(image), "the tensor returned NaN or infinity, but must stay finite");
    const Matrix<double> cosines = multiply(found.factors[0].transpose(), u);
    Matrix<double> amounts = scaled_rows(cosines, found.weights);
    for (Index power = 2; power < order; ++power) multiply_entries(amounts, cosines);
    for (Index r = 0; keep_own && r < amounts.rows(); ++r) amounts(r, r) = 0;
    add_product(image, -1, found.factors[0], amounts);
    return image;
  }
};

/// Replaces each u by T(I, u, u) at unit length, and its weight by T(u, u, u). Returns how far each moved, up to sign.
inline Vector<double> power_step(Matrix<double> image, Cp& pairs) {
  Matrix<double>& u = pairs.factors[0];
  pairs.weights = column_dots(image, u);
  const Vector<double> lengths = normalize_columns(image);
  Vector<double> moves = Vector<double>::Zero(u.cols());
  for (Index r = 0; r < u.cols(); ++r) {
    if (lengths[r] == 0) continue;
    const double sign = std::copysign(1.0, pairs.weights[r]);
    moves[r] = std::sqrt(sum_over(u.rows(), [&](Index i) { return squared(image(i, r) - sign * u(i, r)); }));
    u.col(r) = image.col(r);
  }
  return moves;
}

/// One round of restarts on the deflated tensor: those that came to rest, by descending weight, or else the best one.
inline Cp climb_from_random_starts(DeflatedTensor& t, Index restarts, Random& random) {
  constexpr Index max_steps = 25;
  constexpr double at_rest = 1e-3;
  Cp starts{{}, {random.normal_matrix(t.dimension, restarts)}};
  normalize_columns(starts.factors[0]);
  Vector<double> moves;
  for (Index step = 0; step < max_steps; ++step) {
    moves = power_step(t.apply(starts.factors[0]), starts);
    if (4 * count_above(moves, at_rest) < restarts) break;
  }
  // At odd orders u has turned round by now if its weight was negative.
  if (t.order % 2 == 1) starts.weights = starts.weights.cwiseAbs();
  std::vector<Index> best = top_indices(starts.weights.cwiseAbs(), restarts);
  best.erase(std::remove_if(best.begin() + 1, best.end(), [&](Index r) { return moves[r] > at_rest; }), best.end());
  return with_components(starts, best);
}

/// Takes the round's best, and with it the other large ones that are orthogonal enough to be components too.
inline void deflate(const Cp& round, Cp& found) {
  const Index known = found.weights.size();
  Matrix<double>& factor = found.factors[0];
  for (Index r = 0; r < round.weights.size() && std::abs(round.weights[r]) >= std::abs(round.weights[0]) / 3; ++r) {
    const Index count = factor.cols();
    const auto overlap = [&](Index s) {
      return sum_over(factor.rows(), [&](Index i) { return factor(i, s) * round.factors[0](i, r); });
    };
    bool is_new = count < factor.rows();
    for (Index s = known; s < count; ++s) is_new = is_new && std::abs(overlap(s)) < 0.3;
    if (!is_new) continue;
    factor.conservativeResize(Eigen::NoChange, count + 1);
    found.weights.conservativeResize(count + 1);
    factor.col(count) = round.factors[0].col(r);
    found.weights[count] = round.weights[r];
  }
}

/// Steps each component on the tensor less all the others, which takes away the errors of deflating in turn.
inline void refine_together(const Workers& workers, DeflatedTensor& t, const PowerOptions& options) {
  const Cp before = t.found;
  iterate(workers, {"refinement", options.max_iterations}, t.found.report, [&] {
    const Vector<double> moves = power_step(t.apply(t.found.factors[0], true), t.found);
    if (t.order % 2 == 1) t.found.weights = t.found.weights.cwiseAbs();
    const double largest = largest_size(t.found.weights);
    if (largest > 1.5 * largest_size(before.weights)) {
      // Components that are far from orthogonal overcorrect one another.
      t.found = {before.weights, before.factors, t.found.report};
      return true;
    }
    const auto is_at_rest = [&](Index r) {
      return (moves[r] - options.tolerance) * std::abs(t.found.weights[r]) <= 100 * t.epsilon * largest;
    };
    return count_where(moves.size(), is_at_rest) == moves.size();
  });
}

inline void judge_orthogonal_model(double epsilon, double next_weight, Cp& model) {
  const Index k = model.weights.size();
  const double largest = std::abs(model.weights[0]);
  const double least = std::abs(model.weights[k - 1]);
  const Matrix<double> cosines = multiply(model.factors[0].transpose(), model.factors[0]) - identity(k);
  CpReport& report = model.report;
  report.residual = largest > 0 ? next_weight / largest : 0;
  if (largest == 0) report.flag(FindingCode::no_structure, "T is zero, so it has no components");
  if (least <= 1000 * epsilon * largest)
    report.flag(FindingCode::too_many_components, "rank ", k, " is too high: the last weight is zero but for rounding");
  if (least < 1.1 * next_weight) {
    report.flag(FindingCode::not_unique, "the last weight, ", least, ", does not stand out from the ", next_weight,
                " of what is left; the rank is not ", k, ", or T is not orthogonal");
  }
  if (const double overlap = largest_size(cosines); overlap > 0.3) {
    report.flag(FindingCode::misfit, "two components have a cosine of ", overlap,
                ", but must be orthogonal; whiten T, lower k, or use fit_symmetric_cp");
  }
}

inline Cp tensor_power(const Workers& workers, DeflatedTensor t, Index k, const PowerOptions& options) {
  check_between("k", k, 1, t.dimension, "T's dimension");
  check_at_least("starts", options.starts, Index{0});
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  const Index restarts = options.starts > 0 ? options.starts : k + 10;
  const auto largest = [&](Index count) { return top_indices(t.found.weights.cwiseAbs(), count); };
  Random random(workers.run().seed);
  t.found.report.start = CpStart::random;

  // Rounds go on past k components for as long as they find a larger one.
  while (t.found.weights.size() < t.dimension && t.found.report.status != Status::cancelled) {
    const Cp round = climb_from_random_starts(t, restarts, random);
    const double best = std::abs(round.weights[0]);
    if (t.found.weights.size() >= k && best <= std::abs(t.found.weights[largest(k).back()])) break;
    if (best <= 1000 * t.epsilon * largest_size(t.found.weights)) break;
    deflate(round, t.found);
    refine_together(workers, t, {.max_iterations = 1, .tolerance = 2});
    workers.proceed({"power method", std::min(k, t.found.weights.size()), k}, t.found.report);
  }
  t.found = with_components(t.found, largest(k));
  if (t.found.weights.size() > 0 && t.found.report.status != Status::cancelled) refine_together(workers, t, options);
  const double next_weight = std::abs(climb_from_random_starts(t, std::min<Index>(restarts, 10), random).weights[0]);
  Cp model = in_symmetric_form(t.found, k, t.order);
  judge_orthogonal_model(t.epsilon, next_weight, model);
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
SymmetricCpModel<S> implicit_tensor_power(const std::function<Matrix<double>(const Matrix<double>&)>& apply,
                                          Index dimension, Index order, Index k, const PowerOptions& options) {
  const Workers workers(options.run);
  check_at_least("the tensor's order", order, Index{3});
  check_at_least("the tensor's dimension", dimension, Index{1});
  return cast_symmetric_model<S>(
      detail::tensor_power(workers, {dimension, order, std::numeric_limits<S>::epsilon(), apply}, k, options));
}
LATENT_INSTANTIATE(implicit_tensor_power);

template <Real S>
SymmetricCpModel<S> tensor_power(const TensorView<S>& t, Index k, const PowerOptions& options) {
  const Workers workers(options.run);

  check_shape(t.shape(), 3);
  check_symmetric(t, checked_squared_norm(workers, t));
  const Halves<S> halves(t);
  const auto apply = [&](const Matrix<double>& u) {
    return halves.mttkrp(workers, Factors(t.order(), u), halves.modes(0).front());
  };
  return cast_symmetric_model<S>(
      detail::tensor_power(workers, {t.shape()[0], t.order(), std::numeric_limits<S>::epsilon(), apply}, k, options));
}
LATENT_INSTANTIATE(tensor_power);

}  // namespace latent::detail::erased
