#include <latent/core/random.hpp>
#include <latent/linalg/products.hpp>
#include <latent/synthetic/planted_topics.hpp>

#include "support/roofline.hpp"

namespace latent::bench {
namespace {

// The eigensolver's shapes for 20,000 words.
constexpr int tall = 20000;
constexpr int thin = 64;
constexpr double tall_size = 1.0 * tall * thin;

template <Real S>
Matrix<S> random_block(Index rows) {
  return Random(1).normal_matrix(rows, thin).cast<S>();
}

template <Real S>
void dense_gram(benchmark::State& state) {
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  const Matrix<S> x = random_block<S>(tall);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(gram(workers, x));
  report_roofline<S>(state, tall_size * (thin + 1), tall_size);
}
BENCHMARK(dense_gram<float>)->Apply(on_one_and_two_threads);
BENCHMARK(dense_gram<double>)->Apply(on_one_and_two_threads);

template <Real S>
void dense_product(benchmark::State& state) {
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  const Matrix<S> x = random_block<S>(tall);
  const Matrix<S> b = random_block<S>(thin);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(product(workers, x, b));
  report_roofline<S>(state, 2 * tall_size * thin, 2 * tall_size);
}
BENCHMARK(dense_product<float>)->Apply(on_one_and_two_threads);
BENCHMARK(dense_product<double>)->Apply(on_one_and_two_threads);

template <Real S>
void dense_transposed_product(benchmark::State& state) {
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  const Matrix<S> x = random_block<S>(tall);
  const Matrix<S> y = random_block<S>(tall);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(transposed_product(workers, x, y));
  report_roofline<S>(state, 2 * tall_size * thin, 2 * tall_size);
}
BENCHMARK(dense_transposed_product<float>)->Apply(on_one_and_two_threads);
BENCHMARK(dense_transposed_product<double>)->Apply(on_one_and_two_threads);

/// Times multiply(X, block) for a corpus X. Each nonzero moves one row of the block.
template <class Multiply>
void time_sparse_product(benchmark::State& state, const Multiply& multiply) {
  const SparseMatrix<float> x = planted_topics<float>({.documents = 10000, .words = 10000}).counts;
  const Matrix<float> block = random_block<float>(10000);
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
