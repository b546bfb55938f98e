#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/robust/detail/certificate.hpp>
#include <latent/robust/detail/components.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <latent/robust/detail/tails.hpp>
#include <string>
#include <utility>
#include <vector>

/// The filter for an unknown covariance. A large variance proves nothing then, so it looks along the top components for
/// rows that spoil the certificate, and then for groups that stand apart, which do less harm but are plain to see.
namespace latent::detail {

struct RowGroup {
  /// Among this process's kept rows, and their number in the whole team.
  std::vector<Index> places = {};
  Index size = 0;
  double evidence = 0;
  /// Along which it shows.
  Matrix<double> directions = {};
  /// Its distance from the mean, over the other rows'.
  double remoteness = 0;
};

/// The mean of some values over that of the others.
inline double contrast(const Team& team, const Vector<double>& values, const RowGroup& group) {
  Eigen::Array3d sums(0, values.sum(), static_cast<double>(values.size()));
  for (const Index i : group.places) sums[0] += values[i];
  team.sum(sums);
  const auto count = static_cast<double>(group.size);
  return sums[0] / count * (sums[2] - count) / std::max(sums[1] - sums[0], 1e-300);
}

/// What may be held against a tail.
struct TailLimits {
  /// The most rows that it may have, and that may be outliers in all.
  Index most = 0;
  Index budget = 0;
  bool gaps_only = false;
};

/// The upper tail of one score, if there is a reason to part with it. A valley no wider than a `step` is none.
inline RowGroup upper_tail(const Team& team, const std::vector<double>& values, const RobustScale& scale, double step,
                           const TailLimits& limits) {
  const auto [most, budget, gaps_only] = limits;
  std::vector<double> high;
  Bulk bulk;
  for (const double value : values) {
    const double score = (value - scale.centre) / scale.deviation;
    bulk.add(score);
    if (score > 1) high.push_back(score);
  }
  const Descending scores(team, std::move(high));
  if (scores.size() == 0) return {};
  bulk.add_up(team);
  const Tail tail =
      std::max(behind_gap(scores, most),
               gaps_only ? Tail() : behind_valley(scores, std::max(bulk.grain(budget), step / scale.deviation), most));
  if (tail.size == 0) return {};
  RowGroup group{.evidence = tail.evidence};
  const double least = scores[tail.size - 1];
  for (Index i = 0; i < std::ssize(values); ++i) {
    if ((values[i] - scale.centre) / scale.deviation >= least) group.places.push_back(i);
  }
  group.size = team.total(std::ssize(group.places));
  return group;
}

/// Each row's squared distance in the components that stand above the bulk, weighted by how far they do.
inline Vector<double> excess_energies(const Components& top, const Matrix<double>& projections) {
  const Index middle = top.directions.rows() / 2;
  const double bulk = 0 < middle && middle < top.variances.size() ? top.variances[middle] : top.next;
  Vector<double> energies = Vector<double>::Zero(projections.rows());
  for (Index j = 0; j < top.variances.size() && top.variances[j] > bulk; ++j) {
    energies += std::pow(1 - bulk / top.variances[j], 2) * projections.col(j).cwiseAbs2();
  }
  return energies;
}

/// The clearest group: along one component, or by its distance in all the prominent ones.
inline RowGroup clearest_group(const KeptRows& kept, const Components& top, const Matrix<double>& projections,
                               const Vector<double>& lengths, const TailLimits& limits) {
  const DenseReader& x = kept.data();
  const Team& team = x.team();
  const Index k = top.variances.size();
  const Vector<double> energies = excess_energies(top, projections);
  const Vector<double> steps = tabulate(k, [&](Index j) { return kept.step_along(top.directions.col(j)); });
  // In one dimension, distances would only fold the line in two.
  std::vector<RowGroup> groups(top.directions.rows() == 1 ? 1 : k + 2);
  // A team confers about one score at a time.
  const Workers workers({.threads = team.size() > 1 ? 1 : x.workers().run().threads});
  workers.for_each(std::ssize(groups), [&](Index j) {
    const Vector<double> column = j < k ? Vector<double>(projections.col(j)) : j == k ? energies.cwiseSqrt() : lengths;
    std::vector<double> values(column.begin(), column.end());
    RobustScale scale(values, team);
    const double step = j < k ? steps[j] : j == k ? steps.maxCoeff() : kept.largest_step();
    scale.deviation = std::max(scale.deviation, step);
    if (!(scale.deviation > 1e-7 * std::sqrt(top.variances[0]))) return;
    for (int side = 0; side < (j < k ? 2 : 1); ++side) {
      RowGroup group = upper_tail(team, values, scale, step, limits);
      // Where the data is all clusters, any one of them stands apart along its own direction, but is not unusual.
      const bool is_unusual =
          group.evidence > 0 && (contrast(team, energies, group) > 2 || contrast(team, lengths, group) > 2);
      if (is_unusual && group.evidence > groups[j].evidence) groups[j] = std::move(group);
      for (double& value : values) value = -value;
      scale.centre = -scale.centre;
    }
    groups[j].directions = j < k ? Matrix<double>(top.directions.col(j)) : top.directions;
  });
  return *std::max_element(groups.begin(), groups.end(),
                           [](const RowGroup& a, const RowGroup& b) { return a.evidence < b.evidence; });
}

/// The rows that spoil the certificate if `spare` rows may be bad. Their evidence is infinite.
inline RowGroup outside_core(const KeptRows& kept, const Components& top, const Matrix<double>& projections,
                             Index spare, double allowed_excess) {
  for (const CoreRule& rule : core_rules) {
    const Excess excess = worst_excess(kept, top, projections, spare, rule);
    if (excess.size <= allowed_excess) continue;
    std::vector<Index> places = all_indices(projections.rows());
    std::erase_if(places, [&](Index i) { return excess.core.holds(projections(i, excess.component)); });
    const Index size = kept.data().team().total(std::ssize(places));
    return {std::move(places), size, HUGE_VAL, top.directions.col(excess.component)};
  }
  return {};
}

/// The columns as they are; in their deviations; and, if outliers may have swollen some of those, in their robust ones.
/// So a column's units cannot hide a group. A column of mostly ties has no scale.
inline std::vector<RowMap> column_scalings(const KeptRows& kept) {
  const Eigen::ArrayXd plain = kept.variances().transpose().cwiseSqrt();
  const Eigen::ArrayXd robust = kept.robust_deviations().transpose();
  const Eigen::ArrayXd inverses = (plain > 0 && robust > 0).select(plain.inverse(), 0);
  std::vector<RowMap> maps{{Vector<double>::Ones(plain.size())}, {inverses}};
  const auto is_swollen = robust > 0 && plain > 1.8 * robust;
  if (is_swollen.any()) maps.push_back({is_swollen.select(robust.inverse(), inverses)});
  return maps;
}

/// The rows outside a core, or else a group of at most `most`.
inline RowGroup clearest_group(const KeptRows& kept, Index spare, Index most) {
  const DenseReader& x = kept.data();
  const Index k = std::min(std::clamp<Index>(kept.size() / 20, 3, 20), x.cols());
  std::vector<Components> tops;
  Matrix<double> directions;
  for (const RowMap& row_map : column_scalings(kept))
    directions = side_by_side(directions, tops.emplace_back(components_of(kept, row_map, k, 0.05)).directions);
  const Matrix<double> projections = project(x, kept.rows(), kept.mean(), directions);
  const Vector<double> lengths = projections.col(directions.cols());
  RowGroup best;
  for (Index m = 0; m < std::ssize(tops) && best.evidence < HUGE_VAL; ++m) {
    const Matrix<double> own = projections.middleCols(m * k, k);
    // Robust deviations also magnify a column that has two modes, so through them only what is gross counts.
    constexpr double gross_excess = 3;
    const bool is_magnified = m == 2;
    RowGroup group = outside_core(kept, tops[m], own, spare, is_magnified ? gross_excess : 1);
    if (group.size == 0) group = clearest_group(kept, tops[m], own, lengths, {most, kept.budget(), is_magnified});
    if (group.evidence > best.evidence) best = std::move(group);
  }
  if (best.evidence > 0) best.remoteness = contrast(x.team(), lengths, best);
  return best;
}

/// Drops one group after another, and returns the directions that gave them away.
inline Matrix<double> peel_groups(KeptRows& kept, Report& report) {
  constexpr Index most_rounds = 60;
  Matrix<double> directions;
  std::vector<std::vector<Index>> near_groups;
  for (; kept.budget() > 0; ++report.iterations) {
    if (!kept.data().workers().proceed({"filter", report.iterations, most_rounds}, report)) break;
    // A group too large to drop is worth knowing of. One of over a third of the rows is just a part of the data.
    const Index spare = std::min(kept.bad_rows(), kept.budget_left());
    const RowGroup group = clearest_group(kept, spare, std::max(kept.budget_left(), kept.size() / 3));
    if (group.evidence == 0) break;
    const RowGroup affordable =
        group.size <= kept.budget_left() ? group : clearest_group(kept, spare, kept.budget_left());
    if (affordable.evidence == 0 || affordable.size > kept.budget_left() || report.iterations == most_rounds) {
      // It matters only if it would spoil the certificate, were it bad.
      const bool matters = std::isinf(clearest_group(kept, group.size + kept.budget() / 4, 0).evidence);
      const std::string cause =
          concat("a further group of ", group.size, " rows stands apart, which is more than epsilon allows");
      if (matters) {
        report.flag(FindingCode::outliers, cause, ": raise epsilon, unless the data has clusters of its own");
      } else {
        report.note(FindingCode::outliers, cause, ", but moves the mean little");
      }
      // Then such groups are in the nature of the data, and those that were not far out are no worse than this one.
      for (const std::vector<Index>& rows : near_groups) kept.restore(rows);
      break;
    }
    const std::vector<Index> rows = kept.rows_at(affordable.places);
    kept.drop(rows);
    constexpr double far_out = 1.5;
    if (affordable.remoteness < far_out && std::isfinite(affordable.evidence)) near_groups.push_back(rows);
    directions = side_by_side(directions, affordable.directions);
  }
  return directions;
}

}  // namespace latent::detail
