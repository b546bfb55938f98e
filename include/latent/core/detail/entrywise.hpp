#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <latent/core/types.hpp>

/// Formulas written for one entry, for work that is not hot. Each new kind of Eigen expression adds about 50 ms to the
/// time that a user's file needs to compile, and these add next to nothing.
namespace latent::detail {

/// The vector of f(i).
template <std::invocable<Index> F>
auto tabulate(Index size, const F& f) {
  Vector<decltype(f(size))> x(size);
  for (Index i = 0; i < size; ++i) x[i] = f(i);
  return x;
}

/// The matrix of f(i, j).
template <std::invocable<Index, Index> F>
auto tabulate(Index rows, Index cols, const F& f) {
  Matrix<decltype(f(rows, cols))> a(rows, cols);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) a(i, j) = f(i, j);
  }
  return a;
}

/// A plain matrix or vector, with f applied to each entry.
template <class Plain, class F>
Plain entrywise(Plain x, const F& f) {
  for (Index i = 0; i < x.size(); ++i) x.data()[i] = f(x.data()[i]);
  return x;
}

template <std::invocable<Index> F>
double sum_over(Index size, const F& term) {
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += term(i);
  return sum;
}

template <std::predicate<Index> F>
Index count_where(Index size, const F& holds) {
  Index count = 0;
  for (Index i = 0; i < size; ++i) count += holds(i) ? 1 : 0;
  return count;
}

/// The first i whose f(i) is least.
template <std::invocable<Index> F>
Index arg_min(Index size, const F& f) {
  Index best = 0;
  for (Index i = 1; i < size; ++i) best = f(i) < f(best) ? i : best;
  return best;
}

inline Index arg_min(const Vector<double>& x) {
  return arg_min(x.size(), [&](Index i) { return x[i]; });
}

/// The first place of a plain vector's largest entry.
inline Index arg_max(const Vector<double>& x) {
  return arg_min(x.size(), [&](Index i) { return -x[i]; });
}

/// How many entries of a plain matrix or vector are above a bound.
template <class Plain>
Index count_above(const Plain& x, double bound) {
  return count_where(x.size(), [&](Index i) { return x.data()[i] > bound; });
}

template <class Plain>
bool all_finite(const Plain& x) {
  return count_where(x.size(), [&](Index i) { return std::isfinite(x.data()[i]); }) == x.size();
}

/// The largest absolute value in a plain matrix or vector; 0 if it is empty. NaN is skipped.
template <class Plain>
double largest_size(const Plain& x) {
  double largest = 0;
  for (Index i = 0; i < x.size(); ++i) largest = std::max<double>(largest, std::abs(x.data()[i]));
  return largest;
}

constexpr double squared(double x) { return x * x; }
constexpr double sign_of(double x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }
constexpr double positive_part(double x) { return x < 0 ? 0 : x; }
/// 0 for what is not positive.
constexpr double inverse_or_zero(double x) { return x > 0 ? 1 / x : 0; }
inline double inverse_root(double x) { return 1 / std::sqrt(x); }

}  // namespace latent::detail
