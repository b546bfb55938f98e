#include <latent/core/random.hpp>
#include <latent/linalg/products.hpp>
#include <latent/synthetic/planted_topics.hpp>

#include "support/counters.hpp"

#ifdef LATENT_BENCH_OPENBLAS
#include <cblas.h>
#endif

namespace latent::bench {
namespace {

// The eigensolver's shapes for 20,000 words.
constexpr int tall = 20000;
constexpr int thin = 64;
constexpr double gram_flops = 1.0 * tall * thin * (thin + 1);
constexpr double product_flops = 2.0 * tall * thin * thin;

Matrix<float> random_floats(Index rows, Index cols) { return Random(1).normal_matrix(rows, cols).cast<float>(); }

void gram_latent(benchmark::State& state) {
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  const Matrix<float> x = random_floats(tall, thin);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(gram(workers, x));
  report_rate(state, "FLOP", gram_flops);
}
BENCHMARK(gram_latent)->Apply(on_one_and_two_threads);

void dense_product_latent(benchmark::State& state) {
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  const Matrix<float> x = random_floats(tall, thin);
  const Matrix<float> b = random_floats(thin, thin);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(product(workers, x, b));
  report_rate(state, "FLOP", product_flops);
}
BENCHMARK(dense_product_latent)->Apply(on_one_and_two_threads);

#ifdef LATENT_BENCH_OPENBLAS
void gram_openblas(benchmark::State& state) {
  openblas_set_num_threads(1);
  const Matrix<float> x = random_floats(tall, thin);
  Matrix<float> g(thin, thin);
  for ([[maybe_unused]] auto _ : state) {
    cblas_ssyrk(CblasRowMajor, CblasLower, CblasTrans, thin, tall, 1, x.data(), thin, 0, g.data(), thin);
  }
  report_rate(state, "FLOP", gram_flops);
}
BENCHMARK(gram_openblas)->Apply(in_milliseconds);

void dense_product_openblas(benchmark::State& state) {
  openblas_set_num_threads(1);
  const Matrix<float> x = random_floats(tall, thin);
  const Matrix<float> b = random_floats(thin, thin);
  Matrix<float> c(tall, thin);
  for ([[maybe_unused]] auto _ : state) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, tall, thin, thin, 1, x.data(), thin, b.data(), thin, 0,
                c.data(), thin);
  }
  report_rate(state, "FLOP", product_flops);
}
BENCHMARK(dense_product_openblas)->Apply(in_milliseconds);
#endif

/// Times multiply(X, block) for a corpus X. Each nonzero moves one row of the block.
template <class Multiply>
void time_sparse_product(benchmark::State& state, const Multiply& multiply) {
  const SparseMatrix<float> x = planted_topics<float>({.documents = 10000, .words = 10000}).counts;
  const Matrix<float> block = random_floats(10000, thin);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(multiply(x, block));
  report_rate(state, "FLOP", 2.0 * thin * x.nonZeros());
  report_rate(state, "bytes", (4.0 * thin + 8) * x.nonZeros());
}

void csr_product_latent(benchmark::State& state) {
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  time_sparse_product(state, [&](const auto& x, const auto& b) { return product(workers, detail::sparse_view(x), b); });
}
BENCHMARK(csr_product_latent)->Apply(on_one_and_two_threads);

void csr_transposed_product_latent(benchmark::State& state) {
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  time_sparse_product(
      state, [&](const auto& x, const auto& y) { return transposed_product(workers, detail::sparse_view(x), y); });
}
BENCHMARK(csr_transposed_product_latent)->Apply(on_one_and_two_threads);

void csr_product_eigen(benchmark::State& state) {
  const Workers one_thread({.threads = 1});
  time_sparse_product(state, [](const auto& x, const auto& b) { return Matrix<float>(x * b); });
}
BENCHMARK(csr_product_eigen)->Apply(in_milliseconds);

}  // namespace
}  // namespace latent::bench
