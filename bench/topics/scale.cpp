#include <sys/resource.h>

#include <latent/metrics/match_rows.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics/fit_topics.hpp>

#include "support/counters.hpp"

namespace latent::bench {
namespace {

/// The most that the process has ever held, so each case needs a process of its own; bench/run sees to that.
double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return static_cast<double>(usage.ru_maxrss);
#else
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
#endif
}

/// In double, the larger of the two scalars, and with the corpus counted in the peak.
void scale(benchmark::State& state) {
  const auto planted = planted_topics({.documents = state.range(0),
                                       .words = 100000,
                                       .topics = 100,
                                       .length = state.range(1),
                                       .anchors_per_topic = 10,
                                       .anchor_mass = 0.1});
  TopicModel<double> model;
  for ([[maybe_unused]] auto _ : state) model = fit_topics(planted.counts, 100, {.run = {.threads = 1}});
  state.counters["peak_GB"] = peak_bytes() / 1e9;
  state.counters["passes"] = model.report.passes;
  state.counters["worst_error"] =
      match_rows(planted.topics, model.topics, Distance::total_variation).distances.maxCoeff();
  state.SetLabel(std::string(to_string(model.report.status)));
}
BENCHMARK(scale)
    ->ArgNames({"documents", "tokens"})
    ->Args({100000, 200})
    ->Args({1000000, 200})
    ->Args({5000000, 20})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace latent::bench
