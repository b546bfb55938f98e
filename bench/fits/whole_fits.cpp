// Each main call with its default options, on one thread. `bench/run processors` times it under several sets of flags.
#include <benchmark/benchmark.h>

#include <latent/core/random.hpp>
#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/nmf/separable_nmf.hpp>
#include <latent/noisy_or/gibbs_posterior.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/synthetic.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/topics/fit_topics.hpp>

namespace latent::bench {
namespace {

const Run alone{.threads = 1};

template <std::invocable Fit>
void time_fit(benchmark::State& state, const Fit& fit) {
  for ([[maybe_unused]] auto _ : state) state.counters["iterations"] = static_cast<double>(fit().report.iterations);
}

template <Real S>
void topics(benchmark::State& state) {
  const Index k = state.range(2);
  const auto counts =
      planted_topics<S>({.documents = state.range(0), .words = state.range(1), .topics = k, .length = 150}).counts;
  time_fit(state, [&] { return fit_topics(counts, k, {.run = alone}); });
}
BENCHMARK(topics<float>)->Args({5000, 10000, 50});
BENCHMARK(topics<double>)->Args({3000, 2000, 12})->Args({3000, 5000, 100});

void nmf(benchmark::State& state) {
  const Index k = state.range(2);
  const Matrix<double> x =
      planted_separable({.rows = state.range(0), .columns = state.range(1), .components = k, .noise = 0.01}).data;
  time_fit(state, [&] { return separable_nmf(x, k, {.run = alone}); });
}
BENCHMARK(nmf)->Args({20000, 200, 8})->Args({4000, 500, 30});

void cp(benchmark::State& state) {
  const Index side = state.range(0);
  const Index k = state.range(1);
  const auto planted = planted_cp({.shape = {side, side, side}, .rank = k, .cosine = 0.5, .noise = 0.05});
  time_fit(state, [&] { return fit_cp(planted.tensor, k, {.run = alone}); });
}
BENCHMARK(cp)->Args({30, 5})->Args({120, 25});

/// Gaussians with random means and shapes.
void mixture(benchmark::State& state, Covariance covariance) {
  const Index d = state.range(1);
  const Index k = state.range(2);
  Random random(1);
  const Matrix<double> means = 3 * random.normal_matrix(k, d);
  const Matrix<double> logs_of_scales = 0.3 * random.normal_matrix(k, d);
  Matrix<double> x(state.range(0), d);
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < d; ++j) x(i, j) = means(i % k, j) + std::exp(logs_of_scales(i % k, j)) * random.normal();
  }
  time_fit(state, [&] { return fit_gaussian_mixture(x, k, {.covariance = covariance, .run = alone}); });
}
BENCHMARK_CAPTURE(mixture, full, Covariance::full)->Args({5000, 4, 3})->Args({20000, 16, 8});
BENCHMARK_CAPTURE(mixture, diagonal, Covariance::diagonal)->Args({30000, 40, 20});

void ica(benchmark::State& state) {
  const Index k = state.range(1);
  const Matrix<double> x =
      planted_sources({.rows = state.range(0), .dimension = k, .laplace_sources = k / 2, .uniform_sources = k / 2})
          .data;
  time_fit(state, [&] { return fit_ica(x, k, {.run = alone}); });
}
BENCHMARK(ica)->Args({50000, 6})->Args({40000, 30});

void dictionary(benchmark::State& state) {
  const Index k = state.range(2);
  const Index sparsity = state.range(3);
  const Matrix<double> x =
      planted_dictionary(
          {.rows = state.range(0), .dimension = state.range(1), .atoms = k, .sparsity = sparsity, .noise = 0.02})
          .data;
  time_fit(state, [&] { return fit_dictionary(x, k, sparsity, {.run = alone}); });
}
BENCHMARK(dictionary)->Args({4000, 20, 30, 3})->Args({15000, 64, 128, 5});

void gibbs(benchmark::State& state) {
  const auto [priors, leaks, weights] =
      planted_network({.causes = state.range(0), .findings = 400, .degree = 20, .prior = 0.01, .leak = 1e-3});
  const NoisyOr<double> net(priors, leaks, weights);
  Evidence evidence;
  for (Index p = 0; p < state.range(1); ++p) evidence.positive.push_back(7 * p);
  time_fit(state, [&] { return gibbs_posterior(net, evidence, {.run = alone}); });
}
BENCHMARK(gibbs)->Args({100, 8})->Args({600, 20});

void robust(benchmark::State& state) {
  const Matrix<double> x = planted_outliers({.rows = state.range(0), .dimension = state.range(1)}).data;
  time_fit(state, [&] { return robust_mean(x, 0.1, {.run = alone}); });
}
BENCHMARK(robust)->Args({50000, 10})->Args({10000, 200});

}  // namespace
}  // namespace latent::bench
