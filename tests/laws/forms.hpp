#pragma once

#include <latent/core/random.hpp>
#include <latent/core/tensor.hpp>
#include <latent/noisy_or/model.hpp>

#include "laws/calls.hpp"

/// Ways to hand a matrix to calls that take something else.
namespace latent {

template <class Function>
auto in_any_form(Function call) {
  return [call](const Form& form, const Run& run) {
    return std::visit([&](const auto& x) -> Outcome { return call(x, run); }, form);
  };
}

/// A call that is one fit, and one member of its result.
#define LATENT_FIT(member, ...)                   \
  in_any_form([](const auto& x, const Run& run) { \
    const auto model = __VA_ARGS__;               \
    return Outcome(model.member, model.report);   \
  })

template <class M>
Tensor<ScalarOf<M>> as_cube(const M& x) {
  return {{x.cols(), x.cols(), x.cols()}, Matrix<ScalarOf<M>>(x)};
}

inline Matrix<double> unfolded(const Tensor<double>& t) {
  return Matrix<double>::Map(t.data(), t.size() / t.shape().back(), t.shape().back());
}

template <class M>
NoisyOr<ScalarOf<M>> as_network(const M& weights) {
  return {Vector<double>::Constant(weights.rows(), 0.05), Vector<double>::Constant(weights.cols(), 0.01), weights};
}

/// Two thirds of the entries.
template <class M>
SparseMatrix<ScalarOf<M>> observed_part(const M& x) {
  SparseMatrix<ScalarOf<M>> observed = x.sparseView();
  observed.prune([](Index i, Index j, double) { return (i + j) % 3 != 2 || i * j % 5 == 1; });
  return observed;
}

inline Matrix<double> table_of(Index rows, Index cols, const std::function<double(Index, Index, Random&)>& entry) {
  Random random(4);
  Matrix<double> x(rows, cols);
  for (Index e = 0; e < x.size(); ++e) x(e / cols, e % cols) = entry(e / cols, e % cols, random);
  return x;
}

}  // namespace latent
