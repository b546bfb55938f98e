#include <latent/core/random.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/mttkrp.hpp>

#include "support/counters.hpp"

#ifdef LATENT_BENCH_OPENBLAS
#include <cblas.h>
#endif

namespace latent::bench {
namespace {

constexpr int side = 200;
constexpr int rank = 32;
constexpr double contraction_flops = 2.0 * side * side * side * rank;

const Tensor<double>& cube() {
  static const Tensor<double> t({side, side, side}, Random(1).normal_matrix(Index{side} * side, side));
  return t;
}

std::vector<Matrix<double>> random_factors(Index size) { return {3, Random(2).normal_matrix(size, rank)}; }

Run run_of(const benchmark::State& state) { return {.threads = static_cast<int>(state.range(1))}; }

void in_each_mode(benchmark::internal::Benchmark* benchmark) {
  benchmark->Apply(in_milliseconds)->ArgNames({"mode", "threads"})->ArgsProduct({{0, 1, 2}, {1, 2}});
}

void dense_mttkrp_latent(benchmark::State& state) {
  const Tensor<double>& t = cube();
  const auto factors = random_factors(side);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(mttkrp(t, factors, state.range(0), run_of(state)));
  report_rate(state, "FLOP", contraction_flops);
}
BENCHMARK(dense_mttkrp_latent)->Apply(in_each_mode);

void mode_product_latent(benchmark::State& state) {
  const Tensor<double>& t = cube();
  const Matrix<double> m = Random(2).normal_matrix(rank, side);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(mode_product(t, m, state.range(0), run_of(state)));
  report_rate(state, "FLOP", contraction_flops);
}
BENCHMARK(mode_product_latent)->Apply(in_each_mode);

#ifdef LATENT_BENCH_OPENBLAS
/// The GEMM alone, given the unfolding and the Khatri-Rao product for free. Its three arrangements differ in speed.
void contraction_openblas(benchmark::State& state) {
  openblas_set_num_threads(1);
  const Tensor<double>& t = cube();
  const bool transposed = state.range(0) == 1;
  const int rows = state.range(0) == 2 ? side * side : side;
  const int depth = side * side * side / rows;
  const Matrix<double> b = Random(2).normal_matrix(depth, rank);
  Matrix<double> c(rows, rank);
  for ([[maybe_unused]] auto _ : state) {
    cblas_dgemm(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, rows, rank, depth, 1, t.data(),
                transposed ? rows : depth, b.data(), rank, 0, c.data(), rank);
  }
  report_rate(state, "FLOP", contraction_flops);
}
BENCHMARK(contraction_openblas)->Apply(in_milliseconds)->ArgName("arrangement")->DenseRange(0, 2);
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
  const auto factors = random_factors(size);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(slices.mttkrp(workers, factors));
  report_rate(state, "entries", entries);
}
BENCHMARK(sparse_mttkrp_latent)->Apply(in_each_mode);

}  // namespace
}  // namespace latent::bench
