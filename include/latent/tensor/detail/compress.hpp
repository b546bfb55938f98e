#pragma once

#include <algorithm>
#include <array>
#include <latent/core/sparse_tensor.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/tensor/detail/mode_product.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <ranges>
#include <tuple>
#include <utility>
#include <vector>

/// Any tensor becomes a small one of order 3: its modes are flattened into three groups, and each group is projected on
/// its unfolding's top singular vectors. A group's factor is then the Khatri-Rao product of its modes' factors.
namespace latent::detail {

struct Group {
  std::vector<Index> modes = {};
  /// For each row of the basis, its index in each of the modes.
  Matrix<Index> indices = {};
  /// Orthonormal columns, the most important first.
  Matrix<double> basis = {};
};

using Groups = std::array<Group, 3>;

struct Compression {
  Groups groups = {};
  Tensor<double> core = {};
  /// Times that the tensor was read.
  Index passes = 0;
};

inline Shape sizes_of(const Shape& shape, const std::vector<Index>& modes) {
  Shape sizes;
  for (const Index mode : modes) sizes.push_back(shape[mode]);
  return sizes;
}

/// The three runs of neighbouring modes in which an algebraic method reaches the highest rank, up to k.
inline Groups choose_groups(const Shape& shape, Index k) {
  const Index order = std::ssize(shape);
  const auto rank = static_cast<double>(k);
  Groups best;
  std::array<double, 4> best_merit{};
  for (Index first_cut = 1; first_cut < order; ++first_cut) {
    for (Index second_cut = first_cut + 1; second_cut <= order; ++second_cut) {
      Groups groups;
      for (Index mode = 0; mode < order; ++mode)
        groups[int{mode >= first_cut} + int{mode >= second_cut}].modes.push_back(mode);
      std::array<double, 3> sizes{};
      for (Index g = 0; g < 3; ++g) sizes[g] = volume(sizes_of(shape, groups[g].modes));
      std::sort(sizes.begin(), sizes.end());
      const auto [small, middle, large] = sizes;
      const double by_pencil = small > 1 ? std::min(middle, rank) : 0;
      const double by_subspace = std::min({(small - 1) * (middle - 1), large, rank});
      const std::array merit{std::max(by_pencil, by_subspace), by_pencil, std::min(middle, rank), small};
      if (merit <= best_merit) continue;
      best = groups;
      best_merit = merit;
    }
  }
  return best;
}

/// A start needs only rough singular vectors, and those of a tensor without noise are exact by the second pass.
template <Real S>
Eigenpairs<S> rough_eigenpairs(const Workers& workers, const SymmetricOperator<S>& a, Index k) {
  return top_eigenpairs(workers.quiet(), a, k, {.tolerance = 1e-3, .max_passes = 4});
}

/// The top left singular vectors of an unfolding, for T with the last index fastest.
template <Real S>
Eigenpairs<S> unfolding_basis(const Workers& workers, const TensorView<S>& t, Index mode, Index width) {
  const Index size = t.shape()[mode];
  if (size <= 4 * width + 64) {
    const Eigenpairs<double> all = eigenpairs(unfolding_product(workers, t, t, mode, Part::lower));
    return {all.values.head(width), all.vectors.leftCols(width).cast<S>(), {{.passes = 1}}};
  }
  const auto times_gram = [&](const Matrix<S>& block) -> Matrix<S> {
    const Tensor<S> projected = mode_product<S>(workers, t, block.transpose(), mode);
    return unfolding_product(workers, t, projected.view(), mode).template cast<S>();
  };
  return rough_eigenpairs<S>(workers, {size, times_gram}, width);
}

/// The sequentially truncated higher-order SVD (Vannieuwenhoven, Vandebril, Meerbergen 2012), to at most width^3.
template <Real S>
Compression compress(const Workers& workers, const TensorView<S>& t, Groups groups, Index width) {
  if (t.layout() == Layout::first_fastest) {
    std::swap(groups.front(), groups.back());
    for (Group& group : groups) std::reverse(group.modes.begin(), group.modes.end());
  }
  Shape lengths;
  for (Group& group : groups) {
    group.indices = all_indices(sizes_of(t.shape(), group.modes));
    lengths.push_back(group.indices.rows());
  }
  // Short modes are the cheapest to compress, but one that hardly shrinks would copy the tensor if it went first.
  const auto urgency = [&](Index g) {
    return lengths[g] >= 4 * width ? 1 / static_cast<double>(lengths[g]) : static_cast<double>(lengths[g] - 4 * width);
  };
  const std::vector<Index> turns = top_indices(tabulate(3, urgency), 3);

  TensorView<S> rest(t.data(), lengths);
  Tensor<S> core;
  Index passes = 0;
  for (const Index g : turns) {
    const Eigenpairs<S> pairs =
        unfolding_basis(workers, rest, g, std::min({width, lengths[g], rest.size() / lengths[g]}));
    if (g == turns[0]) passes = pairs.report.passes + 1;
    groups[g].basis = pairs.vectors.template cast<double>();
    core = mode_product<S>(workers, rest, pairs.vectors.transpose(), g);
    rest = core.view();
  }
  return {std::move(groups), Tensor<double>(core.shape(), core.values().template cast<double>()), passes};
}

/// For each entry of a sparse tensor, its row in each group's basis.
using GroupRows = std::array<std::vector<Index>, 3>;

/// The top left singular vectors of group g's unfolding, leaving out its empty columns.
inline Eigenpairs<double> sparse_unfolding_basis(const Workers& workers, const GroupRows& rows,
                                                 const Vector<double>& values, Index g, Index size, Index width) {
  Matrix<Index> places(values.size(), 3);
  for (Index e = 0; e < values.size(); ++e)
    places.row(e) << rows[g == 0 ? 1 : 0][e], rows[g == 2 ? 1 : 2][e], rows[g][e];
  const DistinctRows sorted = distinct_rows(places);
  std::vector<int> starts;
  std::vector<int> columns(values.size());
  Vector<double> entries(values.size());
  for (int e = 0; e < values.size(); ++e) {
    if (e == 0 || sorted.rows(e, 0) != sorted.rows(e - 1, 0) || sorted.rows(e, 1) != sorted.rows(e - 1, 1))
      starts.push_back(e);
    columns[e] = static_cast<int>(sorted.rows(e, 2));
    entries[sorted.numbers[e]] = values[e];
  }
  starts.push_back(static_cast<int>(values.size()));
  const SparseView<double> fibres(std::ssize(starts) - 1, size, starts.data(), columns.data(), entries.data());

  const auto times_gram = [&](const Matrix<double>& block) {
    Matrix<double> sum;
    for (Index first = 0, chunk = std::max<Index>(size, 1 << 15); first < fibres.rows(); first += chunk) {
      const auto some = fibres.middleRows(first, std::min(chunk, fibres.rows() - first));
      accumulate(workers, transposed_product(workers, some, product(workers, some, block)), sum);
    }
    return sum;
  };
  return rough_eigenpairs<double>(workers, {size, times_gram}, width);
}

/// The tensor times all three bases. Entries come sorted by their row in group 0, so each of its slices is projected by
/// GEMMs on the other two groups, and a batch of slices on group 0.
inline Tensor<double> sparse_core(const Workers& workers, const GroupRows& rows, const Vector<double>& values,
                                  const Groups& groups) {
  constexpr Index batch = 128;
  const auto& [u, v, w] = std::tie(groups[0].basis, groups[1].basis, groups[2].basis);
  const auto project_slice = [&](Index slice, double* result) {
    const auto [begin, end] = std::ranges::equal_range(rows[0], slice);
    for (Index first = begin - rows[0].begin(), last = end - rows[0].begin(); first < last; first += batch) {
      const Index count = std::min(batch, last - first);
      Matrix<double> left(count, groups[1].basis.cols());
      Matrix<double> right(count, groups[2].basis.cols());
      for (Index e = 0; e < count; ++e) {
        set_scaled(values[first + e], row_of(groups[1].basis, rows[1][first + e]), row_of(left, e), left.cols());
        right.row(e) = groups[2].basis.row(rows[2][first + e]);
      }
      add_product(Matrix<double>::Map(result, left.cols(), right.cols()), 1, left.transpose(), right);
    }
  };
  Matrix<double> core = Matrix<double>::Zero(u.cols(), v.cols() * w.cols());
  for (Index first = 0; first < u.rows(); first += batch) {
    Matrix<double> slices = Matrix<double>::Zero(std::min(batch, u.rows() - first), core.cols());
    workers.for_each(slices.rows(), [&](Index i) { project_slice(first + i, slices.row(i).data()); });
    add_product(core, 1, transposed_view(rows_view(u, {first, first + slices.rows()})), slices);
  }
  return {{u.cols(), v.cols(), w.cols()}, std::move(core)};
}

/// The truncated higher-order SVD of a sparse tensor. A basis has rows only for the indices that occur.
template <Real S>
Compression compress(const Workers& workers, const SparseTensor<S>& t, Groups groups, Index width) {
  const Vector<double> values = t.values().template cast<double>();
  GroupRows rows;
  for (Index g = 0, mode = 0; g < 3; mode += std::ssize(groups[g++].modes)) {
    DistinctRows distinct = distinct_rows(t.indices().middleCols(mode, std::ssize(groups[g].modes)));
    groups[g].indices = std::move(distinct.rows);
    rows[g] = std::move(distinct.numbers);
  }
  // The last basis gives way, so that a high rank does not make the dense core outgrow the data.
  double room = std::max(4e6, static_cast<double>(values.size()));
  Index passes = 1;
  for (Index g = 0; g < 3; ++g) {
    const Index size = groups[g].indices.rows();
    const Index columns = std::min({width, size, g < 2 ? width : std::max<Index>(2, static_cast<Index>(room))});
    Eigenpairs<double> pairs = sparse_unfolding_basis(workers, rows, values, g, size, columns);
    groups[g].basis = std::move(pairs.vectors);
    passes += pairs.report.passes;
    room /= static_cast<double>(columns);
  }
  Tensor<double> core = sparse_core(workers, rows, values, groups);
  return {std::move(groups), std::move(core), passes};
}

}  // namespace latent::detail
