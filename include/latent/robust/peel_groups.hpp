#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/report.hpp>
#include <latent/robust/components.hpp>
#include <latent/robust/tails.hpp>
#include <utility>
#include <vector>

/// The filter for an unknown covariance. A large variance proves nothing then, so it looks along the top components for
/// groups of rows that stand apart.
namespace latent::detail {

struct RowGroup {
  /// Among the kept rows.
  std::vector<Index> places = {};
  double evidence = 0;
  /// Along which it shows.
  Matrix<double> directions = {};
  /// Its distance from the mean, over the other rows'.
  double remoteness = 0;
};

/// The mean of some values over that of the others.
inline double contrast(const Vector<double>& values, const std::vector<Index>& places) {
  double inside = 0;
  for (const Index i : places) inside += values[i];
  const auto count = static_cast<double>(places.size());
  return inside / count * (static_cast<double>(values.size()) - count) / std::max(values.sum() - inside, 1e-300);
}

/// The upper tail of one score, if there is a reason to part with it. A variance up to `allowed_variance` is none.
inline RowGroup upper_tail(const std::vector<double>& values, const RobustScale& scale, double allowed_variance,
                           Index most) {
  std::vector<double> scores;
  double squares = 0;
  for (const double value : values) {
    const double score = (value - scale.centre) / scale.deviation;
    squares += score * score;
    if (score > 1) scores.push_back(score);
  }
  if (scores.empty()) return {};
  std::sort(scores.begin(), scores.end(), std::greater<>());
  const double allowed = static_cast<double>(values.size()) * allowed_variance / (scale.deviation * scale.deviation);
  // Two tails may share the excess, and then each answers for half.
  const Tail tail =
      std::max({behind_valley(scores, most), behind_gap(scores, most), holding(scores, (squares - allowed) / 2, most)});
  RowGroup group{.evidence = tail.evidence};
  for (Index i = 0; i < std::ssize(values) && tail.size > 0; ++i) {
    if ((values[i] - scale.centre) / scale.deviation >= scores[tail.size - 1]) group.places.push_back(i);
  }
  return group;
}

/// The clearest group of at most `most` rows: along one component, or by its distance in all the prominent ones.
inline RowGroup clearest_group(const Workers& workers, const Components& top, const Matrix<double>& projections,
                               const Vector<double>& lengths, Index most) {
  const Index k = top.variances.size();
  const Index middle = top.directions.rows() / 2;
  const double bulk = 0 < middle && middle < k ? top.variances[middle] : top.next;
  Vector<double> energies = Vector<double>::Zero(projections.rows());
  for (Index j = 0; j < k; ++j) {
    if (top.variances[j] > bulk) energies += std::pow(1 - bulk / top.variances[j], 2) * projections.col(j).cwiseAbs2();
  }
  std::vector<RowGroup> groups(k + 2);
  workers.for_each(k + 2, [&](Index j) {
    const Vector<double> column = j < k ? Vector<double>(projections.col(j)) : j == k ? energies.cwiseSqrt() : lengths;
    std::vector<double> values(column.begin(), column.end());
    RobustScale scale(values);
    if (!(scale.deviation > 1e-7 * std::sqrt(top.variances[0]))) return;
    const double allowed = j < k ? std::max(10 * scale.deviation * scale.deviation, 2 * top.next) : HUGE_VAL;
    for (int side = 0; side < (j < k ? 2 : 1); ++side) {
      RowGroup group = upper_tail(values, scale, allowed, most);
      // Where the data is all clusters, any one of them stands apart along its own direction, but is not unusual.
      const bool is_unusual =
          group.evidence > 0 && (contrast(energies, group.places) > 2 || contrast(lengths, group.places) > 2);
      if (is_unusual && group.evidence > groups[j].evidence) groups[j] = std::move(group);
      for (double& value : values) value = -value;
      scale.centre = -scale.centre;
    }
    groups[j].directions = j < k ? Matrix<double>(top.directions.col(j)) : top.directions;
  });
  return *std::max_element(groups.begin(), groups.end(),
                           [](const RowGroup& a, const RowGroup& b) { return a.evidence < b.evidence; });
}

/// Looks at the covariance, and at the correlations, so that a column's units cannot hide a group.
inline RowGroup clearest_group(const KeptRows& kept, Index most) {
  const RowPicker& x = kept.data();
  const Index k = std::clamp<Index>(kept.size() / 20, 1, std::min<Index>(20, x.cols()));
  const Vector<double> deviations = kept.variances().cwiseSqrt();
  const Vector<double> inverses =
      (deviations.array() > 1e-7 * deviations.maxCoeff()).select(deviations.cwiseInverse(), 0);
  const std::array tops{components_of(kept, {Vector<double>::Ones(x.cols())}, k), components_of(kept, {inverses}, k)};
  Matrix<double> directions = tops[0].directions;
  append_columns(directions, tops[1].directions);
  const Matrix<double> projections = project(x, kept.rows(), kept.mean(), directions);
  const Vector<double> lengths = projections.col(2 * k);
  RowGroup best;
  for (const Index lens : {0, 1}) {
    RowGroup group = clearest_group(x.workers(), tops[lens], projections.middleCols(lens * k, k), lengths, most);
    if (group.evidence > best.evidence) best = std::move(group);
  }
  if (best.evidence > 0) best.remoteness = contrast(lengths, best.places);
  return best;
}

/// Drops one group after another, and returns the directions that gave them away.
inline Matrix<double> peel_groups(KeptRows& kept, Report& report) {
  constexpr Index most_rounds = 60;
  Matrix<double> directions;
  std::vector<std::vector<Index>> near_groups;
  for (; kept.budget() > 0; ++report.iterations) {
    if (!kept.data().workers().proceed({"filter", report.iterations, most_rounds})) {
      report.flag(Status::cancelled, "cancelled while filtering");
      break;
    }
    // A group too large to drop is worth knowing of. One of over a third of the rows is just a part of the data.
    const RowGroup group = clearest_group(kept, std::max(kept.budget_left(), kept.size() / 3));
    if (group.evidence == 0) break;
    const RowGroup affordable =
        std::ssize(group.places) <= kept.budget_left() ? group : clearest_group(kept, kept.budget_left());
    if (affordable.evidence == 0 || std::ssize(affordable.places) > kept.budget_left() ||
        report.iterations == most_rounds) {
      // Then such groups are in the nature of the data, and those that were not far out are no worse than this one.
      for (const std::vector<Index>& rows : near_groups) kept.restore(rows);
      report.flag(Status::assumption_violated,
                  concat("a further group of ", group.places.size(),
                         " rows stands apart, which is more than epsilon "
                         "allows: raise epsilon, unless the data has clusters of its own"));
      break;
    }
    const std::vector<Index> rows = kept.rows_at(affordable.places);
    kept.drop(rows);
    if (affordable.remoteness < 1.5) near_groups.push_back(rows);
    append_columns(directions, affordable.directions);
  }
  return directions;
}

}  // namespace latent::detail
