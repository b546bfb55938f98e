#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <vector>

#include "support/counters.hpp"

#ifdef LATENT_BENCH_OPENBLAS
#include <cblas.h>

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
extern "C" void dsyevr_(const char*, const char*, const char*, const int*, double*, const int*, const double*,
                        const double*, const int*, const int*, const double*, int*, double*, double*, const int*, int*,
                        double*, const int*, int*, const int*, int*);
#endif

namespace latent::bench {
namespace {

constexpr int order = 1500;
constexpr int wanted = 20;

/// A sample covariance whose eigenvalues fall off like 1 / j, with no gap.
Matrix<double> slowly_decaying_matrix() {
  const Vector<double> deviations = Vector<double>::LinSpaced(order, 1, order).array().rsqrt();
  return gram(Workers(), Matrix<double>(Random(1).normal_matrix(order, order) * deviations.asDiagonal()));
}

void eigenpairs_latent(benchmark::State& state) {
  const Matrix<double> a = slowly_decaying_matrix();
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  double columns = 0;
  const SymmetricOperator<double> counted{order, [&](const Matrix<double>& block) {
                                            columns += static_cast<double>(block.cols());
                                            return product(workers, a, block);
                                          }};
  for ([[maybe_unused]] auto _ : state) {
    columns = 0;
    state.counters["passes"] = top_eigenpairs(counted, wanted, {.run = workers.run()}).report.passes;
  }
  report_rate(state, "operator_FLOP", 2.0 * order * order * columns);
}
BENCHMARK(eigenpairs_latent)->Apply(on_one_and_two_threads);

#ifdef LATENT_BENCH_OPENBLAS
/// LAPACK's solver for a chosen range of eigenpairs.
void eigenpairs_openblas(benchmark::State& state) {
  openblas_set_num_threads(1);
  const Matrix<double> a = slowly_decaying_matrix();
  constexpr int first = order - wanted + 1;
  constexpr int room = 100 * order;
  constexpr double unused = 0;
  Vector<double> values(order);
  Matrix<double> vectors(wanted, order);
  std::vector<double> work(room);
  std::vector<int> integer_work(room);
  std::vector<int> support(2 * wanted);
  for ([[maybe_unused]] auto _ : state) {
    Matrix<double> copy = a;
    int found = 0;
    int info = 0;
    dsyevr_("V", "I", "L", &order, copy.data(), &order, &unused, &unused, &first, &order, &unused, &found,
            values.data(), vectors.data(), &order, support.data(), work.data(), &room, integer_work.data(), &room,
            &info);
    if (info != 0 || found != wanted) state.SkipWithError("dsyevr failed");
  }
}
BENCHMARK(eigenpairs_openblas)->Apply(in_milliseconds);
#endif

/// Topic recovery's problem: noisy mixtures of 50 vertices.
void simplex_solve(benchmark::State& state) {
  constexpr Index rows = 10000;
  constexpr Index k = 50;
  Random random(1);
  const Matrix<double> vertices = random.normal_matrix(k, k);
  Matrix<double> weights(rows, k);
  for (auto row : weights.rowwise()) row = random.dirichlet(k, 0.1);
  const Matrix<double> x = detail::multiply(weights, vertices) + 0.1 * random.normal_matrix(rows, k);
  for ([[maybe_unused]] auto _ : state)
    weights = simplex_least_squares(x, vertices, {.threads = static_cast<int>(state.range(0))});

  const Eigen::ArrayXd support = (weights.array() > 0).cast<double>().rowwise().sum();
  state.counters["support"] = support.mean();
  report_rate(state, "rows", rows);
  report_rate(state, "FLOP", (2 * k * k + k * support.square() + support.cube() / 3).sum());
}
BENCHMARK(simplex_solve)->Apply(on_one_and_two_threads);

}  // namespace
}  // namespace latent::bench
