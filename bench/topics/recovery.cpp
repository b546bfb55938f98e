#include <latent/metrics/match_rows.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics/fit_topics.hpp>

#include "support/counters.hpp"

namespace latent::bench {
namespace {

/// The worst topic's error, before and after the polish, for topics that overlap heavily or little.
void recovery(benchmark::State& state) {
  const bool overlapping = state.range(0) == 1;
  const auto planted = planted_topics({.documents = state.range(2),
                                       .correlation = 0.8 * state.range(1),
                                       .anchors_per_topic = overlapping ? 1 : 50,
                                       .anchor_mass = overlapping ? 0.03 : 0.8});
  const auto error = [&](bool polish) {
    const Matrix<double> found = fit_topics(planted.counts, 10, {.polish = polish}).topics;
    return match_rows(planted.topics, found, Distance::total_variation).distances.maxCoeff();
  };
  for ([[maybe_unused]] auto _ : state) {
    state.counters["anchors"] = error(false);
    state.counters["polished"] = error(true);
  }
}
BENCHMARK(recovery)
    ->ArgNames({"overlapping", "correlated", "documents"})
    ->ArgsProduct({{1, 0}, {0, 1}, {500, 4000, 32000}})
    ->Iterations(1)
    ->Apply(in_milliseconds);

}  // namespace
}  // namespace latent::bench
