#pragma once

#include <algorithm>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/capacity.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/model.hpp>
#include <limits>
#include <vector>

/// Whether the data supports a fitted CP model. Components are counted from 0, in their final order.
namespace latent::detail {

/// The members of groups of up to four whose sum holds under a tenth of their energy, found greedily from each one.
inline std::vector<Index> cancelling_components(const Cp& model) {
  const Index k = model.weights.size();
  const Matrix<double> overlaps = term_overlaps(model);
  std::vector<Index> cancelling;
  for (Index r = 0; r < k; ++r) {
    if (model.weights[r] == 0) continue;
    std::vector<Index> group{r};
    RowVector<double> with_group = overlaps.row(r);
    double together = overlaps(r, r);
    double apart = together;
    while (std::ssize(group) < std::min<Index>(k, 4) && together >= 0.1 * apart) {
      Vector<double> shares = tabulate(
          k, [&](Index s) { return (together + 2 * with_group[s] + overlaps(s, s)) / (apart + overlaps(s, s)); });
      for (const Index member : group) shares[member] = std::numeric_limits<double>::infinity();
      const Index s = group.emplace_back(arg_min(shares));
      together += 2 * with_group[s] + overlaps(s, s);
      apart += overlaps(s, s);
      with_group += overlaps.row(s);
    }
    // A small component is no part of a cancellation that it merely joined.
    if (together < 0.1 * apart && overlaps(r, r) > together) cancelling.push_back(r);
  }
  return cancelling;
}

/// Two components that differ in fewer than three modes can be mixed into others with the same sum.
inline void flag_parallel_pair(const Vector<double>& worth, double noise, Cp& model) {
  const Index k = worth.size();
  Factors cosines;
  for (const Matrix<double>& factor : model.factors) cosines.push_back(multiply(factor.transpose(), factor));
  const auto differing_modes = [&](Index r, Index s) {
    return count_where(std::ssize(cosines), [&](Index mode) {
      return (1 - squared(cosines[mode](r, s))) * std::min(worth[r], worth[s]) > noise;
    });
  };
  for (Index r = 0; r < k; ++r) {
    for (Index s = 0; s < r; ++s) {
      if (differing_modes(r, s) >= 3) continue;
      model.report
          .flag(FindingCode::not_unique, "components ", s, " and ", r,
                " differ by more than noise in fewer than three modes, so they are not unique; "
                "lower the rank, or constrain the fit")
          .components = {s, r};
      return;
    }
  }
}

/// A slice with fewer observed entries than components does not determine its row of the factor. The other rows stand.
inline Cp with_slices_checked(const CpTarget& target, Cp model, Index needed) {
  Factors ones;
  for (const Index size : target.shape) ones.emplace_back(Matrix<double>::Ones(size, 1));
  for (Index mode = 0; target.has_missing() && mode < std::ssize(ones); ++mode) {
    const Vector<double> counts = target.row_grams(ones, mode);
    const Index fewest = arg_min(counts);
    if (counts[fewest] >= static_cast<double>(needed) || target.shape[mode] == 1) continue;
    model.report.flag(FindingCode::too_little_data, "slice ", fewest, " of mode ", mode, " has only ", counts[fewest],
                      " observed entries, which do not determine its row of the factor");
  }
  return model;
}

inline void diagnose(const CpTarget& target, const Capacity& capacity, Cp& model) {
  const Index k = model.weights.size();
  CpReport& report = model.report;
  target.workers.record_cancel(report);
  if (target.squared_norm == 0) {
    report.flag(FindingCode::no_structure, "T is zero, so it has no components");
    return;
  }
  if (capacity.parameters > capacity.entries) {
    report.flag(FindingCode::too_little_data, "rank ", k, " is too high: it has ", capacity.parameters,
                " parameters for ", capacity.entries, " entries");
  }
  if (static_cast<double>(k) > capacity.unique_rank)
    report.flag(FindingCode::not_unique, "rank ", k,
                " is too high: components of this shape are unique only up to rank ", capacity.unique_rank);
  if (static_cast<double>(k) == capacity.unique_rank && report.start == CpStart::subspace_power &&
      report.residual > exact_residual(target)) {
    report.flag(
        FindingCode::not_unique, "rank ", k,
        " is the very limit of uniqueness for this shape, where wrong components may fit almost as well as true ones");
  }
  if (const Index r = hidden_component(target, model); r < k) {
    report
        .flag(FindingCode::too_little_data, "component ", r,
              " lies almost wholly on missing entries, so its size is not determined; lower the rank, or constrain the "
              "fit")
        .components = {r};
  }
  if (report.residual > exact_residual(target)) report.diverging = cancelling_components(model);
  if (!report.diverging.empty()) {
    report
        .flag(FindingCode::misfit, "components ", join(report.diverging, ", "),
              " are diverging and cancel one another; lower the rank, or constrain the fit")
        .components = report.diverging;
  }
  const double noise = noise_floor(target, capacity, report.residual * report.residual * target.squared_norm);
  const Vector<double> worth = contributions(target, model);
  if (worth.minCoeff() <= noise) {
    // Unfitted components cannot be told from noise, so with a large residual the rank may be wrong either way.
    report
        .flag(FindingCode::too_many_components, "rank ", k,
              report.residual < 0.3 ? " is too high" : " is too high, or so low that the rest passes for noise",
              ": component ", arg_min(worth), " adds no more than a fit to noise would")
        .components = {arg_min(worth)};
  }
  if (capacity.relies_on_uniqueness) flag_parallel_pair(worth, noise, model);
}

}  // namespace latent::detail
