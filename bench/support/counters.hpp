#pragma once

#include <benchmark/benchmark.h>

#include <string>

namespace latent::bench {

/// Reports an amount of work for each iteration as a rate.
inline void report_rate(benchmark::State& state, const std::string& unit, double per_iteration) {
  state.counters[unit] = benchmark::Counter(per_iteration, benchmark::Counter::kIsIterationInvariantRate);
}

/// Wall time, since CPU time would hide what threads gain.
inline void in_milliseconds(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMillisecond);
}

inline void on_one_and_two_threads(benchmark::internal::Benchmark* benchmark) {
  benchmark->Apply(in_milliseconds)->ArgName("threads")->Arg(1)->Arg(2);
}

}  // namespace latent::bench
