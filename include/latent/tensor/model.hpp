#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/core/fields.hpp>
#include <latent/tensor/mttkrp.hpp>
#include <string_view>
#include <vector>

namespace latent {

/// Where a fit began. The first two are exact on a tensor without noise.
enum class CpStart : std::uint8_t { jennrich, subspace_power, random, given };

constexpr std::string_view to_string(CpStart start) {
  switch (start) {
    case CpStart::jennrich: return "jennrich";
    case CpStart::subspace_power: return "subspace_power";
    case CpStart::random: return "random";
    case CpStart::given: return "given";
  }
  return {};
}

/// `residual` is |T - model| / |T| over the observed entries.
struct CpReport : Report {
  CpStart start = CpStart::given;
  /// Components that largely cancel one another, the mark of a fit that has no best solution.
  std::vector<Index> diverging = {};
  /// `residual` on a tenth of the entries, if `compare_ranks` needed that; otherwise 0.
  double held_out_residual = 0;
  LATENT_FIELDS_AFTER(Report, start, diverging, held_out_residual);
};

/// The sum over r of weights[r] times the outer product of the factors' columns r.
template <Real S>
struct CpModel {
  /// Nonnegative and descending.
  Vector<S> weights = {};
  /// For each mode, its size x k, with columns of unit length.
  std::vector<Matrix<S>> factors = {};
  CpReport report = {};
  LATENT_MODEL(cp, weights, factors, report);
};

/// A CP model with one factor for all modes.
template <Real S>
struct SymmetricCpModel {
  /// Descending in magnitude. At even orders they may be negative.
  Vector<S> weights = {};
  /// d x k, with columns of unit length.
  Matrix<S> factor = {};
  CpReport report = {};
  LATENT_MODEL(symmetric_cp, weights, factor, report);
};

/// A symmetric model as a general one of this order.
template <Real S>
CpModel<S> as_cp(const SymmetricCpModel<S>& model, Index order) {
  detail::check_at_least("order", order, Index{2});
  return {model.weights, std::vector<Matrix<S>>(order, model.factor), model.report};
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
