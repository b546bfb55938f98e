#include <latent/local_lemma.hpp>
#include <latent/synthetic/planted_formula.hpp>

#include "support/counters.hpp"

namespace latent::bench {
namespace {

/// The whole call, with the check of the conditions. If time is linear, `per_variable` stays level.
void resampling(benchmark::State& state, PlantedFormulaOptions options, bool is_sampling) {
  options.variables = state.range(0);
  const Cnf formula = planted_formula(options);
  ResamplingReport report;
  for ([[maybe_unused]] auto _ : state)
    report = (is_sampling ? sample_assignments(formula, 1) : find_assignment(formula)).report;
  state.counters["per_variable"] = {static_cast<double>(options.variables),
                                    benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
  state.counters["resamplings_per_clause"] =
      static_cast<double>(report.iterations) / static_cast<double>(formula.clauses.size());
}

void sizes(benchmark::internal::Benchmark* cases) {
  cases->RangeMultiplier(10)->Range(10000, 1000000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(resampling, search, {.length = 7, .uses = 7}, false)->Apply(sizes);
BENCHMARK_CAPTURE(resampling, extremal_sampling, {.length = 4, .extremal = true}, true)->Apply(sizes);
BENCHMARK_CAPTURE(resampling, general_sampling, {.length = 10, .uses = 2, .block = 5}, true)->Apply(sizes);

}  // namespace
}  // namespace latent::bench
