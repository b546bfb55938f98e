#include <latent/dictionary/detail/coded_batch.hpp>
#include <latent/dictionary/detail/updates.hpp>
#include <latent/dictionary/sparse_encode.hpp>
#include <latent/synthetic/planted_dictionary.hpp>

#include "support/counters.hpp"

namespace latent::bench {
namespace {

constexpr Index atoms_per_signal = 8;

const PlantedDictionary& planted_signals() {
  static const auto planted = planted_dictionary({.atoms = 256, .sparsity = atoms_per_signal, .noise = 0.1});
  return planted;
}

void encode(benchmark::State& state, Coder coder) {
  const auto& [x, atoms] = planted_signals();
  const EncodeOptions options{.coder = coder, .run = {.threads = static_cast<int>(state.range(0))}};
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(sparse_encode(x, atoms, atoms_per_signal, options));
  report_rate(state, "signals", static_cast<double>(x.rows()));
}
BENCHMARK_CAPTURE(encode, omp, Coder::omp)->Apply(on_one_and_two_threads);
BENCHMARK_CAPTURE(encode, ols, Coder::ols)->Apply(on_one_and_two_threads);
BENCHMARK_CAPTURE(encode, lasso, Coder::lasso)->Apply(on_one_and_two_threads);
BENCHMARK_CAPTURE(encode, threshold, Coder::threshold)->Apply(on_one_and_two_threads);

void update(benchmark::State& state, AtomUpdate rule) {
  const auto& [x, truth] = planted_signals();
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  detail::CodedBatch coded;
  coded.code(workers, x, truth, {atoms_per_signal}, false);
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    detail::CodedBatch batch = coded;
    Matrix<double> atoms = truth;
    state.ResumeTiming();
    detail::update_atoms(workers, rule, batch, atoms);
    benchmark::DoNotOptimize(atoms);
  }
  report_rate(state, "signals", static_cast<double>(x.rows()));
}
BENCHMARK_CAPTURE(update, mod, AtomUpdate::mod)->Apply(on_one_and_two_threads);
BENCHMARK_CAPTURE(update, ksvd, AtomUpdate::ksvd)->Apply(on_one_and_two_threads);
BENCHMARK_CAPTURE(update, neural, AtomUpdate::neural)->Apply(on_one_and_two_threads);

}  // namespace
}  // namespace latent::bench
