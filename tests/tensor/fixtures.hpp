#pragma once

#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/metrics/match_components.hpp>
#include <latent/synthetic/planted_cp.hpp>
#include <latent/tensor.hpp>
#include <latent/tensor/detail/split_columns.hpp>

#include "support/testing.hpp"

namespace latent {

/// Its `view().reversed()` is T with the first index fastest.
inline Tensor<double> first_fastest_copy(const Tensor<double>& t) {
  return Tensor<double>::copy_of(t.view().reversed());
}

inline SparseTensor<double> sparse_copy(const Tensor<double>& t) {
  Matrix<Index> indices = detail::all_indices(t.shape());
  Vector<double> values(t.size());
  Index count = 0;
  for (Index e = 0; e < t.size(); ++e) {
    if (t.data()[e] == 0) continue;
    indices.row(count) = indices.row(e);
    values[count++] = t.data()[e];
  }
  return {t.shape(), indices.topRows(count), values.head(count)};
}

template <Real S>
double worst_distance(const PlantedCp<double>& planted, const CpModel<S>& model) {
  return match_components(planted.factors, model.factors).distances.maxCoeff();
}

inline double worst_distance(const PlantedCp<double>& planted, const SymmetricCpModel<double>& model) {
  return worst_distance(planted, as_cp(model, planted.tensor.order()));
}

inline double worst_congruence(const detail::Factors& truth, const CpModel<double>& model) {
  return match_components(truth, model.factors).congruences.minCoeff();
}

inline double residual_of(const Tensor<double>& t, const CpModel<double>& model) {
  return (reconstruct(model).values() - t.values()).norm() / t.values().norm();
}

/// Whether the report has this problem, and says so in these words.
inline bool reports(const Report& report, const std::string& words, Status status = Status::assumption_violated) {
  UNSCOPED_INFO(to_string(report.status) << ": " << report.message);
  return report.status == status && report.message.find(words) != std::string::npos;
}

}  // namespace latent
