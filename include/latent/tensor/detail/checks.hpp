#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/entrywise.hpp>
#include <latent/core/tensor.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <vector>

namespace latent::detail {

inline void check_shape(const Shape& shape, Index least_order) {
  require(std::ssize(shape) >= least_order, "T has order ", shape.size(), ", but must have at least ", least_order);
  if (volume(shape) == 0) reject("T is ", shape_text(shape), ", but must not be empty");
}

inline void check_mode(Index mode, const Shape& shape) {
  check_between("mode", mode, 0, std::ssize(shape) - 1, "T's last mode");
}

/// A matrix for each mode, all with the same columns. That of `free_mode` may have any number of rows.
template <Real S>
void check_factors(const std::vector<Matrix<S>>& factors, const Shape& shape, Index free_mode = -1) {
  require(factors.size() == shape.size(), "there are ", factors.size(), " factors, but T has order ", shape.size());
  for (Index mode = 0; mode < std::ssize(shape); ++mode) {
    const Matrix<S>& factor = factors[mode];
    require((mode == free_mode || factor.rows() == shape[mode]) && factor.cols() == factors[0].cols(), "factors[", mode,
            "] is ", factor.rows(), " x ", factor.cols(), ", but must be ", shape[mode], " x ", factors[0].cols());
    require(factor.allFinite(), "factors[", mode, "] holds NaN or infinity, but must be finite");
  }
}

/// Squares of the entries must neither overflow nor vanish.
template <Real S>
void check_magnitude(double squared_norm, bool zero) {
  constexpr double limit = std::same_as<S, float> ? 1e15 : 1e100;
  require(zero || (1 / limit <= std::sqrt(squared_norm) && std::sqrt(squared_norm) <= limit),
          "T's norm is not between ", 1 / limit, " and ", limit, ", but must be; change its units");
}

/// |T|^2, after checking that the entries are finite and of a workable size.
template <Real S>
double checked_squared_norm(const Workers& workers, const TensorView<S>& t) {
  const double sum = workers.sum_blocks(t.size(), Index{1} << 16, [&](Range part) {
    const S* const entries = t.data() + part.begin;
    if constexpr (std::same_as<S, double>) return dot(entries, entries, part.size());
    return sum_over(part.size(), [&](Index i) { return squared(entries[i]); });
  });
  for (Index place = 0; !std::isfinite(sum) && place < t.size(); ++place) {
    if (std::isfinite(t.data()[place])) continue;
    Shape index = index_at(t.layout() == Layout::last_fastest ? t.shape() : t.reversed().shape(), place);
    if (t.layout() == Layout::first_fastest) std::reverse(index.begin(), index.end());
    reject("T(", join(index, ", "), ") is ", t.data()[place], ", but entries must be finite",
           std::isnan(t.data()[place]) ? " unless they are declared missing" : "");
  }
  check_magnitude<S>(sum, sum == 0 && largest_size(t) == 0);
  return sum;
}

/// Swaps of neighbouring modes generate all permutations, so those are the ones tried.
template <Real S>
void check_symmetric(const TensorView<S>& t, double squared_norm) {
  const Index d = t.shape()[0];
  if (std::ranges::count(t.shape(), d) != t.order()) {
    reject("T is ", shape_text(t.shape()), ", but must be symmetric, with one size in all modes");
  }
  for (Index mode = 0; mode + 1 < t.order(); ++mode) {
    const Index inner = std::min(t.stride(mode), t.stride(mode + 1));
    double change = 0;
    for (Index first = 0; first < t.size(); first += d * d * inner) {
      const auto entries = [&](Index i, Index j) { return t.data() + first + (i * d + j) * inner; };
      for (Index i = 0; i < d; ++i) {
        for (Index j = 0; j < i; ++j)
          change += 2 * sum_over(inner, [&](Index l) { return squared(entries(i, j)[l] - entries(j, i)[l]); });
      }
    }
    // Wide enough for a symmetric tensor that was summed in float.
    constexpr double tolerance = 1e-5;
    require(change <= tolerance * tolerance * squared_norm, "swapping modes ", mode, " and ", mode + 1,
            " changes T by ", std::sqrt(change / squared_norm), " of its norm, but T must be symmetric");
  }
}

}  // namespace latent::detail
