#include <latent/core/random.hpp>
#include <latent/tensor/detail/mttkrp.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/mttkrp.hpp>

#include "support/roofline.hpp"

namespace latent::bench {
namespace {

constexpr int side = 200;
constexpr int rank = 32;
constexpr double entries_of_cube = 1.0 * side * side * side;

template <Real S>
const Tensor<S>& cube() {
  static const Tensor<S> t({side, side, side}, Random(1).normal_matrix(Index{side} * side, side).cast<S>());
  return t;
}

template <Real S>
std::vector<Matrix<S>> random_factors(Index size) {
  return {3, Random(2).normal_matrix(size, rank).cast<S>()};
}

Run run_of(const benchmark::State& state) { return {.threads = static_cast<int>(state.range(1))}; }

void in_each_mode(benchmark::internal::Benchmark* benchmark) {
  benchmark->Apply(in_milliseconds)->ArgNames({"mode", "threads"})->ArgsProduct({{0, 1, 2}, {1, 2}});
}

template <Real S>
void dense_mttkrp(benchmark::State& state) {
  const Tensor<S>& t = cube<S>();
  const auto factors = random_factors<S>(side);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(mttkrp(t, factors, state.range(0), run_of(state)));
  report_roofline<S>(state, 2 * entries_of_cube * rank, entries_of_cube);
}
BENCHMARK(dense_mttkrp<float>)->Apply(in_each_mode);
BENCHMARK(dense_mttkrp<double>)->Apply(in_each_mode);

template <Real S>
void dense_mode_product(benchmark::State& state) {
  const Tensor<S>& t = cube<S>();
  const Matrix<S> m = Random(2).normal_matrix(rank, side).cast<S>();
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(mode_product(t, m, state.range(0), run_of(state)));
  report_roofline<S>(state, 2 * entries_of_cube * rank, entries_of_cube * (side + rank) / side);
}
BENCHMARK(dense_mode_product<float>)->Apply(in_each_mode);
BENCHMARK(dense_mode_product<double>)->Apply(in_each_mode);

#ifdef LATENT_BENCH_OPENBLAS
/// The GEMM alone, given the unfolding and the Khatri-Rao product for free. Its three arrangements differ in speed.
template <Real S>
void dense_contraction_openblas(benchmark::State& state) {
  const Tensor<S>& t = cube<S>();
  const int rows = state.range(0) == 2 ? side * side : side;
  const int depth = side * side * side / rows;
  const Matrix<S> b = Random(2).normal_matrix(depth, rank).cast<S>();
  Matrix<S> c(rows, rank);
  for ([[maybe_unused]] auto _ : state)
    openblas_gemm(state.range(0) == 1, rows, rank, depth, t.data(), b.data(), c.data());
  report_roofline<S>(state, 2 * entries_of_cube * rank, entries_of_cube);
}
BENCHMARK(dense_contraction_openblas<float>)->Apply(in_milliseconds)->ArgName("arrangement")->DenseRange(0, 2);
BENCHMARK(dense_contraction_openblas<double>)->Apply(in_milliseconds)->ArgName("arrangement")->DenseRange(0, 2);
#endif

/// With the entries already grouped by slice, as they are within a fit.
void sparse_mttkrp_latent(benchmark::State& state) {
  constexpr Index size = 10000;
  constexpr Index entries = 2'000'000;
  Random random(3);
  Matrix<Index> indices(entries, 3);
  std::generate_n(indices.data(), indices.size(), [&] { return random.below(size); });
  const SparseTensor<double> t({size, size, size}, indices, Vector<double>::Ones(entries));
  const detail::Slices<double> slices(t, state.range(0));
  const Workers workers(run_of(state));
  const auto factors = random_factors<double>(size);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(slices.mttkrp(workers, factors));
  report_rate(state, "entries", entries);
}
BENCHMARK(sparse_mttkrp_latent)->Apply(in_each_mode);

}  // namespace
}  // namespace latent::bench
