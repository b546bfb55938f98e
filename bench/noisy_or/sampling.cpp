#include <latent/noisy_or/exact_posterior.hpp>
#include <latent/noisy_or/gibbs_posterior.hpp>
#include <latent/synthetic/planted_network.hpp>

#include "support/counters.hpp"

namespace latent::bench {
namespace {

struct Puzzle {
  NoisyOr<double> net;
  Evidence evidence;
};

/// As many causes as QMR-DT has, with 30 for each finding. Three findings of each of some causes are present.
Puzzle puzzle(Index positives, double prior, double weight) {
  const auto [priors, leaks, weights] =
      planted_network({.causes = 600, .findings = 400, .degree = 20, .prior = prior, .leak = 1e-4, .weight = weight});
  Puzzle made{{priors, leaks, weights}, {}};
  for (Index p = 0; p < positives; ++p) made.evidence.positive.push_back(made.net.edges(p / 3).columns[p % 3 * 7]);
  return made;
}

/// A fixed number of sweeps, on one thread.
void mixing(benchmark::State& state, Sampler sampler) {
  const auto [net, evidence] = puzzle(12, std::pow(10, -state.range(0)), static_cast<double>(state.range(1)) / 100);
  const GibbsOptions options{.accuracy = 1e-9, .sampler = sampler, .max_sweeps = 4096, .run = {.threads = 1}};
  GibbsPosterior<double> posterior;
  for ([[maybe_unused]] auto _ : state) posterior = gibbs_posterior(net, evidence, options);
  report_rate(state, "sweeps", static_cast<double>(posterior.report.iterations * options.chains));
  report_rate(state, "effective", posterior.report.effective_samples);
  state.counters["error"] = (posterior.marginals - exact_posterior(net, evidence).marginals).cwiseAbs().maxCoeff();
  state.counters["r_hat"] = posterior.report.r_hat;
}

void over_priors_and_weights(benchmark::internal::Benchmark* benchmark) {
  benchmark->Apply(in_milliseconds)
      ->ArgNames({"-log10(prior)", "weight%"})
      ->ArgsProduct({{2, 3, 5}, {20, 100}})
      ->Iterations(1);
}
BENCHMARK_CAPTURE(mixing, single_site, Sampler::single_site)->Apply(over_priors_and_weights);
BENCHMARK_CAPTURE(mixing, swaps, Sampler::swaps)->Apply(over_priors_and_weights);
BENCHMARK_CAPTURE(mixing, tempering, Sampler::tempering)->Apply(over_priors_and_weights);
BENCHMARK_CAPTURE(mixing, automatic, Sampler::automatic)->Apply(over_priors_and_weights);

void gibbs_sixty_positives(benchmark::State& state) {
  const auto [net, evidence] = puzzle(60, 1e-3, 1);
  const GibbsOptions options{.max_sweeps = 1024, .run = {.threads = static_cast<int>(state.range(0))}};
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(gibbs_posterior(net, evidence, options));
}
BENCHMARK(gibbs_sixty_positives)->Apply(on_one_and_two_threads);

void exact(benchmark::State& state) {
  const auto [net, evidence] = puzzle(state.range(0), 1e-3, 1);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(exact_posterior(net, evidence));
}
BENCHMARK(exact)->Apply(in_milliseconds)->ArgName("positives")->DenseRange(12, 20, 4);

}  // namespace
}  // namespace latent::bench
