#pragma once

#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/mttkrp.hpp>
#include <latent/tensor/model.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// A model while it is being fitted: in double, and with components in any order.
using Cp = CpModel<double>;

inline Factors no_factors(const Shape& shape) {
  Factors factors;
  for (const Index size : shape) factors.emplace_back(size, 0);
  return factors;
}

inline Cp with_components(const Cp& model, const std::vector<Index>& components) {
  Cp chosen{Vector<double>(components.size()), {}, model.report};
  for (Index r = 0; r < std::ssize(components); ++r) chosen.weights[r] = model.weights[components[r]];
  for (const Matrix<double>& factor : model.factors) {
    chosen.factors.push_back(
        tabulate(factor.rows(), std::ssize(components), [&](Index i, Index r) { return factor(i, components[r]); }));
  }
  return chosen;
}

/// The entrywise product of the factors' Gram matrices, which is the Gram matrix of their Khatri-Rao product.
inline Matrix<double> product_of_grams(const Factors& factors, Index skipped_mode = -1) {
  Matrix<double> product = Matrix<double>::Ones(factors[0].cols(), factors[0].cols());
  for (Index mode = 0; mode < std::ssize(factors); ++mode) {
    if (mode != skipped_mode) multiply_entries(product, multiply(factors[mode].transpose(), factors[mode]));
  }
  return product;
}

/// The inner products of the model's weighted terms of rank one.
inline Matrix<double> term_overlaps(const Cp& model) {
  return scaled_on_both_sides(product_of_grams(model.factors), model.weights);
}

/// Moves the lengths of the columns into the weights.
inline void normalize(Cp& model) {
  for (Matrix<double>& factor : model.factors) multiply_entries(model.weights, normalize_columns(factor));
}

/// A user's model, checked against a shape.
template <Real S>
Cp checked_model(const CpModel<S>& model, const Shape& shape, Index free_mode = -1) {
  check_factors(model.factors, shape, free_mode);
  require(model.weights.size() == model.factors[0].cols() && model.weights.size() > 0, "there are ",
          model.weights.size(), " weights, but must be one for each of the factors' ", model.factors[0].cols(),
          " columns, and at least one");
  require(all_finite(model.weights), "the weights hold NaN or infinity, but must be finite");
  return {model.weights.template cast<double>(), cast_factors<double>(model.factors)};
}

template <Real S>
CpModel<S> cast_model(const Cp& model) {
  return {model.weights.cast<S>(), cast_factors<S>(model.factors), model.report};
}

template <Real S>
SymmetricCpModel<S> cast_symmetric_model(const Cp& model) {
  return {model.weights.cast<S>(), model.factors[0].cast<S>(), model.report};
}

/// Pads with components of weight zero to k, and sorts by the weights' magnitudes. A zero column gets a direction.
inline Cp padded_and_sorted(Cp model, Index k) {
  const Index known = model.weights.size();
  model.weights = tabulate(k, [&](Index r) { return r < known ? model.weights[r] : 0; });
  for (Matrix<double>& factor : model.factors) {
    factor = tabulate(factor.rows(), k, [&](Index i, Index r) { return r < factor.cols() ? factor(i, r) : 0; });
    for (Index r = 0; r < k; ++r) {
      if (!factor.col(r).isZero(0)) continue;
      factor(r % factor.rows(), r) = 1;
      model.weights[r] = 0;
    }
  }
  return with_components(model, top_indices(model.weights.cwiseAbs(), k));
}

/// Also moves signs to the first mode, so that the weights and the other modes' column sums are not negative.
inline Cp in_standard_form(Cp model, Index k) {
  model = padded_and_sorted(std::move(model), k);
  for (Index r = 0; r < k; ++r) {
    double sign = std::copysign(1.0, model.weights[r]);
    for (Index mode = 1; mode < std::ssize(model.factors); ++mode) {
      Matrix<double>& factor = model.factors[mode];
      if (factor.col(r).sum() >= 0) continue;
      factor.col(r) *= -1;
      sign = -sign;
    }
    model.factors[0].col(r) *= sign;
  }
  model.weights = model.weights.cwiseAbs();
  return model;
}

/// The same for a symmetric model. Columns turn so that at odd orders their weights are positive; at even, their sums.
inline Cp in_symmetric_form(Cp model, Index k, Index order) {
  model.factors.resize(1);
  model = padded_and_sorted(std::move(model), k);
  Matrix<double> factor = model.factors[0];
  for (Index r = 0; r < k; ++r) {
    if ((order % 2 == 1 ? model.weights[r] : factor.col(r).sum()) < 0) factor.col(r) *= -1;
  }
  if (order % 2 == 1) model.weights = model.weights.cwiseAbs();
  model.factors.assign(order, factor);
  return model;
}

/// Calls visit(first, entries) on consecutive blocks of the model's entries, stored as `halves` are, and adds up what
/// it returns.
template <Real S, std::invocable<Index, const Matrix<double>&> Visit>
double sum_over_entries(const Workers& workers, const Cp& model, const Halves<S>& halves, const Visit& visit) {
  // The rows' whole Khatri-Rao product would be a good part of the tensor's size, so its last mode is left out.
  const Modes row_modes = halves.modes(0);
  const Matrix<double> outer = khatri_rao<double>(model.factors, row_modes.first(row_modes.size() - 1));
  const Matrix<double>& inner = model.factors[row_modes.back()];
  const Index count = outer.rows() * inner.rows();
  const Matrix<double> columns = scaled_columns(khatri_rao<double>(model.factors, halves.modes(1)), model.weights);
  return workers.sum_blocks(count, divide_up(Index{1} << 15, columns.rows()), [&](Range block) {
    Matrix<double> rows(block.size(), columns.cols());
    for (Index i = block.begin; i < block.end; ++i)
      set_products(row_of(outer, i / inner.rows()), row_of(inner, i % inner.rows()), row_of(rows, i - block.begin),
                   rows.cols());
    return visit(block.begin * columns.rows(), multiply(rows, columns.transpose()));
  });
}

}  // namespace latent::detail
