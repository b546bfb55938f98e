#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics/detail/collapsed_pass.hpp>
#include <latent/topics/fit_topics.hpp>
#include <latent/topics/infer_proportions.hpp>

#include "support/counters.hpp"

namespace latent::bench {
namespace {

void polish_pass(benchmark::State& state) {
  constexpr Index k = 50;
  constexpr Index width = detail::padded(k);
  const Workers workers({.threads = static_cast<int>(state.range(0))});
  const SparseMatrix<float> x =
      planted_topics<float>({.documents = 5000, .words = 10000, .topics = k, .length = 200}).counts;
  const Vector<float> lengths = Vector<float>::Constant(x.rows(), 200);
  detail::TopicCounts counts{k, {x.cols(), width}, {x.rows(), width}, RowVector<float>::Zero(width)};
  counts.by_word.matrix().setConstant(2);
  counts.by_document.matrix().setZero();
  counts.inverse_sizes.head(k).setConstant(k / x.sum());
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(detail::collapsed_pass(workers, detail::SparseSource<float>(x), lengths, {}, counts));
  }
  // For each nonzero and topic: 15 operations, a word's count read, and its sum read and written.
  report_rate(state, "nonzeros", x.nonZeros());
  report_rate(state, "FLOP", 15.0 * k * x.nonZeros());
  report_rate(state, "bytes", 12.0 * k * x.nonZeros());
}
BENCHMARK(polish_pass)->Apply(on_one_and_two_threads);

void whole_fit(benchmark::State& state) {
  const SparseMatrix<float> x =
      planted_topics<float>({.documents = 5000, .words = 10000, .topics = 50, .length = 200}).counts;
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(fit_topics(x, 50, {.run = {.threads = static_cast<int>(state.range(0))}}));
}
BENCHMARK(whole_fit)->Apply(on_one_and_two_threads);

/// The latency of one call, on another document each time so that the model is not in cache.
void infer_one_document(benchmark::State& state) {
  const auto planted =
      planted_topics<float>({.documents = 1000, .words = state.range(0), .topics = 50, .length = state.range(1)});
  const TopicModel<float> model{.topics = planted.topics};
  std::vector<std::vector<Index>> documents(planted.counts.rows());
  for (Index i = 0; i < planted.counts.rows(); ++i) {
    for (SparseMatrix<float>::InnerIterator entry(planted.counts, i); entry; ++entry) {
      documents[i].insert(documents[i].end(), static_cast<std::size_t>(entry.value()), entry.col());
    }
  }
  std::size_t next = 0;
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(infer_proportions(model, documents[next++ % documents.size()]));
}
BENCHMARK(infer_one_document)
    ->ArgNames({"words", "tokens"})
    ->ArgsProduct({{10000, 1000000}, {20, 200}})
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace latent::bench
