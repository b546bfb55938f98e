#pragma once

#include <algorithm>
#include <array>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/detail/three_views.hpp>
#include <latent/moments/fit_multiview_mixture.hpp>
#include <numeric>
#include <vector>

namespace latent::detail {

inline constexpr Index max_view_features = 1500;

/// Deals the views into three groups, the longest first, each to the group that is shortest so far.
inline std::array<std::vector<Range>, 3> deal_views(const std::vector<Index>& sizes) {
  std::vector<Range> views;
  for (const Index size : sizes) {
    const Index begin = views.empty() ? 0 : views.back().end;
    views.push_back({begin, begin + size});
  }
  std::sort(views.begin(), views.end(),
            [](Range a, Range b) { return a.size() != b.size() ? a.size() > b.size() : a.begin < b.begin; });
  std::array<std::vector<Range>, 3> groups;
  std::array<Index, 3> lengths{};
  for (const Range& view : views) {
    const Index shortest = std::ranges::min_element(lengths) - lengths.begin();
    groups[shortest].push_back(view);
    lengths[shortest] += view.size();
  }
  return groups;
}

/// A group's features are its views side by side, or, where those would be too few for k components, the products of
/// one feature from each view. Views are independent within a component, so the products' means are Khatri-Rao
/// products.
struct ViewGroup {
  std::vector<Range> views = {};
  /// How many of the first views are multiplied out. The rest are appended.
  Index multiplied = 1;

  [[nodiscard]] Index size() const {
    Index count = 1;
    for (Index v = 0; v < std::ssize(views); ++v)
      count = v < multiplied ? count * (views[v].size() + 1) : count + views[v].size();
    return count;
  }

  /// At least: a view of indicators has a column that the others imply.
  [[nodiscard]] Index independent_features() const {
    Index count = 1;
    for (Index v = 0; v < std::ssize(views); ++v) {
      const Index own = std::max<Index>(views[v].size() - 1, 1);
      count = v < multiplied ? count * (own + 1) : count + own;
    }
    return count;
  }

  void write(const Matrix<double>& x, Index first_row, Matrix<double>& features) const {
    Matrix<double> products = Matrix<double>::Ones(1, x.cols());
    for (Index v = 0; v < multiplied; ++v)
      products = latent::khatri_rao(products, with_ones_on_top(rows_in(x, views[v])));
    features.middleRows(first_row, products.rows()) = products;
    for (Index v = multiplied, row = first_row + products.rows(); v < std::ssize(views); row += views[v++].size()) {
      features.middleRows(row, views[v].size()) = rows_in(x, views[v]);
    }
  }
};

inline Views flatten_views(const std::vector<Index>& sizes, Index columns, Index k) {
  std::array<ViewGroup, 3> groups;
  Views views{.of_column = std::vector<Index>(columns)};
  const auto dealt = deal_views(sizes);
  for (Index g = 0, first = 0; g < 3; first = views.ranges[g++].end) {
    ViewGroup& group = groups[g] = {dealt[g]};
    // Twice the least number, since a square matrix of means is seldom well conditioned.
    while (group.multiplied < std::ssize(group.views) && group.independent_features() < 2 * k &&
           group.size() * (group.views[group.multiplied].size() + 1) <= max_view_features) {
      ++group.multiplied;
    }
    check_between("the number of features in a group of views", group.size(), 1, max_view_features,
                  "the limit; reduce the views' dimensions");
    views.ranges[g] = {first, first + group.size()};
    for (const Range& view : group.views) std::fill_n(views.of_column.begin() + view.begin, view.size(), g);
  }
  views.stacked = [groups, ranges = views.ranges](const Matrix<double>& x) {
    Matrix<double> features(ranges[2].end, x.cols());
    for (Index g = 0; g < 3; ++g) groups[g].write(x, ranges[g].begin, features);
    return features;
  };
  return views;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
MultiviewMixture<S> fit_multiview_mixture(const DenseSource& x, const std::vector<Index>& view_sizes, Index k,
                                          const MultiviewOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) -> MultiviewMixture<S> {
    DenseReader rows(workers, x, options.weights);
    require(view_sizes.size() >= 3, "there are ", view_sizes.size(), " views, but must be at least 3");
    for (const Index size : view_sizes) check_between("a view's size", size, 1, rows.cols(), "X's columns");
    check_columns("X", rows.cols(), "the views together",
                  std::accumulate(view_sizes.begin(), view_sizes.end(), Index{0}));
    check_between("k", k, 1, std::min<Index>(rows.used_rows(), 250), "the number of rows, or 250");
    const Views views = flatten_views(view_sizes, rows.cols(), k);
    const RowVector<double> variances = rows.centre();
    ViewMixture fit = fit_views(rows, views, k);
    fit.report.passes = rows.passes();
    const Index d = variances.size();
    const auto is_negative = [&](Index place) {
      return fit.variances(place / d, place % d) < -0.2 * variances[place % d] - 1e-20;
    };
    if (count_where(k * d, is_negative) > 0) {
      fit.report.flag(
          FindingCode::too_little_data,
          "a variance came out well below zero, so the estimate is too noisy to trust; use fewer components, "
          "or more rows");
    }
    return {fit.weights.cast<S>(), (fit.means.rowwise() + rows.origin()).cast<S>(), fit.variances.cwiseMax(0).cast<S>(),
            fit.report};
  });
}
LATENT_INSTANTIATE(fit_multiview_mixture);

}  // namespace latent::detail::erased
